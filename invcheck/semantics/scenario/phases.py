"""The small operations that a scenario's statements are made of.

Applied to a run, a phase gives the runs that have passed it, and those that took one silent step
and are still at it. A run that gives neither has fallen away.
"""

from typing import Literal, NamedTuple

from invcheck.model.findings import Step
from invcheck.model.source import Formula, Span
from invcheck.semantics.notes import Note
from invcheck.semantics.scenario.runs import Run
from logic.terms import Term, Var


class Rules(NamedTuple):
    """What one lifeline may do unshown at one place: leave out outputs, take triggers, time out."""

    outputs: frozenset[str] = frozenset()
    triggers: frozenset[str] = frozenset()
    timers: bool = True


class Act(NamedTuple):
    """Something that the lifeline at `who` does as a whole.

    - `start`, `stop`: its machine starts, or is followed no longer
    - `settle`: it takes waiting messages and urgent steps until it rests
    - `drift`: as `settle`, but it may go on to rest after any optional steps
    - `roam`: it goes to any state that it can reach; `wait`: a timer runs out
    - `disturb`: an unknown message renews its free variables; `refuse`: it cannot go on
    - `lapse`: the outputs that `rules` let go unshown may be dropped
    - `flush`: the scenario is over, so it owes nothing and takes what waits
    """

    kind: Literal[
        "start", "stop", "settle", "drift", "roam", "wait", "disturb", "refuse", "lapse", "flush"
    ]
    who: int
    rules: Rules = Rules()


class Show(NamedTuple):
    """The lifeline gives an output. As a method `call`, it may come of a trigger not drawn."""

    who: int
    rules: Rules
    name: str
    receiver: str
    call: bool = False
    flows: bool = False


class Arrive(NamedTuple):
    """A trigger reaches the lifeline. It `crosses` what is owed if a machine produced it."""

    who: int
    rules: Rules
    name: str
    sender: str
    span: Span
    crosses: bool


class Load(NamedTuple):
    """The message under way gets these arguments; `None` is any value."""

    args: tuple[Formula | None, ...]


class Bind(NamedTuple):
    """Arguments of the message under way are kept in variables."""

    names: tuple[Var | None, ...]


class Assume(NamedTuple):
    term: Term
    source: Formula | None = None


class Keep(NamedTuple):
    """A scenario's variable gets a value, or any value."""

    var: Var
    term: Term | None = None
    source: Formula | None = None


class Say(NamedTuple):
    """Nothing happens, but a run's story has this line."""

    step: Step


Phase = Act | Show | Arrive | Load | Bind | Assume | Keep | Say


class Advance(NamedTuple):
    """`arrows` are the transitions taken. `optional` marks an output that an optional step or an
    undrawn trigger led to, and `silent` names such a step when it is taken."""

    run: Run
    done: bool
    facts: tuple[Term, ...] = ()
    notes: tuple[Note, ...] = ()
    arrows: tuple[int, ...] = ()
    optional: bool = False
    silent: str = ""
