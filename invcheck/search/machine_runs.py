"""All the runs of one machine, under any events with any arguments."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from invcheck.model.source import Span
from invcheck.search.space import Hit, Move
from invcheck.semantics.machine.moments import Fault, Moment, Outcome, Rewrite, World
from invcheck.semantics.machine.predicates import predicates_of
from invcheck.semantics.machine.progress import Progress
from invcheck.semantics.machine.stepper import Stepper
from invcheck.semantics.notes import Note, note_of
from logic.solver import Solver
from logic.terms import Term


class Active(NamedTuple):
    """The goal that a state is active."""

    state: str


class Broken(NamedTuple):
    """The goal that a step has this fault."""

    rule: str
    span: Span
    subject: str


class Urgent(NamedTuple):
    """The tag of a move that the machine must make before it takes any new event."""

    arrows: tuple[int, ...]


RESTS = "rests"
"""The goal, and the tag of the move to it, that nothing urgent is due."""


def fault_move(fault: Fault, notes: tuple[Note, ...]) -> Move:
    goal = Broken(fault.rule, fault.span, fault.subject)
    return Move(Hit(goal, fault.shown), fault.outcome.facts, notes)


def predicates_at(stepper: Stepper, moment: Moment) -> list[Term]:
    progress = Progress(stepper, moment, World(Solver()))
    return [progress.read(predicate.term) for predicate in predicates_of(progress)]


class MachineRuns:
    def __init__(self, stepper: Stepper):
        self.stepper = stepper

    def moves(self, state: Moment | None, world: World) -> Iterator[Move]:
        stepper = self.stepper
        outcomes = stepper.whatever(state, world) if state else stepper.start(world)
        urgent = state is not None and stepper.may_be_due(state)
        for active in state.config.active if state else ():
            yield Move(Hit(Active(active)))
        for outcome in outcomes:
            if outcome.kind != "idle":
                tag = Urgent(outcome.arrows) if urgent and outcome.urgent else None
                yield Move(outcome.moment, outcome.facts, self._notes(state, outcome, world), tag)
            elif urgent:
                yield Move(Hit(RESTS), outcome.facts, tag=RESTS)
        for fault in world.faults:
            yield fault_move(fault, self._notes(state, fault.outcome, world))

    def _notes(self, before: Moment | None, outcome: Outcome, world: World) -> tuple[Note, ...]:
        if not world.tracing:
            return ()
        fields = {"kind": "event"} if outcome.event and not outcome.urgent else {}
        return (note_of(self.stepper, before, outcome, **fields),)

    def rewritten(self, state: Moment, rewrite: Rewrite) -> Moment:
        return self.stepper.rewritten(state, rewrite)

    def control(self, state: Moment) -> Hashable:
        return state.config

    def hints(self, state: Moment) -> Iterable[Term]:
        return predicates_at(self.stepper, state)
