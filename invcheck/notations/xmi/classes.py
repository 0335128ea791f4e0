"""What the structural part of a model gives to machines: names, variables and types."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from invcheck.model.document import Enum
from invcheck.model.machine import Variable
from invcheck.model.source import Formula, Parameter
from invcheck.notations.code import assigned, mentioned
from invcheck.notations.xmi.export import Export, Item, nearest_name, unique
from invcheck.notations.xmi.rules import Rules
from invcheck.notations.xmi.values import body_of, code_of, formula, text_of
from logic.errors import FormulaError
from logic.graphs import reachable
from logic.sorts import BOOL, INT, REAL, STRING, UNTYPED, Sort
from logic.terms import Const
from logic.typecheck import Scope, typecheck

_CLASSES = ("Class", "Component", "Actor", "Interface", "Node", "Device", "AssociationClass")
_BEHAVIORS = ("OpaqueBehavior", "FunctionBehavior", "Activity")
_NODES = ("node", "ownedNode", "structuredNode", "executableNode")
_PRIMITIVES = {
    BOOL: re.compile(r"bool(ean)?"),
    INT: re.compile(r"(unsigned ?|u)?(int(eger|\d+(_t)?)?|long|short|byte)|(unlimited)?natural"),
    REAL: re.compile(r"real|float|double|decimal|number"),
    STRING: re.compile(r"str(ing)?"),
}
_TYPE_ADDRESS = re.compile(r"(?:.*#|EA[^_]*_+)?E?(.*?)(?:_id)?", re.DOTALL)


BEHAVIOR_ROLES = ("entry", "exit", "doActivity", "effect")


class Classes:
    def __init__(self, export: Export):
        self._export = export
        self._names: dict[Export, dict[Item, str]] = {}
        self.rules = Rules()
        self.enums: dict[str, Enum] = {}

    def machine_name(self, machine: Item) -> str:
        """A class's one machine goes by the name of the class. Names are unique in a file."""
        if machine.export not in self._names:
            self._names[machine.export] = _machine_names(machine.export)
        return self._names[machine.export].get(machine) or nearest_name(machine)

    def variables(self, machine: Item) -> list[Variable]:
        """The attributes of the machine, of its class, and of the classes above that."""
        owner = context_of(machine)
        found: dict[str, Variable] = {}
        for classifier in (machine, *(with_generals(owner) if owner else ())):
            for attribute in classifier.owned_as("ownedAttribute"):
                sort = self._sort(attribute)
                if sort != UNTYPED and attribute.name.isidentifier():
                    # A derived attribute follows others, though nothing may assign it.
                    stored = attribute.get("isDerived") != "true"
                    initial = _default(attribute, sort) if stored else None
                    constant = stored and attribute.get("isReadOnly") == "true"
                    variable = Variable(attribute.name, sort, attribute.span, initial, constant)
                    found.setdefault(attribute.name, variable)
        return list(found.values())

    def parameters(self, message: Item) -> tuple[Parameter, ...]:
        """What a signal carries, or what an operation or interaction is given."""
        typed = [
            each
            for owner in reversed(with_generals(message))
            for each in owner.owned_as(
                "ownedAttribute" if owner.kind == "Signal" else "ownedParameter"
            )
            if each.get("direction") not in ("out", "return") and each.get("kind") != "return"
        ]
        return tuple(Parameter(each.name, self._sort(each)) for each in typed)

    def signals_under(self, signal: Item) -> list[Item]:
        """The signal and its specializations, all of which its trigger takes."""
        return reachable([signal], lambda each: self._specific.get(each, ()))

    @cached_property
    def _specific(self) -> dict[Item, list[Item]]:
        specific = defaultdict(list)
        for signal in self._export.all("Signal"):
            for general in _generals(signal):
                specific[general].append(signal)
        return specific

    def assigned_behind(self, names: list[str]) -> list[str]:
        """What the operations and behaviors of these names write, directly or through others."""
        called = reachable(
            (name for name in names if name in self._methods),
            lambda name: (
                n for m in self._methods[name] for n in _names_in(m) if n in self._methods
            ),
        )
        return [*writes(m) for name in called for m in self._methods[name]]

    @cached_property
    def _methods(self) -> dict[str, list[Item]]:
        methods = defaultdict(list)
        for operation in self._export.all("Operation"):
            for method in operation.all("method", needed=False):
                methods[operation.name].append(method)
        for behavior in (each for kind in _BEHAVIORS for each in self._export.all(kind)):
            if behavior.element.tag not in BEHAVIOR_ROLES:
                for named in (behavior, *behavior.all("specification", needed=False)):
                    methods[named.name].append(behavior)
        return methods

    def _sort(self, typed: Item) -> Sort:
        if text_of(typed.one("upperValue")) not in ("", "1"):
            return UNTYPED
        kind = typed.one("type", needed=False)
        if kind and kind.kind == "Enumeration" and not kind.is_reference:
            return self._enum(kind)
        names = [each.name for each in with_generals(kind)] if kind else []
        names += [_TYPE_ADDRESS.sub(r"\1", address, count=1) for address in typed.addresses("type")]
        fitting = (s for n in names for s, form in _PRIMITIVES.items() if form.fullmatch(n.lower()))
        return next(fitting, UNTYPED)

    def _enum(self, enumeration: Item) -> Sort:
        members = tuple(dict.fromkeys(each.name for each in enumeration.owned_as("ownedLiteral")))
        if not members or not all(members) or not enumeration.name:
            return UNTYPED
        self.enums.setdefault(enumeration.name, Enum(enumeration.name, members, enumeration.span))
        return Sort("enum", name=enumeration.name, members=members)


