"""Typing a machine's variables, parameters and formulas."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from invcheck.model.actions import Action, Assign, Branch, Call, Delete, Forget, New, Raise, Send
from invcheck.model.machine import (
    SELF,
    SENDER,
    Event,
    Machine,
    Transition,
    Trigger,
    Variable,
    Vertex,
    prose_flag,
)
from invcheck.model.names import loose
from invcheck.model.resolve.catalog import Catalog
from invcheck.model.resolve.formulas import located, typed
from invcheck.model.resolve.spelling import spelt_alike
from invcheck.model.resolve.states import MachineScope, VertexIndex
from invcheck.model.resolve.undeclared import infer
from invcheck.model.source import AnyValue, Argument, Formula, InputError, Parameter, Prose, Span
from logic.errors import did_you_mean
from logic.fold import fold, number_of
from logic.graphs import reachable
from logic.sorts import BOOL, REFERENCE, UNTYPED, Sort
from logic.terms import App, Const, Term, Var, subterms
from logic.typecheck import Scope


def machine_scope(machine: Machine, outer: Scope) -> MachineScope:
    """The names in a resolved machine."""
    names: dict[str, Term] = {variable.name: variable.term for variable in machine.variables}
    return MachineScope(names, VertexIndex(machine.vertices, lenient=machine.lenient), outer)


def typed_machine(machine: Machine, catalog: Catalog, errors: list[InputError]) -> Machine:
    return _Typer(spelt_alike(machine), catalog, errors).result()


class _Typer:
    def __init__(self, machine: Machine, catalog: Catalog, errors: list[InputError]):
        self.machine = machine
        self.catalog = catalog
        self.errors = errors
        self.outer = Scope({"sender": SENDER, "self": SELF}, catalog.scope(machine.span.file))
        self.states = VertexIndex(machine.vertices, lenient=machine.lenient)
        self.names: dict[str, Term] = {}
        self.variables: dict[str, Variable] = {}
        self.events: dict[str, Event] = {}
        self.spellings: dict[str, str] = {}
        self.inherited = _triggers_before_branches(machine)

    def result(self) -> Machine:
        self._each(self._declare, self.machine.variables)
        self._each(self._declare_event, self.machine.events)
        if self.errors:
            return self.machine
        self._infer()
        vertices = self._each(self._vertex, self.machine.vertices)
        transitions = self._each(self._transition, self.machine.transitions)
        predicates = self._each(self._predicate, self.machine.predicates)
        return replace(
            self.machine,
            vertices=vertices,
            transitions=transitions,
            predicates=predicates,
            variables=tuple(self.variables.values()),
            events=tuple(self.events.values()),
        )

    def _each[Part](
        self, resolve: Callable[[Part], Part], parts: Iterable[Part]
    ) -> tuple[Part, ...]:
        resolved = []
        for part in parts:
            try:
                resolved.append(resolve(part))
            except InputError as error:
                self.errors.append(error)
        return tuple(resolved)

    def _scope(self, home: str = "") -> MachineScope:
        return MachineScope(self.names, self.states, self.outer, home)

    def _declare(self, variable: Variable) -> Variable:
        if earlier := self.variables.get(variable.name):
            message = f"`{variable.name}` is already declared on line {earlier.span.line}"
            raise InputError(variable.span, message)
        before = Scope(self.names, self.outer)
        sort, initial = variable.sort, variable.initial
        with located(variable.span):
            sort = typed(initial, before).term.sort if initial and sort == UNTYPED else sort
            sort = self.outer.sort(sort)
        if initial:
            initial = _start_value(initial, sort, before)
        variable = self.variables[variable.name] = variable._replace(sort=sort, initial=initial)
        self.names[variable.name] = variable.term
        return variable

    def _declare_event(self, event: Event) -> Event:
        with located(event.span):
            parameters = tuple(Parameter(n, self.outer.sort(sort)) for n, sort in event.parameters)
        earlier = self.events.setdefault(event.name, event._replace(parameters=parameters))
        if earlier.parameters != parameters:
            message = f"event `{event.name}` is already declared on line {earlier.span.line}"
            raise InputError(event.span, message)
        return earlier

    def _infer(self) -> None:
        found = infer(self.machine, self._scope(), self.events, self._triggers_of)
        self.events |= {event.name: event for event in found.events}
        self._each(self._declare, found.variables)
        self.names |= {name: Const(name) for name in found.words}
        self.names |= {name: self.names[meant] for name, meant in found.spellings.items()}
        self.spellings = found.spellings

    def _triggers_of(self, arrow: Transition) -> list[Trigger]:
        return [*arrow.triggers, *self.inherited.get(arrow.source, ())]

    def _predicate(self, predicate: Formula) -> Formula:
        return typed(predicate, self._scope(), BOOL)

    def _vertex(self, vertex: Vertex) -> Vertex:
        if not (vertex.predicates or vertex.entry or vertex.exit or vertex.do):
            return vertex
        scope = self._scope(vertex.id)
        return vertex._replace(
            predicates=tuple(typed(predicate, scope, BOOL) for predicate in vertex.predicates),
            entry=self._actions(vertex.entry, scope),
            exit=self._actions(vertex.exit, scope),
            do=self._actions(vertex.do, scope),
        )

    def _transition(self, arrow: Transition) -> Transition:
        if not (arrow.guard or arrow.actions or self.events or _waits(arrow)):
            return arrow
        parameters: dict[str, Term] = {
            name: Var(self._parameter_name(name), sort)
            for trigger in self._triggers_of(arrow)
            for name, sort in self._parameters(trigger, arrow.span)
        }
        scope: Scope = self._scope(arrow.home)
        triggers = tuple([self._trigger(trigger, arrow.span, scope) for trigger in arrow.triggers])
        scope = Scope(parameters, scope) if parameters else scope
        guard = arrow.guard
        if isinstance(guard, Formula):
            guard = self._condition(guard, scope) or Prose(guard.text, guard.span)
        if isinstance(guard, Prose):
            flag = prose_flag(guard).name
            self.variables.setdefault(flag, Variable(flag, BOOL, guard.span, declared=False))
        actions = self._actions(arrow.actions, scope)
        return arrow._replace(triggers=triggers, guard=guard, actions=actions)

    def _parameters(self, trigger: Trigger, span: Span) -> Iterator[Parameter]:
        declared = self.events[trigger.name].parameters if trigger.name in self.events else ()
        if len(trigger.parameters) > len(declared) and not self.machine.lenient:
            message = f"event `{trigger.name}` is declared with fewer parameters than this"
            raise InputError(span, message)
        names = trigger.parameters or [p.name for p in declared if p.name not in self.names]
        if trigger.parameters or len(names) == len(declared):
            yield from (Parameter(n, p.sort) for n, p in zip(names, declared, strict=False))

    def _parameter_name(self, name: str) -> str:
        return f"{name}′" if name in self.names else name

    def _trigger(self, trigger: Trigger, span: Span, scope: Scope) -> Trigger:
        if trigger.condition:
            condition = self._condition(trigger.condition, scope)
            return trigger._replace(condition=condition, kind="when" if condition else "optional")
        names = [self._parameter_name(name) for name, _ in self._parameters(trigger, span)]
        return trigger._replace(parameters=tuple(names))

    def _condition(self, formula: Formula, scope: Scope) -> Formula | None:
        try:
            return typed(formula, scope, BOOL)
        except InputError:
            if self.machine.lenient:
                return None
            raise

    def _actions(self, actions: tuple[Action, ...], scope: Scope) -> tuple[Action, ...]:
        return tuple([self._action(action, scope) for action in actions])

    def _action(self, action: Action, scope: Scope) -> Action:
        match action:
            case Assign():
                name = self.spellings.get(action.variable, action.variable)
                return self._assignment(action._replace(variable=name), scope)
            case Send() | Call() | Raise():
                return action._replace(args=self._arguments(action, scope))
            case New(variable, machine, span):
                self._reference(variable, span)
                return New(variable, self.catalog.machines.find(machine, span), span)
            case Delete(variable, span):
                if self.machine.lenient and variable not in self.variables:
                    return Call(f"delete {variable}", (), span)
                self._reference(variable, span)
                return action
            case Forget(variables, span):
                return self._forget(variables, span)
            case Branch(condition, then, otherwise, span):
                condition = condition and self._condition(condition, scope)
                branches = self._actions(then, scope), self._actions(otherwise, scope)
                return Branch(condition, *branches, span)

    def _assignment(self, action: Assign, scope: Scope) -> Action:
        try:
            variable = self._assignable(action.variable, action.span)
            place: Term = variable.term
            keys = []
            for key in action.keys:
                if place.sort.kind != "map":
                    raise InputError(key.span, f"`{variable.name}` takes no key here")
                keys.append(typed(key, scope, place.sort.parts[0]))
                place = App("select", (place, keys[-1].term))
            return action._replace(value=typed(action.value, scope, place.sort), keys=tuple(keys))
        except InputError:
            known = self.variables.get(action.variable)
            parts = [term for term in subterms(action.value.term) if isinstance(term, App)]
            is_code = any(part.op in ("call", "and", "==") for part in parts)
            if not self.machine.lenient or (
                known and known.declared and (known.constant or not is_code)
            ):
                raise
            chained = (
                str(part.args[0])
                for part in parts
                if part.op == "==" and "==" not in action.value.text
            )
            return self._forget((action.variable, *chained), action.span)

    def _forget(self, written: Iterable[str], span: Span) -> Forget:
        declared = {loose(name): name for name in self.variables}
        names = (name if name in self.variables else declared.get(loose(name)) for name in written)
        return Forget(tuple(dict.fromkeys(filter(None, names))), span)

    def _assignable(self, name: str, span: Span) -> Variable:
        span = span if span.element else span.part(0, len(name))
        if name not in self.variables:
            raise InputError(span, f"unknown variable `{name}`", did_you_mean(name, self.variables))
        if self.variables[name].constant:
            raise InputError(span, f"`{name}` is a `const`, so nothing may assign it")
        return self.variables[name]

    def _reference(self, name: str, span: Span) -> None:
        if self.machine.lenient and name not in self.variables:
            self._declare(Variable(name, REFERENCE, span, declared=False))
        if self._assignable(name, span).sort.kind != "reference":
            raise InputError(span, f"`{name}` is no reference: its type must be a machine's name")

    def _arguments(self, action: Send | Call | Raise, scope: Scope) -> tuple[Argument, ...]:
        event = self.events.get(action.name) if isinstance(action, Raise) else None
        sorts: list[Sort | None] = [p.sort for p in event.parameters] if event else []
        sorts += [None] * len(action.args)
        return tuple(self._argument(a, scope, s) for a, s in zip(action.args, sorts, strict=False))

    def _argument(self, argument: Argument, scope: Scope, sort: Sort | None) -> Argument:
        if isinstance(argument, AnyValue):
            return argument
        try:
            return typed(argument, scope, None if sort == UNTYPED else sort)
        except InputError:
            if self.machine.lenient:
                return AnyValue()
            raise


def _start_value(initial: Formula, sort: Sort, scope: Scope) -> Formula:
    """A map's is checked here, since a step checks only the entries that it writes."""
    element = sort
    while element.kind == "map":
        element = element.parts[1]
    initial = typed(initial, scope, element)
    if element is sort:
        return initial
    number = number_of(_folded(initial.term))
    if initial.term.variables or (element.numeric and number is None):
        raise InputError(initial.span, "a map starts with one constant for all its keys")
    if number is not None and not element.admits(number):
        raise InputError(initial.span, f"`{initial.text}` is outside `{element}`")
    return initial


def _folded(term: Term) -> Term:
    return fold(term.op, tuple(map(_folded, term.args))) if isinstance(term, App) else term


def _waits(arrow: Transition) -> bool:
    return any(trigger.condition or trigger.parameters for trigger in arrow.triggers)


def _triggers_before_branches(machine: Machine) -> dict[str, list[Trigger]]:
    """For each pseudostate, the triggers whose parameters its branches may read."""
    passed = {v.id for v in machine.vertices if v.kind not in ("state", "final", "initial")}
    following: dict[str, list[str]] = defaultdict(list)
    for arrow in machine.transitions if passed else ():
        following[arrow.source] += [target for target in arrow.targets if target in passed]
    inherited: dict[str, list[Trigger]] = defaultdict(list)
    for arrow in machine.transitions if passed else ():
        for vertex in reachable((t for t in arrow.targets if t in passed), following.__getitem__):
            inherited[vertex] += arrow.triggers
    return inherited
