"""Sequence diagrams.

In a resolved scenario every `Ref` has become a `ref` fragment that holds the statements it stands
for, unless a diagram refers to something that is not there. Formulas name a lifeline's variable as
`lifeline.variable`.
"""

from collections.abc import Container, Iterable, Iterator
from typing import Literal, NamedTuple

from invcheck.model.source import Argument, Formula, Guard, Parameter, Setting, Span
from logic.sorts import Sort

Mode = Literal["visible", "complete", "free"]
Operator = Literal[
    "alt",
    "opt",
    "loop",
    "break",
    "par",
    "seq",
    "strict",
    "critical",
    "neg",
    "assert",
    "ignore",
    "consider",
    "ref",
]


class Lifeline(NamedTuple):
    """`name` is what statements call it, and `label` what a diagram shows, if that differs.

    `machine` is the type as written and, once resolved, the name of the machine bound to it.
    With a `guessed` binding the machine may start anywhere, and its `unseen` triggers count as
    `internal`.
    """

    name: str
    span: Span
    machine: str = ""
    label: str = ""
    settings: tuple[Setting, ...] = ()
    mode: Mode | None = None
    gate: bool = False
    guessed: bool = False
    unseen: tuple[str, ...] = ()


class Message(NamedTuple):
    """A found message has no `sender`, and a lost one no `receiver`.

    `name` is the label without numbering, markup or arguments, and `text` the label as shown.
    `other_names` are further readings of the label, tried in order where a machine does not know
    `name`. Resolution fills in `sent_as` and `received_as`: the name by which the machine at that
    end knows the message, or nothing if it does not. An `implied` one is not drawn, and a log may
    leave it out.
    """

    sender: str
    receiver: str
    name: str
    span: Span
    args: tuple[Argument, ...] = ()
    kind: Literal["call", "signal", "reply"] = "call"
    text: str = ""
    other_names: tuple[str, ...] = ()
    sent_as: str = ""
    received_as: str = ""
    implied: bool = False
    queued: bool = False
    """It waits until its receiver has sent what it owes, as a MontiArc input does."""


class Invariant(NamedTuple):
    """`lifeline` carries it, and its variables need no prefix. It may be empty."""

    lifeline: str
    formula: Formula
    span: Span


class Given(NamedTuple):
    lifeline: str
    formula: Formula
    span: Span


class Mark(NamedTuple):
    """A note that may name states. Resolution turns it into a `Given`, or checks and drops it.

    One name marks a state; several are a chain, `A -> B -> C`. An `explicit` mark says that it
    names a state (`state=X`); any other is an ordinary note unless the machine has that state.
    """

    lifeline: str
    names: tuple[str, ...]
    span: Span
    explicit: bool = False


class Let(NamedTuple):
    """A value kept from this point; without a formula, any value of the type.

    In a log, one with a `port` (a lifeline and its port) takes the last value seen there instead.
    """

    name: str
    sort: Sort
    value: Formula | None
    span: Span
    port: tuple[str, str] | None = None


class Lifecycle(NamedTuple):
    kind: Literal["create", "destroy", "wait"]
    lifeline: str
    span: Span


class Divider(NamedTuple):
    """A rule across a diagram, which may begin a new phase or an unrelated story."""

    text: str
    span: Span


class Operand(NamedTuple):
    body: tuple[Statement, ...]
    span: Span
    guard: Guard = None


class Fragment(NamedTuple):
    """`turns` are a loop's bounds as written: none, or the least and the most (`None` for `*`).

    `names` are the messages of `ignore` and `consider`, or the scenario of a `ref`.
    """

    operator: Operator
    operands: tuple[Operand, ...]
    span: Span
    turns: tuple[int, int | None] | None = None
    names: tuple[str, ...] = ()


class Ref(NamedTuple):
    """`roles` pairs a lifeline or gate of the other scenario with a lifeline of this one.

    `over` are the lifelines that it is drawn over, where the notation tells.
    """

    scenario: str
    span: Span
    args: tuple[Argument, ...] = ()
    roles: tuple[tuple[str, str], ...] = ()
    over: tuple[str, ...] = ()


Statement = Message | Invariant | Given | Mark | Let | Lifecycle | Divider | Fragment | Ref


class Scenario(NamedTuple):
    """`lenient` is as for a machine. `written` counts lifelines and messages in the file, where
    that is not what the fields hold. `variables` lists a resolved scenario's own variables,
    and one that is `referenced` is checked only where others refer to it."""

    name: str
    span: Span
    lifelines: tuple[Lifeline, ...] = ()
    body: tuple[Statement, ...] = ()
    mode: Mode = "visible"
    parameters: tuple[Parameter, ...] = ()
    lenient: bool = False
    written: tuple[int, int] | None = None
    variables: tuple[Parameter, ...] = ()
    referenced: bool = False
    aliases: tuple[str, ...] = ()
    ticks: int | None = None
    """How many time steps a MontiArc test runs for."""

    @property
    def counts(self) -> tuple[int, int]:
        messages = sum(isinstance(statement, Message) for statement in walk(self.body))
        return self.written or (len(self.lifelines), messages)


def walk(body: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement from top to bottom, each fragment before its contents."""
    pending = list(body)[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        if isinstance(statement, Fragment):
            pending += [*operand.body[::-1] for operand in statement.operands[::-1]]


def owner_of(name: str, lifelines: Container[str]) -> tuple[str, str]:
    """Split `room.x` into its lifeline and variable. A scenario's own variable has no lifeline."""
    at = len(name)
    while (at := name.rfind(".", 0, at)) > 0:
        if name[:at] in lifelines:
            return name[:at], name[at + 1 :]
    return "", name
