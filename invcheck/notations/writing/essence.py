"""All that decides verdicts in a plain model, as facts that do not depend on its notation.

An export is read back and compared by them, so that nothing changes in silence.
"""

from collections.abc import Iterator, Mapping

from invcheck.model.document import Model
from invcheck.model.machine import TOP, Machine
from invcheck.model.scenario import (
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Message,
    Scenario,
    Statement,
)
from invcheck.model.source import AnyValue, Span
from invcheck.model.system import System
from invcheck.notations.writing.layout import Layout
from invcheck.notations.writing.naming import one_line
from invcheck.notations.writing.phrasing import (
    Phrasing,
    StateNames,
    among_objects,
    inside_machine,
)

_Facts = Iterator[tuple[str, Span]]


def essence(model: Model) -> dict[tuple[str, str], Span]:
    """Each fact with the name of what it is about, and where it is written."""
    paths = {name: _paths(machine) for name, machine in model.machines.items()}
    parts = [
        *((f"machine {m.name}", _machine(m, paths[name])) for name, m in model.machines.items()),
        *((f"scenario {s.name}", _scenario(s, paths)) for s in model.scenarios.values() if s.body),
        *((f"system {s.name}", _system(s, paths)) for s in model.systems.values()),
    ]
    return {(owner, fact): span for owner, facts in parts for fact, span in facts}


def _paths(machine: Machine) -> StateNames:
    layout = Layout(machine)
    paths = {TOP: ""}
    for vertex in machine.vertices:
        steps = (f"{layout.region_number(v) or ''}{v.name}" for v in machine.lineage(vertex.id))
        paths[vertex.id] = ".".join(reversed(list(steps)))
    return paths


def _machine(machine: Machine, paths: StateNames) -> _Facts:
    words = Phrasing(inside_machine(paths), canonical=True)
    for declaration in words.declarations(machine, machine.variables):
        yield declaration, machine.span
    for vertex in (vertex for vertex in machine.vertices if vertex.name != "[*]"):
        predicates = (f"where {words.formula(predicate)}" for predicate in vertex.predicates)
        for fact in (vertex.kind, *predicates, *words.behaviour(vertex)):
            yield f"{paths[vertex.id]} : {fact}", vertex.span
    for arrow in machine.transitions:
        ends = " -> ".join(paths[end] for end in (arrow.source, *arrow.targets))
        optional = any(trigger.kind == "optional" for trigger in arrow.triggers)
        yield f"{ends} : {'(optional)' * optional}{words.label(arrow)}", arrow.span


def _scenario(scenario: Scenario, paths: Mapping[str, StateNames]) -> _Facts:
    objects = {
        line.name: (f"lifeline{number}", paths.get(line.machine, {}))
        for number, line in enumerate(scenario.lifelines, 1)
    }
    words = Phrasing(among_objects(objects), canonical=True)
    names = {"": ""} | {name: written for name, (written, _) in objects.items()}
    yield scenario.mode, scenario.span
    for line in scenario.lifelines:
        yield words.lifeline(names[line.name], line), line.span
    for number, (fact, span) in enumerate(_statements(scenario.body, words, names), 1):
        yield f"{number}. {fact}", span


def _statements(body: tuple[Statement, ...], words: Phrasing, names: dict[str, str]) -> _Facts:
    for statement in body:
        match statement:
            case Message(sender, receiver, _, span, args, kind):
                known = one_line(statement.sent_as), one_line(statement.received_as)
                named = (a for a in args if any(known) or (isinstance(a, AnyValue) and a.name))
                call = words.call("/".join(filter(None, known)) or "unknown", named)
                ends = f"{names[sender]}{'*' * bool(known[0])} -> {names[receiver]}"
                yield f"{kind} {ends}{'*' * bool(known[1])} : {call}", span
            case Invariant(lifeline, formula, span) | Given(lifeline, formula, span):
                keyword = type(statement).__name__.lower()
                yield f"{keyword} {names[lifeline]}: {words.formula(formula)}", span
            case Let():
                yield words.let(statement), statement.span
            case Lifecycle(kind, lifeline, span):
                yield f"{kind} {names[lifeline]}", span
            case Fragment():
                yield f"{statement.operator} {words.head(statement)}", statement.span
                for operand in statement.operands:
                    yield f"operand {words.guard(operand.guard)}", operand.span
                    yield from _statements(operand.body, words, names)
                yield "end", statement.span


def _system(system: System, paths: Mapping[str, StateNames]) -> _Facts:
    objects = {each.name: (each.name, paths[each.machine]) for each in system.objects}
    words = Phrasing(among_objects(objects), canonical=True)
    yield f"queue {system.queue}, instances {system.instances}", system.span
    for each in system.objects:
        yield f"{each.name}: {words.instance(each.machine, each.settings)}", each.span
    for invariant in system.invariants:
        yield f"invariant {words.formula(invariant)}", invariant.span
