"""How names match across files and notations."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from os.path import commonprefix
from typing import TypeVar

_Thing = TypeVar("_Thing")


@lru_cache(maxsize=65_536)
def loose(name: str) -> str:
    """What is left of a name whatever its case, spaces, line breaks, `_` and `-`."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def nearest(things: Iterable[_Thing], file: str, file_of: Callable[[_Thing], str]) -> list[_Thing]:
    """The things in the files nearest to `file`: itself, then its folder, and so on outwards."""
    here = file.split("/")

    def distance(thing: _Thing) -> tuple[int, int]:
        there = file_of(thing).split("/")
        return -len(commonprefix([here, there])), len(there)

    ranked = [(distance(thing), thing) for thing in things]
    least = min((rank for rank, _ in ranked), default=None)
    return [thing for rank, thing in ranked if rank == least]
