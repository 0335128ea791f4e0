"""What a check finds: findings, the runs that show them, and verdicts on invariants."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from invcheck.model.source import InputError, Span
from logic.sorts import Value
from logic.terms import Term

Severity = Literal["error", "warning", "note"]
Values = Mapping[str, Value]

SEVERITIES: dict[str, Severity] = {
    "input": "error",
    "state-invariant": "error",
    "message-order": "error",
    "impossible-given": "error",
    "unknown-state": "error",
    "forbidden-scenario": "error",
    "dead-guard": "error",
    "empty-state": "error",
    "state-predicate": "error",
    "out-of-range": "error",
    "division-by-zero": "error",
    "choice-gap": "error",
    "endless-completion": "error",
    "deadlock": "error",
    "queue-overflow": "error",
    "coverage": "error",
    "overlapping-guards": "warning",
    "unreachable-state": "warning",
    "dead-operand": "warning",
    "unreached-invariant": "warning",
    "nothing-checked": "warning",
    "undecided": "warning",
    "guessed-binding": "warning",
    "misspelt-message": "warning",
    "lost-message": "warning",
    "not-understood": "warning",
    "unused-suppression": "warning",
    "unknown-message": "note",
}


class Step(NamedTuple):
    """One line of a run.

    A `message` goes from `sender` to `lifeline` (either may be empty). `start`, `event` and
    `silent` are steps of that lifeline's machine, from the states `before` to those `after`; an
    `event` is also a message if it has a sender. A `choice` is the operand that the path takes.
    `repeat` stands for `times` more turns of the `length` steps before it.
    """

    kind: Literal["start", "event", "silent", "message", "choice", "repeat"]
    lifeline: str = ""
    text: str = ""
    sender: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    values: tuple[tuple[str, Value], ...] = ()
    span: Span | None = None
    times: int = 0
    length: int = 0


class Zone(NamedTuple):
    """One configuration in which runs rest at an invariant, and the result of S → I there.

    `pcnf` and `clauses` are S and I in prenex CNF; `failing` numbers the clause of I, from 1, that
    the counter-model breaks. `predicate` and `goal` are S and I themselves. Where only one
    lifeline is read, the terms leave out its name; the counter-model never does.
    """

    states: tuple[str, ...]
    predicate: Term
    goal: Term
    pcnf: Term
    clauses: tuple[Term, ...]
    implication: Literal["valid", "invalid", "unknown"]
    counter_model: Values | None = None
    failing: int | None = None
    fails_when: Term | None = None


class Finding(NamedTuple):
    """`label` annotates the span. `details` are further lines of evidence, each with a caption."""

    rule: str
    severity: Severity
    span: Span
    message: str
    label: str = ""
    details: tuple[tuple[str, str], ...] = ()
    help: str = ""
    counter_model: Values | None = None
    trace: tuple[Step, ...] = ()
    zone: Zone | None = None
    scenario: str = ""


def finding(rule: str, span: Span, message: str, **evidence: Any) -> Finding:
    """A finding with its rule's usual severity."""
    return Finding(rule, SEVERITIES[rule], span, message, **evidence)


def bad_input(error: InputError) -> Finding:
    return finding("input", error.span, error.message, help=error.hint)


class Verdict(NamedTuple):
    """The outcome for one invariant. `assumes` lists what a proof took on trust."""

    scenario: str
    lifeline: str
    formula: str
    span: Span
    verdict: Literal["proved", "violated", "unreached", "unknown"]
    by: Literal["zone", "run"] | None = None
    zones: tuple[Zone, ...] = ()
    assumes: tuple[str, ...] = ()


class Band(NamedTuple):
    """A lifeline's zone after the statement at `after`, or at its start if that is `None`.

    Each configuration is its active leaf states. None at all means that no run gets there, or that
    the lifeline is not alive.
    """

    scenario: str
    lifeline: str
    after: Span | None
    configurations: tuple[tuple[str, ...], ...]
