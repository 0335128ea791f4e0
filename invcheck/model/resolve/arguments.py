"""Typing the arguments of a scenario's messages."""

import re

from invcheck.model.actions import Call, Send
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.resolve.formulas import typed
from invcheck.model.resolve.objects import ObjectScope
from invcheck.model.scenario import Message
from invcheck.model.source import AnyValue, Argument, Formula, InputError, Parameter
from logic.sorts import REAL, STRING, UNTYPED, Sort
from logic.terms import App, Const, Term, Var

_NAMED = re.compile(r"(\w++)\s*+(?::|=(?!=))\s*+")


class Variables:
    """A scenario's own variables. One that is declared again, as by a `ref`, gets a new name."""

    def __init__(self) -> None:
        self._sorts: dict[str, Sort] = {}

    def declare(self, name: str, sort: Sort) -> Var:
        if name in self._sorts:
            name = f"{name}#{len(self._sorts)}"
        self._sorts[name] = sort
        return Var(name, sort)

    def all(self) -> tuple[Parameter, ...]:
        return tuple(Parameter(name, sort) for name, sort in self._sorts.items())


def typed_arguments(
    message: Message,
    sender: Machine | None,
    receiver: Machine | None,
    scope: ObjectScope,
    variables: Variables,
    names: dict[str, Term],
) -> tuple[Argument, ...]:
    """Type each argument as the machines expect it. Each `?n` is added to `names`."""

    def named(name: str, sort: Sort | None) -> AnyValue:
        earlier = names.get(name)
        sort = (sort or (earlier.sort if earlier else REAL)).unbounded()
        same = isinstance(earlier, Var) and earlier.sort == sort
        names[name] = var = earlier if same else variables.declare(name, sort)  # type: ignore[assignment]
        return AnyValue(var.name)  # type: ignore[union-attr]

    def resolved(argument: Argument, sort: Sort | None) -> Argument:
        if isinstance(argument, AnyValue):
            return named(argument.name, sort) if argument.name else argument
        if scope.lenient and sort == STRING and argument.text.isdecimal():
            return argument._replace(term=Const(argument.text))
        try:
            return typed(argument, scope, REAL if sort and sort.numeric else sort)
        except InputError:
            if not scope.lenient:
                raise
            plain = argument.text.isidentifier() and argument in unnamed
            unknown = plain and not scope.find(argument.text)
            return named(argument.text, sort) if unknown else AnyValue()

    args, unnamed = message.args, set(message.args)
    if scope.lenient:
        args = _by_position(
            args, receiver.parameters.get(message.received_as, ()) if receiver else ()
        )
    sorts = [expected_sort(message, at, sender, receiver) for at in range(len(args))]
    return tuple(map(resolved, args, sorts, strict=True))


def _by_position(
    args: tuple[Argument, ...], parameters: tuple[Parameter, ...]
) -> tuple[Argument, ...]:
    """Put the value of each `name=value` where the parameter of that name is.

    With another name it stays in its place, unless the counts differ and so that tells nothing.
    """
    places = {loose(parameter.name): at for at, parameter in enumerate(parameters)}
    placed: dict[int, Argument] = {}
    for at, (name, value) in enumerate(map(_name_and_value, args)):
        if name and name in places:
            placed[places[name]] = value
        elif not name or len(parameters) in (0, len(args)):
            placed.setdefault(at, value)
    count = max(len(args), max(placed, default=-1) + 1)
    return tuple(placed.get(at, AnyValue()) for at in range(count))


def _name_and_value(argument: Argument) -> tuple[str, Argument]:
    if isinstance(argument, Formula) and (named := _NAMED.match(argument.text)):
        term = argument.term
        if isinstance(term, App) and term.op == "==" and term.args[0] is Var(named[1]):
            return loose(named[1]), Formula(
                term.args[1], argument.text[named.end() :], argument.span
            )
    return "", argument


def expected_sort(
    message: Message, at: int, sender: Machine | None, receiver: Machine | None
) -> Sort | None:
    parameters = receiver.parameters.get(message.received_as, ()) if receiver else ()
    if at < len(parameters) and parameters[at].sort != UNTYPED:
        return parameters[at].sort
    sorts = [
        argument.term.sort
        for machine, name in ((sender, message.sent_as), (receiver, message.received_as))
        for action in (machine.actions if machine and name else ())
        if isinstance(action, Send | Call) and action.name == name
        for argument in action.args[at : at + 1]
        if isinstance(argument, Formula)
    ]
    return REAL if any(sort.kind == "real" for sort in sorts) else next(iter(sorts), None)
