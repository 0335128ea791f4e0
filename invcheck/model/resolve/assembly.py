"""Putting a machine together: extensions merged, submachines copied in, arrows joined to ids."""

from dataclasses import replace

from invcheck.model.limits import MOST_EXPANDED, MOST_NESTING
from invcheck.model.machine import TOP, Machine, Transition, Variable, Vertex
from invcheck.model.resolve.catalog import Catalog
from invcheck.model.resolve.formulas import located
from invcheck.model.resolve.states import VertexIndex
from invcheck.model.source import InputError
from logic.limits import make_room
lazy from invcheck.model.resolve.bars import with_bars_as_used
lazy from invcheck.model.resolve.forks import with_fork_regions, with_waits_at_joins


def extended(machine: Machine, extension: Machine) -> Machine:
    index = VertexIndex(machine.vertices, lenient=machine.lenient)
    vertices = dict(index.by_id)
    ids = {TOP: TOP}
    for addition in extension.vertices:
        if addition.name == "[*]":
            added = addition._replace(parent=ids[addition.parent])
            ids[addition.id] = vertices.setdefault(addition.id, added).id
            continue
        with located(addition.span):
            own = vertices[index.require(addition.name, ids[addition.parent]).id]
        ids[addition.id] = own.id
        vertices[own.id] = own._replace(
            predicates=(*own.predicates, *addition.predicates),
            entry=(*own.entry, *addition.entry),
            exit=(*own.exit, *addition.exit),
            do=(*own.do, *addition.do),
            defers=(*own.defers, *addition.defers),
            submachine=addition.submachine or own.submachine,
        )
    arrows = [t._replace(source=ids.get(t.source, t.source)) for t in extension.transitions]
    return replace(
        machine,
        vertices=tuple(vertices.values()),
        transitions=(*machine.transitions, *arrows),
        variables=_merged(machine.variables, extension.variables, overriding=machine.lenient),
        events=(*machine.events, *extension.events),
        internal=(*machine.internal, *extension.internal),
        predicates=(*machine.predicates, *extension.predicates),
        written=machine.counts,
    )


def _merged(
    own: tuple[Variable, ...], more: tuple[Variable, ...], *, overriding: bool
) -> tuple[Variable, ...]:
    replaced = {variable.name for variable in more if overriding}
    return (*(variable for variable in own if variable.name not in replaced), *more)


class Assembler:
    def __init__(self, catalog: Catalog):
        self._catalog = catalog
        self._done: dict[str, Machine] = {}

    def assembled(self, name: str, users: tuple[str, ...] = ()) -> Machine:
        if name not in self._done:
            machine = self._catalog.machines.unique[name]
            machine = replace(machine, written=machine.counts)
            if machine.lenient and any(v.kind in ("fork", "join") for v in machine.vertices):
                machine = with_fork_regions(with_bars_as_used(machine), self._catalog.warn)
                machine = with_waits_at_joins(machine)
            own = len(machine.transitions)
            for state in machine.vertices:
                if state.submachine:
                    machine = self._with_submachine(machine, state, (*users, name))
            self._done[name] = _joined(machine, own)
        return self._done[name]

    def _with_submachine(self, machine: Machine, state: Vertex, users: tuple[str, ...]) -> Machine:
        name = self._catalog.machines.find(state.submachine, state.span)
        if name in users:
            cycle = " → ".join((*users[users.index(name) :], name))
            raise InputError(state.span, f"a submachine cycle: {cycle}")
        if len(users) > MOST_NESTING:
            raise InputError(state.span, f"submachines are nested more than {MOST_NESTING} deep")
        make_room(len(users))
        inner = self.assembled(name, users)
        if len(machine.vertices) + len(inner.vertices) > MOST_EXPANDED:
            raise InputError(
                state.span, f"with its submachines it has over {MOST_EXPANDED:,} states"
            )
        return _holding(machine, state._replace(submachine=name), inner)


def _holding(machine: Machine, state: Vertex, inner: Machine) -> Machine:
    """Copy a machine into a state. A variable that both declare is one variable."""

    def inside(vertex_id: str) -> str:
        return f"{state.id}.{vertex_id}" if vertex_id else state.id

    declared = {variable.name: variable for variable in machine.variables}
    for variable in inner.variables:
        if clash := _clash(declared.setdefault(variable.name, variable), variable):
            message = (
                f"`{variable.name}` has one {clash} in {machine.name} and another in {inner.name}"
            )
            hint = "a machine shares with its submachines each variable of the same name"
            raise InputError(state.span, message, hint)
    state = state._replace(predicates=(*state.predicates, *inner.predicates))
    copies = [v._replace(id=inside(v.id), parent=inside(v.parent)) for v in inner.vertices]
    arrows = [
        t._replace(
            source=inside(t.source), targets=tuple(map(inside, t.targets)), home=inside(t.home)
        )
        for t in inner.transitions
    ]
    return replace(
        machine,
        vertices=(*(state if v.id == state.id else v for v in machine.vertices), *copies),
        transitions=(*machine.transitions, *arrows),
        variables=(*machine.variables, *list(declared.values())[len(_names(machine)) :]),
        events=(*(e for e in inner.events if e.name not in machine.parameters), *machine.events),
        internal=(*machine.internal, *inner.internal),
    )


def _clash(own: Variable, inner: Variable) -> str:
    if own.sort != inner.sort:
        return "type"
    starts = own.initial and inner.initial and (own.initial.term, inner.initial.term)
    return "start value" if starts and starts[0] is not starts[1] else ""


def _names(machine: Machine) -> set[str]:
    return {variable.name for variable in machine.variables}


def _joined(machine: Machine, own: int) -> Machine:
    """The transitions after its `own` are copies from submachines, and are joined already."""
    index = VertexIndex(machine.vertices, lenient=machine.lenient)

    def id_of(end: str, home: str) -> str:
        unnamed = end in index.by_id and index.by_id[end].name == "[*]"
        return end if unnamed else index.require(end, home).id

    def join(arrow: Transition) -> Transition:
        if not arrow.targets:
            return arrow
        if not arrow.home and all(end in index.by_id for end in (arrow.source, *arrow.targets)):
            return arrow
        with located(arrow.span):
            ends = [id_of(end, arrow.home) for end in (arrow.source, *arrow.targets)]
        return arrow._replace(source=ends[0], targets=tuple(ends[1:]))

    arrows = machine.transitions
    return replace(machine, transitions=(*map(join, arrows[:own]), *arrows[own:]))
