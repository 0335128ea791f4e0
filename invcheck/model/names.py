"""How names match across files and notations."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_EMOJI_PARTS = re.compile(r".\ufe0f\u20e3?|[\u200d\ufe0e\U0001f3fb-\U0001f3ff]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@lru_cache(maxsize=65_536)
def loose(name: str) -> str:
    """What is left of a name whatever its case, spaces, line breaks, `_` and `-`."""
    return re.sub(r"[\s_-]+", "", name).casefold()


@lru_cache(maxsize=65_536)
def words(name: str) -> tuple[str, ...]:
    """`openHTTPPort` and `Open http-port` are both the words open, http, port."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", name).casefold()))


def is_unspaced(text: str) -> bool:
    """Whether it has Chinese, Japanese or Korean, where nothing parts a name from the next word."""
    return not text.isascii() and bool(re.search("[\u3040-\u9fff\uac00-\ud7af]", text))


def without_emoji(name: str) -> str:
    """`Submit` for `📤 Submit`. A name that has nothing else stays as it is."""
    if name.isascii():
        return name
    kept = (sign for sign in _EMOJI_PARTS.sub("", name) if unicodedata.category(sign) != "So")
    return "".join(kept).strip() or name


@lru_cache(maxsize=65_536)
def places_around(file: str) -> tuple[str, ...]:
    """The file, its folder, and so on outwards to the empty path, which holds every file."""
    parts = file.split("/")
    return tuple("".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1))


def folders_between(first: str, second: str) -> int:
    """How many folders one leaves and enters to get from one file to the other."""
    return len(set(places_around(first)[1:]) ^ set(places_around(second)[1:]))


def nearest[Thing](
    things: Iterable[Thing], file: str, file_of: Callable[[Thing], str]
) -> list[Thing]:
    """The things in the files nearest to `file`: itself, then its folder, and so on outwards."""
    here = set(places_around(file))

    def distance(thing: Thing) -> tuple[int, int]:
        there = places_around(file_of(thing))
        return -len(here.intersection(there)), len(there)

    ranked = [(distance(thing), thing) for thing in things]
    least = min((rank for rank, _ in ranked), default=None)
    return [thing for rank, thing in ranked if rank == least]
