"""How large a formula may be, the stack that such a formula needs, and the solver's budget."""

import sys

DEFAULT_EFFORT = 2_000_000
"""The solver's budget for one question, in its own steps."""

MOST_CHARACTERS = 1_000_000
MOST_DEPTH = 1_200
MOST_DIGITS = 1_000
MOST_EXPANDED_SIZE = 2_000_000

_FRAMES_A_LEVEL = 10


def make_room(depth: int) -> None:
    """Let the walks over something `depth` levels deep recurse that far."""
    needed = 800 + depth * _FRAMES_A_LEVEL
    if needed > sys.getrecursionlimit():
        sys.setrecursionlimit(needed)
