"""The room that text takes in a diagram. No font is at hand, so widths are generous estimates."""

from functools import lru_cache
from textwrap import wrap
from unicodedata import east_asian_width

LINE = 15
_SIZE = 12.5
_EMS = dict.fromkeys("ijlftrI.,:;!|'()[]/ -", 0.34) | dict.fromkeys("mwMW@%", 0.92)


@lru_cache(maxsize=4096)
def width(*lines: str) -> float:
    return _SIZE * max((sum(map(_ems, line)) for line in lines), default=0)


@lru_cache(maxsize=4096)
def wrapped(text: str, columns: int, most: int = 3) -> tuple[str, ...]:
    """The text in a few lines, cut short if it needs more."""
    text = " ".join(text[: 4 * columns * most].split())
    if len(text) <= columns:
        return (text,)
    lines = wrap(text, columns, break_on_hyphens=False) if most > 1 else [text[:columns], ""]
    return (*lines[: most - 1], lines[most - 1] + "…") if len(lines) > most else tuple(lines)


def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if east_asian_width(character) in "WF":
        return 1.05
    return 0.58 if character.islower() or character.isdigit() else 0.73
