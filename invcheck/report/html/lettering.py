"""The room that text takes in a diagram. No font is at hand, so widths are generous estimates."""

import re
from functools import lru_cache
from unicodedata import east_asian_width

LINE = 15
_SIZE = 12.5
_BREAKS = re.compile(r" (?![)\]])"), re.compile(r"(?<=[(/_.:])\w|(?<=[a-z])[A-Z]")
"""Between words if that can be, and else between the parts of a long name."""
_EMS = dict.fromkeys("ijlftrI.,:;!|'()[]/ -", 0.34) | dict.fromkeys("mwMW@%", 0.92)


@lru_cache(maxsize=4096)
def width(*lines: str) -> float:
    return _SIZE * max((sum(map(_ems, line)) for line in lines), default=0)


@lru_cache(maxsize=4096)
def wrapped(text: str, columns: int, most: int = 3) -> tuple[str, ...]:
    """The text in a few lines, cut short if it needs more."""
    text = " ".join(text[: 4 * columns * most].split())
    lines: list[str] = []
    while len(text) > columns:
        if len(lines) == most - 1:
            return (*lines, text[:columns].rstrip() + "…")
        breaks = (
            m.start() for rule in _BREAKS for m in [*rule.finditer(text, 0, columns + 1)][-1:]
        )
        cut = next((at for at in breaks if columns // 3 < at <= columns), columns)
        lines.append(text[:cut])
        text = text[cut:].lstrip()
    return (*lines, text)


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if east_asian_width(character) in "WF":
        return 1.05
    return 0.58 if character.islower() or character.isdigit() else 0.73
