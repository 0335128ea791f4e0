"""The lines that an `!include` stands for. Only local PlantUML files are ever opened."""

import os
import re
from pathlib import Path

from invcheck.model.document import Document
from invcheck.model.source import InputError
from invcheck.notations.diagram.sheet import source_of
from invcheck.notations.files import PLANTUML, read_text
from invcheck.notations.plantuml.blocks import blocks_in, logical_lines
from invcheck.notations.plantuml.expressions import Unevaluated
from invcheck.notations.scanning import Text

_SUFFIXES = (*PLANTUML, ".ipuml", ".pinc", ".style", ".skin", ".theme")
_SHARED_SUFFIXES = (".txt", ".uml", ".inc", ".md")
"""Such a file may hold anything, so nothing outside its `@startuml` block is taken."""


def located(target: str, including: str) -> tuple[Path, str]:
    """The file that `name` or `name!part` means, and the part."""
    if target.startswith("<"):
        raise Unevaluated("a library include is never fetched")
    if re.match(r"[A-Za-z][\w+.-]+://|//|\\\\", target):
        raise Unevaluated("a remote include is never fetched")
    name, _, part = target.strip('"').partition("!")
    return Path(os.path.realpath(Path(including).parent / name.replace("\\", "/"))), part


def included_lines(path: Path, part: str, *, subpart: bool) -> list[Text]:
    suffix = path.suffix.lower()
    if suffix not in (*_SUFFIXES, *_SHARED_SUFFIXES):
        raise Unevaluated("the included file is not named as a PlantUML file")
    if not os.path.isfile(path):  # noqa: PTH113
        raise Unevaluated("the included file is not there")
    try:
        document = Document(path.as_posix(), read_text(path))
        if suffix in _SHARED_SUFFIXES and not re.search(r"(?im)^\s?@startuml", document.text):
            raise Unevaluated("the included file is not named as PlantUML, and has no `@startuml`")
        blocks = blocks_in(source_of(document).lines)
        if subpart:
            return _subpart([*logical_lines(block.lines) for block in blocks], part)
        chosen = [b for at, b in enumerate(blocks) if part in ("", str(at), b.name)]
        if part and not chosen:
            raise Unevaluated("the included file has no such diagram")
        return logical_lines(chosen[0].lines) if chosen else []
    except InputError as error:
        raise Unevaluated(f"in the included file, {error.message}") from None


def _subpart(lines: list[Text], name: str) -> list[Text]:
    taken, inside = [], False
    for line in lines:
        if line.text.startswith(("!startsub", "!endsub")):
            inside = line.text.split() == ["!startsub", name]
        elif inside:
            taken.append(line)
    if not taken:
        raise Unevaluated("the included file has no such part")
    return taken
