"""What a scenario shows of each lifeline, from which its machine can be told."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Mark,
    Message,
    Scenario,
    Statement,
    walk,
)
from invcheck.model.source import Formula
from invcheck.model.tentative import SharedMark


@dataclass
class Evidence:
    """`specified` says that a formula speaks of the lifeline, which therefore needs a machine."""

    received: list[Message] = field(default_factory=list)
    sent: list[Message] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    specified: bool = False


def evidence_in(scenario: Scenario) -> dict[str, Evidence]:
    shown: dict[str, Evidence] = defaultdict(Evidence)
    for statement in walk(scenario.body):
        if isinstance(statement, Message):
            shown[statement.receiver].received.append(statement)
            shown[statement.sender].sent.append(statement)
        elif isinstance(statement, Mark) and not isinstance(statement, SharedMark):
            shown[statement.lifeline].marks.append(statement)
        else:
            for lifeline in _spoken_of(statement):
                shown[lifeline].specified = True
    return shown


def _spoken_of(statement: Statement) -> Iterator[str]:
    formulas = []
    if isinstance(statement, Invariant | Given):
        yield statement.lifeline
        formulas.append(statement.formula)
    elif isinstance(statement, Fragment):
        formulas += [o.guard for o in statement.operands if isinstance(o.guard, Formula)]
    for formula in formulas:
        yield from (var.name.partition(".")[0] for var in formula.term.variables)
