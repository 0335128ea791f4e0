"""Mermaid ends a statement at a `;`, even where its author meant the label to go on."""

import re
from collections.abc import Callable

from invcheck.notations.diagram.sheet import Sheet
from invcheck.notations.scanning import Text

_BARE = re.compile(r"[#&]\w{1,32};|(;)")


def statements_in(line: Text, starts_statement: Callable[[str], bool], sheet: Sheet) -> list[Text]:
    """Cut the line at each `;` that a statement follows. Warn if any other has text after it."""
    if ";" not in line.text:
        return [line]
    marks = [found.start() for found in _BARE.finditer(line.text) if found[1]]
    cuts: list[int] = []
    strays: list[int] = []
    for mark, end in zip(marks, [*marks[1:], len(line.text)], strict=False):
        following = line.text[mark + 1 : end].strip()
        (cuts if not following or starts_statement(following) else strays).append(mark)
    if strays:
        message = "Mermaid ends the statement at this `;`, so its picture is not what is checked"
        sheet.warn(line.start.part(strays[0], 1), message, "write a comma, `<br>` or `#59;`")
    return line.around((cut, cut + 1) for cut in cuts)