def context_of(behavior: Item) -> Item | None:
    """The class that the behavior belongs to."""
    return next((owner for owner in behavior.owners() if owner.kind in _CLASSES), None)


def type_of(part: Item) -> Item | None:
    """The class of a property. Enterprise Architect puts an object between the two."""
    kind = part.one("type", needed=False)
    if kind and kind.kind == "InstanceSpecification":
        return kind.one("classifier", needed=False)
    return kind


def machine_of(classifier: Item) -> Item | None:
    if classifier.kind == "StateMachine":
        return classifier
    return next(filter(None, map(_own_machine, with_generals(classifier))), None)


def with_generals(classifier: Item) -> list[Item]:
    return reachable([classifier], _generals)


def actions_in(behavior: Item) -> list[Item]:
    """The nodes of an activity, or the behaviors of a machine that serves as one."""
    if not len(behavior.element):
        return []
    nodes = behavior.element.iterdescendants(*_NODES, *BEHAVIOR_ROLES)
    return [Item(node, behavior.export) for node in nodes]


def writes(behavior: Item) -> list[str]:
    """The names that the behavior itself assigns to."""
    nodes = actions_in(behavior)
    writers = (node for node in nodes if not node.kind.startswith("Read"))
    return [
        *(name for each in (behavior, *nodes) for name in assigned(code_of(each))),
        *(each.name for node in writers for each in node.all("structuralFeature", needed=False)),
    ]


def callees(activity: Item) -> list[str]:
    return [
        each.name
        for node in actions_in(activity)
        for role in ("operation", "behavior")
        for each in node.all(role, needed=False)
    ]


def _machine_names(export: Export) -> dict[Item, str]:
    machines = export.all("StateMachine")
    owners = dict.fromkeys(filter(None, map(context_of, machines)))
    by_class = {_own_machine(owner): owner.name for owner in owners}
    taken: dict[str, int] = {}
    return {each: unique(by_class.get(each) or nearest_name(each), taken) for each in machines}


def _names_in(method: Item) -> list[str]:
    texts = (body_of(method), *map(code_of, actions_in(method)))
    return [*mentioned("\n".join(texts)), *callees(method)]


def _generals(classifier: Item) -> Iterator[Item]:
    for generalization in classifier.owned_as("generalization"):
        yield from generalization.all("general", needed=False)


def _own_machine(classifier: Item) -> Item | None:
    machines = classifier.all("classifierBehavior", needed=False)
    machines = [each for each in machines if each.kind == "StateMachine"]
    machines = machines or classifier.owned("StateMachine")
    return machines[0] if len(machines) == 1 else None


def _default(attribute: Item, sort: Sort) -> Formula | None:
    value = attribute.one("defaultValue")
    text, span = text_of(value) or attribute.get("default"), attribute.span
    if sort == STRING and value and value.kind == "LiteralString" and text[:1] not in ('"', "'"):
        return Formula(Const(text), f'"{text}"', span)
    if (member := text.rpartition("::")[2].rpartition(".")[2]) in sort.members:
        return Formula(Const(member, sort), member, span)
    if written := formula(text, span):
        try:
            typecheck(written.term, Scope({}), sort)
        except FormulaError:
            written = None
    if text and not written:
        attribute.warn(
            f"the default of `{attribute.name}` is no constant {sort}, so it is left open"
        )
    return written
