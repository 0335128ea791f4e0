"""Resolving a scenario: formulas typed, messages matched to names, and `ref`s put in place."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from invcheck.model.limits import MOST_EXPANDED, MOST_NESTING
from invcheck.model.machine import Machine, activity
from invcheck.model.resolve.arguments import Variables, typed_arguments
from invcheck.model.resolve.binding import Binder
from invcheck.model.resolve.catalog import AlreadyReported, Catalog
from invcheck.model.resolve.formulas import Unknown, located, typed
from invcheck.model.resolve.machines import machine_scope
from invcheck.model.resolve.marks import MarkReader
from invcheck.model.resolve.objects import ObjectScope, typed_settings, with_states_as_flags
from invcheck.model.resolve.roles import counterparts
from invcheck.model.resolve.states import MachineScope
from invcheck.model.scenario import (
    Divider,
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Lifeline,
    Mark,
    Message,
    Operand,
    Ref,
    Scenario,
    Statement,
)
from invcheck.model.source import Formula, Guard, InputError, Prose, Span
from invcheck.model.tentative import Aside, Claim
from logic.errors import did_you_mean
from logic.fold import all_of, any_of
from logic.limits import make_room
from logic.sorts import BOOL, UNTYPED
from logic.terms import Term, Var

_PAYLOAD = re.compile(r"\w+(?:\s*=\s*[^=<>]+)?")


class _Frame(NamedTuple):
    """The scenario being read, which is the outermost one or one that it refers to."""

    scenario: Scenario
    chain: tuple[str, ...]
    objects: dict[str, tuple[str, MachineScope | None]]
    names: dict[str, Term]


class ScenarioResolver:
    def __init__(self, catalog: Catalog, machines: Mapping[str, Machine]):
        self.catalog = catalog
        self.machines = machines
        self.binder = Binder(catalog, machines)
        self.referenced: set[str] = set()
        self.least_sizes: Counter[str] = Counter()
        """How large each scenario has been seen to expand, so that a refusal is not repeated."""
        self.bound = cache(self.binder.bound)
        self.marks_of = cache(lambda machine: MarkReader(machines[machine]))
        self._scopes: dict[str, MachineScope] = {}

    def resolved(self, name: str, errors: list[InputError]) -> Scenario:
        return _Expansion(self, errors).result(name)

    def scope_of(self, machine: str) -> MachineScope | None:
        if machine and machine not in self._scopes:
            outer = self.catalog.scope(self.machines[machine].span.file)
            self._scopes[machine] = machine_scope(self.machines[machine], outer)
        return self._scopes.get(machine)


class _Expansion:
    def __init__(self, resolver: ScenarioResolver, errors: list[InputError]):
        self.resolver = resolver
        self.catalog = resolver.catalog
        self.errors = errors
        self.lifelines: dict[str, Lifeline] = {}
        self.variables = Variables()
        self.size = 0

    def result(self, name: str) -> Scenario:
        scenario = self.resolver.bound(name)
        frame = self._enter(scenario, (name,), {})
        lets = [Let(name, sort, None, scenario.span) for name, sort in scenario.parameters]
        body = self._body((*lets, *scenario.body), frame)
        return scenario._replace(
            name=name,
            lifelines=tuple(self.lifelines.values()),
            body=body,
            written=scenario.counts,
            variables=self.variables.all(),
        )

    def _enter(self, scenario: Scenario, chain: tuple[str, ...], roles: dict[str, str]) -> _Frame:
        frame = _Frame(scenario, chain, {}, {})
        added = []
        for lifeline in scenario.lifelines:
            if lifeline.name in frame.objects and not scenario.lenient:
                raise InputError(lifeline.span, f"lifeline `{lifeline.name}` is already declared")
            name = roles.get(lifeline.name, lifeline.name)
            if name not in self.lifelines:
                added.append(lifeline._replace(name=name))
            own = self.lifelines.setdefault(name, lifeline._replace(name=name))
            if lifeline.machine not in ("", own.machine) and not scenario.lenient:
                message = (
                    f"in {scenario.name}, `{lifeline.name}` has the machine {lifeline.machine}"
                )
                raise InputError(own.span, f"{message}, but `{name}`, which plays it, has not")
            frame.objects[lifeline.name] = name, self.resolver.scope_of(own.machine)
        for lifeline in scenario.lifelines if scenario.lenient else ():
            shown = (lifeline.label or lifeline.name).partition(":")[0].strip()
            frame.objects.setdefault(shown or lifeline.name, frame.objects[lifeline.name])
        for lifeline in added:
            if lifeline.settings and (machine := self._machine(lifeline.name)):
                settings = typed_settings(lifeline.settings, machine, self._scope(frame))
                self.lifelines[lifeline.name] = lifeline._replace(settings=settings)
        return frame

    def _scope(self, frame: _Frame, carrier: str = "") -> ObjectScope:
        outer = self.catalog.scope(frame.scenario.span.file)
        lenient = frame.scenario.lenient
        return ObjectScope(frame.names, frame.objects, outer, carrier, lenient=lenient)

    def _machine(self, lifeline: str) -> Machine | None:
        return self.resolver.machines.get(self.lifelines[lifeline].machine) if lifeline else None

    def _lifeline(self, written: str, span: Span, frame: _Frame) -> str:
        if written and written not in frame.objects:
            hint = did_you_mean(written, frame.objects) or f"declare it: `lifeline {written}`"
            raise Unknown(span, f"unknown lifeline `{written}`", hint, written)
        return written and frame.objects[written][0]

    def _body(self, statements: tuple[Statement, ...], frame: _Frame) -> tuple[Statement, ...]:
        body: list[Statement] = []
        self.size += len(statements)
        for statement in statements:
            try:
                body += self._statement(statement, frame)
            except InputError as error:
                self.errors.append(error)
        return tuple(body)

    def _statement(self, statement: Statement, frame: _Frame) -> Iterator[Statement]:
        match statement:
            case Message():
                yield self._message(statement, frame)
            case Invariant() | Given():
                yield from self._condition(statement, frame)
            case Mark():
                yield from self._mark(statement, frame)
            case Let():
                yield self._let(statement, frame, frame)
            case Lifecycle(kind, written, span):
                yield Lifecycle(kind, self._lifeline(written, span, frame), span)
            case Fragment():
                yield self._fragment(statement, frame)
            case Ref():
                yield from self._ref(statement, frame)
            case Divider():
                yield statement

    def _condition(self, statement: Invariant | Given, frame: _Frame) -> Iterator[Statement]:
        written, formula, span = statement
        lifeline = self._lifeline(written, span, frame)
        scope = self._scope(frame, written)
        if scope.lenient:
            formula = formula._replace(term=with_states_as_flags(formula.term, scope))
        try:
            formula = typed(formula, scope, BOOL)
        except InputError as error:
            if isinstance(statement, Aside):
                return
            line, hint = self.lifelines.get(lifeline), error.hint
            if line and not line.machine:
                hint = f"`{written}` has no machine, so it has no variables or states"
            unsure = scope.lenient and line and (line.guessed or not line.machine)
            if isinstance(statement, Claim):
                self.catalog.warn(span, f"this is not checked: {error.message}", hint)
            elif unsure and _PAYLOAD.fullmatch(formula.text):
                message = f"this is taken for data, and not checked: {error.message}"
                self.catalog.warn(span, message, hint)
            else:
                raise InputError(error.span, error.message, hint) from None
        else:
            yield (Given if isinstance(statement, Given) else Invariant)(lifeline, formula, span)

    def _message(self, message: Message, frame: _Frame) -> Message:
        ends = [self._lifeline(e, message.span, frame) for e in (message.sender, message.receiver)]
        sender, receiver = map(self._machine, ends)
        lexicon, lenient = self.resolver.binder.lexicon, frame.scenario.lenient
        if sender:
            name = lexicon.sent_as(message, self.lifelines[ends[0]], lenient=lenient)
            message = message._replace(sent_as=name)
        if receiver:
            name = lexicon.received_as(message, self.lifelines[ends[1]], lenient=lenient)
            message = message._replace(received_as=name)
        message = message._replace(sender=ends[0], receiver=ends[1])
        if not message.args:
            return message
        scope = self._scope(frame)
        args = typed_arguments(message, sender, receiver, scope, self.variables, frame.names)
        return message._replace(args=args)

    def _mark(self, mark: Mark, frame: _Frame) -> Iterator[Given]:
        lifeline = self._lifeline(mark.lifeline, mark.span, frame)
        bound = self.lifelines.get(lifeline)
        if not bound or not bound.machine:
            return
        reader = self.resolver.marks_of(bound.machine)
        parts, flags = reader.parts_of(mark), []
        for states, faults in map(reader.read, parts):
            for fault in faults:
                severity = "warning" if bound.guessed else fault.severity
                fault = fault._replace(severity=severity, scenario=frame.chain[0])
                self.catalog.findings.append(fault)
            if states:
                flags.append(any_of(Var(f"{lifeline}.{activity(s).name}", BOOL) for s in states))
        if flags:
            text = " and ".join(part.names[0] for part in parts)
            yield Given(lifeline, Formula(all_of(flags), text, mark.span), mark.span)

    def _let(self, let: Let, reading: _Frame, writing: _Frame) -> Let:
        scope = self._scope(reading)
        if let.name in writing.names and not writing.scenario.lenient:
            raise InputError(let.span, f"`{let.name}` is already declared")
        with located(let.span):
            sort = None if let.sort == UNTYPED else scope.sort(let.sort)
        value = let.value and typed(let.value, scope, sort)
        var = self.variables.declare(let.name, sort or (value.term.sort if value else UNTYPED))
        writing.names[let.name] = var
        return let._replace(name=var.name, sort=var.sort, value=value)

    def _fragment(self, fragment: Fragment, frame: _Frame) -> Fragment:
        operands = [
            Operand(guard=self._guard(o.guard, frame), body=self._body(o.body, frame), span=o.span)
            for o in fragment.operands
        ]
        meant = map(self.resolver.binder.lexicon.aliased, fragment.names)
        names = dict.fromkeys(name for each in (fragment.names, *meant) for name in each)
        return fragment._replace(operands=tuple(operands), names=tuple(names))

    def _guard(self, guard: Guard, frame: _Frame) -> Guard:
        if not isinstance(guard, Formula):
            return guard
        try:
            return typed(guard, self._scope(frame), BOOL)
        except InputError:
            if frame.scenario.lenient:
                return Prose(guard.text, guard.span)
            raise

    def _ref(self, ref: Ref, frame: _Frame) -> Iterator[Statement]:
        scenarios, lenient = self.catalog.scenarios, frame.scenario.lenient
        if lenient:
            found = scenarios.candidates(ref.scenario, ref.span.file, lenient=True)
            if len(found) != 1 or found[0] in frame.chain:
                self._warn_unfollowed(ref, found, frame)
                yield ref
                return
        name = scenarios.find(ref.scenario, ref.span, lenient=lenient)
        self.resolver.referenced.add(name)
        self._check_size(name, ref, frame)
        scenario = self.resolver.bound(name)
        if scenario.mode != "visible":
            lifelines = (s._replace(mode=s.mode or scenario.mode) for s in scenario.lifelines)
            scenario = scenario._replace(lifelines=tuple(lifelines))
        inner = self._enter(scenario, (*frame.chain, name), self._roles(ref, scenario, frame))
        self._warn_of_lost_modes(ref, inner)
        if len(ref.args) != len(scenario.parameters) and not lenient:
            count = len(scenario.parameters)
            message = f"{name} takes {count} argument{'s' * (count != 1)}, not {len(ref.args)}"
            raise InputError(ref.span, message)
        values = [arg if isinstance(arg, Formula) else None for arg in ref.args]
        values += [None] * len(scenario.parameters)
        lets = [
            self._let(Let(parameter, sort, value, ref.span), frame, inner)
            for (parameter, sort), value in zip(scenario.parameters, values, strict=False)
        ]
        before, sizes = self.size, self.resolver.least_sizes
        try:
            operand = Operand((*lets, *self._body(scenario.body, inner)), ref.span)
        finally:
            sizes[name] = max(sizes[name], self.size - before)
        yield Fragment("ref", (operand,), ref.span, names=(name,))

    def _warn_of_lost_modes(self, ref: Ref, inner: _Frame) -> None:
        """A lifeline has one mode from top to bottom."""
        outermost = self.catalog.scenarios.unique[inner.chain[0]]
        for line in inner.scenario.lifelines:
            own = self.lifelines[inner.objects[line.name][0]]
            mode = own.mode or outermost.mode
            if own.machine and line.mode not in (None, mode):
                message = f"`{own.name}` is {line.mode} in {ref.scenario}, but is checked as {mode}"
                self.catalog.warn(ref.span, message, "give it the same mode in both scenarios")

    def _warn_unfollowed(self, ref: Ref, found: list[str], frame: _Frame) -> None:
        """Only what it would do to a machine is missed."""
        with_machine = {name for name, (_, scope) in frame.objects.items() if scope}
        if with_machine.intersection(ref.over or with_machine):
            why = ("names no scenario", "leads back here", "names several")[min(len(found), 2)]
            hint = "" if found else did_you_mean(ref.scenario, self.catalog.scenarios.unique)
            self.catalog.warn(ref.span, f"`{ref.scenario}` {why}, so this `ref` is left out", hint)

    def _check_size(self, name: str, ref: Ref, frame: _Frame) -> None:
        if name in frame.chain:
            cycle = " → ".join((*frame.chain[frame.chain.index(name) :], name))
            raise InputError(ref.span, f"a `ref` cycle: {cycle}")
        size = self.size + self.resolver.least_sizes[name]
        if len(frame.chain) > MOST_NESTING or size > MOST_EXPANDED:
            self.size = size
            limits = f"{MOST_NESTING} levels or {MOST_EXPANDED:,} statements"
            self.catalog.report(InputError(ref.span, f"the `ref`s expand to more than {limits}"))
            raise AlreadyReported
        make_room(2 * len(frame.chain) + MOST_NESTING)

    def _roles(self, ref: Ref, scenario: Scenario, frame: _Frame) -> dict[str, str]:
        inner = [lifeline.name for lifeline in scenario.lifelines]
        if frame.scenario.lenient or scenario.lenient:
            over = [frame.objects[name][0] for name in ref.over if name in frame.objects]
            roles = counterparts(scenario.lifelines, self.lifelines.values(), over)
            namesakes = (name for name in inner if name in self.lifelines and name not in roles)
            roles |= {name: f"{name} in {scenario.name}" for name in namesakes}
        else:
            roles = {name: frame.objects[name][0] for name in inner if name in frame.objects}
        for role, player in ref.roles:
            if role not in inner:
                message = f"{scenario.name} has no lifeline or gate `{role}`"
                raise InputError(ref.span, message, did_you_mean(role, inner))
            roles[role] = self._lifeline(player, ref.span, frame)
        return roles
