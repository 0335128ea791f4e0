"""What a search walks over."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol

from invcheck.semantics.machine.moments import Rewrite, World
from invcheck.semantics.notes import Note
from logic.terms import Term

State = Any
"""Anything hashable that its space can rewrite."""

Goal = Hashable


class Hit(NamedTuple):
    """A state in which a goal has been reached, with the values to show for it."""

    goal: Goal
    shown: tuple[tuple[str, Term], ...] = ()


class Move(NamedTuple):
    """A step to `state`, if the facts hold. `tag` is the space's own."""

    state: State
    facts: tuple[Term, ...] = ()
    notes: tuple[Note, ...] = ()
    tag: Hashable = None


class Point(NamedTuple):
    """A state whose values may be symbols: all those for which the facts hold."""

    state: State
    facts: tuple[Term, ...] = ()


class Space(Protocol):
    def moves(self, state: State | None, world: World) -> Iterable[Move]:
        """The moves from a state or, for `None`, to the first states."""

    def rewritten(self, state: State, rewrite: Rewrite) -> State:
        """The state with each value rewritten, always in the same order."""

    def control(self, state: State) -> Hashable:
        """The state without its values. A search tries the rarest first."""

    def hints(self, state: State) -> Iterable[Term]:
        """Conditions on the state's symbols that may hold whenever it is reached."""


def rewritten(space: Space, state: State, rewrite: Rewrite) -> State:
    if type(state) is Hit:
        return Hit(state.goal, tuple([(name, rewrite(term, None)) for name, term in state.shown]))
    return space.rewritten(state, rewrite)
