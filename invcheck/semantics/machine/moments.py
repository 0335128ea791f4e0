"""A machine between steps, and what a step gives.

Values are terms. With constants a step is a simulation; with symbols it is a proof obligation.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Literal, NamedTuple

from invcheck.model.source import Span
from logic.solver import Solver
from logic.sorts import INT, REFERENCE, UNTYPED, Sort
from logic.terms import ONE, Const, Term, Var

OPEN = Const("?", UNTYPED)
"""Any value of its type. It becomes a symbol when it is first read."""

Rewrite = Callable[[Term, Sort | None], Term]
"""Maps a stored value, given the declared type of its place if there is one."""


OutcomeKind = Literal["fired", "deferred", "lost", "idle", "broken"]
FaultRule = Literal["state-predicate", "out-of-range", "division-by-zero", "choice-gap"]


class TooComplex(Exception):
    """One step has more outcomes than can be listed."""


class Config(NamedTuple):
    """`active` is in document order, and `completed` are the states whose completion is due."""

    active: tuple[str, ...] = ()
    history: tuple[tuple[str, tuple[str, ...]], ...] = ()
    completed: tuple[str, ...] = ()


class Occurrence(NamedTuple):
    """An event on its way to a machine. One that is `queued` waits for all those that are not.

    A deferred one may stand for several `copies` in a row: see `deferral`.
    """

    name: str
    args: tuple[Term, ...] = ()
    sender: Term = OPEN
    queued: bool = False
    copies: Term = ONE

    def rewritten(self, rewrite: Rewrite) -> Occurrence:
        args = tuple([rewrite(arg, None) for arg in self.args])
        copies = ONE if self.copies is ONE else rewrite(self.copies, INT)
        return Occurrence(self.name, args, rewrite(self.sender, REFERENCE), self.queued, copies)


class Moment(NamedTuple):
    config: Config
    values: tuple[Term, ...]
    raised: tuple[Occurrence, ...] = ()
    deferred: tuple[Occurrence, ...] = ()

    def rewritten(self, rewrite: Rewrite, sorts: Iterable[Sort]) -> Moment:
        return Moment(
            self.config,
            tuple(map(rewrite, self.values, sorts, strict=True)),
            tuple([event.rewritten(rewrite) for event in self.raised]),
            tuple([event.rewritten(rewrite) for event in self.deferred]),
        )


class Output(NamedTuple):
    """`target` is the receiver's name, or `OPEN` where it is not given.

    Neighbours in one nonzero `group` came from regions that run in any order: each `turn` among
    them stays whole, and the turns may come in any order.
    """

    kind: Literal["send", "call", "new", "delete"]
    name: str
    args: tuple[Term, ...] = ()
    target: Term = OPEN
    group: int = 0
    turn: int = 0

    def rewritten(self, rewrite: Rewrite) -> Output:
        args = tuple([rewrite(arg, None) for arg in self.args])
        return self._replace(args=args, target=rewrite(self.target, REFERENCE))


class Outcome(NamedTuple):
    """One way in which things can go, if its `facts` hold.

    Only `fired` is a step. An event may also be `deferred` or `lost`, and a machine with nothing
    due is `idle`. A step with a fault is `broken` off. `arrows` are the places of the transitions
    taken, and `event` is the one consumed.
    """

    kind: OutcomeKind
    moment: Moment
    facts: tuple[Term, ...] = ()
    outputs: tuple[Output, ...] = ()
    arrows: tuple[int, ...] = ()
    cause: str = ""
    event: Occurrence | None = None
    urgent: bool = False


class Fault(NamedTuple):
    """A step that ends the run, if the outcome's facts hold. `subject` is the part at fault."""

    rule: FaultRule
    span: Span
    subject: str
    outcome: Outcome
    shown: tuple[tuple[str, Term], ...]


StepMemory = dict[Hashable, tuple[list[Outcome], list[Fault], int, frozenset[str], bool]]
"""Steps, each with what it did to its world."""

_MOST_RECALLED = 20_000


class World:
    """The surroundings of a step: what is known of the symbols, and where faults are noted.

    `unsure` is set once the solver fails to say whether something is possible. With `tracing`,
    steps describe themselves for a report.
    """

    unknown_sender: Term = OPEN

    def __init__(self, solver: Solver, facts: tuple[Term, ...] = (), *, tracing: bool = False):
        self.tracing = tracing
        self.solver = solver
        self.facts = facts
        self.faults: list[Fault] = []
        self.unsure = False
        self.symbols = 0
        self._named: set[str] = set()

    def fresh(self, sort: Sort, name: str = "") -> Var:
        """A new symbol. With its variable's `name`, the solver may know the questions already."""
        self.symbols += 1
        if not name or name in self._named:
            return Var(f"#new{self.symbols}", sort)
        self._named.add(name)
        return Var(name, sort)

    def possible(self, facts: Iterable[Term]) -> bool:
        answer = self.solver.possible((*self.facts, *facts))
        self.unsure |= answer is None
        return answer is not False

    def after(self, earlier: Outcome, step: Callable[[Moment], list[Outcome]]) -> list[Outcome]:
        """The outcomes of a step that follows another, under the facts of both."""
        if not earlier.facts:
            return step(earlier.moment)

        def joined(outcome: Outcome) -> Outcome:
            return outcome._replace(facts=(*earlier.facts, *outcome.facts))

        known, faults = self.facts, len(self.faults)
        self.facts = (*known, *earlier.facts)
        outcomes = step(earlier.moment)
        self.facts = known
        self.faults[faults:] = [f._replace(outcome=joined(f.outcome)) for f in self.faults[faults:]]
        return list(map(joined, outcomes))

    def recalled(
        self, memory: StepMemory, key: Hashable, step: Callable[[], list[Outcome]]
    ) -> list[Outcome]:
        """The outcomes of the step that `key` names, worked out once for a world like this one."""
        key = key, self.facts, self.symbols, frozenset(self._named)
        if key not in memory:
            if len(memory) >= _MOST_RECALLED:
                memory.clear()
            faults, outcomes = len(self.faults), step()
            after = self.faults[faults:], self.symbols, frozenset(self._named), self.unsure
            memory[key] = outcomes, *after
            return outcomes
        outcomes, noted, self.symbols, named, unsure = memory[key]
        self.faults += noted
        self._named |= named
        self.unsure |= unsure
        return outcomes

    def create(self, machine: str, earlier: int) -> Term | None:
        """The name of the object that `new` makes, after `earlier` others in this step.

        `OPEN` leaves it unnamed, and `None` means that there is no room for it.
        """
        return OPEN
