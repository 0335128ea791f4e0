"""What a machine does in a step."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from invcheck.model.source import Argument, Formula, Span


class Assign(NamedTuple):
    """`variable := value`, or `variable[key]... := value`."""

    variable: str
    value: Formula
    span: Span
    keys: tuple[Formula, ...] = ()


class Send(NamedTuple):
    """`target` is an object's name, a reference variable, `self`, `sender`, or not given."""

    name: str
    args: tuple[Argument, ...]
    span: Span
    target: str = ""


class Call(NamedTuple):
    """A method that we do not see. It renews the free variables."""

    name: str
    args: tuple[Argument, ...]
    span: Span


class Raise(NamedTuple):
    """An event for the machine itself. One that is `queued` waits for all the others."""

    name: str
    args: tuple[Argument, ...]
    span: Span
    queued: bool = False


class New(NamedTuple):
    variable: str
    machine: str
    span: Span


class Delete(NamedTuple):
    variable: str
    span: Span


class Forget(NamedTuple):
    """Code that we cannot read: afterwards these variables hold any value of their types."""

    variables: tuple[str, ...]
    span: Span


class Branch(NamedTuple):
    """A conditional among actions. Without a condition it may go either way."""

    condition: Formula | None
    then: tuple[Action, ...]
    otherwise: tuple[Action, ...]
    span: Span


Action = Assign | Send | Call | Raise | New | Delete | Forget | Branch


def flattened(actions: Iterable[Action]) -> Iterator[Action]:
    """The actions, and those inside their branches."""
    for action in actions:
        yield action
        if isinstance(action, Branch):
            yield from flattened((*action.then, *action.otherwise))


def formulas_of(action: Action) -> tuple[Formula, ...]:
    """The formulas that the action itself reads."""
    match action:
        case Assign():
            return (*action.keys, action.value)
        case Send() | Call() | Raise():
            return tuple(arg for arg in action.args if isinstance(arg, Formula))
        case Branch(condition) if condition:
            return (condition,)
        case _:
            return ()


def written_by(action: Action) -> tuple[str, ...]:
    match action:
        case Assign() | New() | Delete():
            return (action.variable,)
        case Forget():
            return action.variables
        case _:
            return ()
