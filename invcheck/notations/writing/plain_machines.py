"""A resolved machine in the few forms that writers know, or a refusal that names what is left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from invcheck.model.actions import Action, Branch, Forget, New, Raise
from invcheck.model.machine import TOP, Machine, Transition, Trigger, Variable, Vertex
from invcheck.model.source import InputError
from invcheck.notations.writing.layout import Layout
from invcheck.notations.writing.naming import Unique, one_line
from logic.sorts import REFERENCE


def plain_machine(machine: Machine, *, drawn: bool) -> Machine:
    """`drawn` is for PlantUML and Mermaid, which can leave unsaid what `.inv` must spell out."""
    for error in _inexpressible(machine, drawn):
        raise error
    machine = replace(
        machine,
        name=one_line(machine.name),
        vertices=tuple(_named_apart(machine)),
        variables=tuple(_variables(machine)),
    )
    machine = _optional_steps_named(machine, drawn)
    return machine if drawn else _with_starts(machine)


def _inexpressible(machine: Machine, drawn: bool) -> Iterator[InputError]:
    for rule in _rules_of_dialect(machine):
        yield InputError(machine.span, f"{machine.name} depends on its notation's rule that {rule}")
    for arrow in machine.transitions:
        if arrow.local:
            yield InputError(arrow.span, "there is no way to write a local transition")
        if len(arrow.targets) > 1:
            yield InputError(arrow.span, "there is no way to write a transition with two targets")
    for action in machine.actions:
        if isinstance(action, Branch):
            yield InputError(action.span, "there is no way to write a conditional among actions")
        if isinstance(action, Raise) and action.queued:
            yield InputError(action.span, "there is no way to write a raised event that is queued")
        if isinstance(action, Forget) and action.variables and not drawn:
            message = f"the value given to `{action.variables[0]}` is no formula"
            yield InputError(action.span, message, "`.inv` needs one")


def _rules_of_dialect(machine: Machine) -> Iterator[str]:
    """Those that make a difference to this machine."""
    dialect = machine.dialect
    orthogonal = any(len(regions) > 1 for regions in Layout(machine).regions.values())
    from_states = [t for t in machine.transitions if _leaves_a_state(t, machine)]
    rivals = Counter((t.source, trigger.name) for t in from_states for trigger in t.triggers)
    if dialect.document_order and (orthogonal or any(n > 1 for n in rivals.values())):
        yield "transitions are taken in the order in which they are written"
    if dialect.eventless and any(not arrow.triggers for arrow in from_states):
        yield "a transition with no trigger is tried after every step"
    if dialect.leaves_parallel and orthogonal:
        yield "a transition inside an orthogonal state may leave it"
    events = (*machine.triggers, *(a.name for a in machine.actions if isinstance(a, Raise)))
    if dialect.event_prefixes and any("." in name or "*" in name for name in events):
        yield "a trigger takes every event whose name it begins"
    if dialect.done_events and any(name.partition(".")[0] == "done" for name in machine.triggers):
        yield "a state that completes raises an event"


def _leaves_a_state(arrow: Transition, machine: Machine) -> bool:
    return arrow.source == TOP or machine.vertex[arrow.source].kind == "state"


def _named_apart(machine: Machine) -> Iterator[Vertex]:
    """Every vertex but a `[*]` gets a name that no other in its region has."""
    unique: dict[tuple[str, str], Unique] = defaultdict(Unique)
    for vertex in machine.vertices:
        name = one_line(vertex.name)
        if vertex.kind == "initial" or (vertex.kind == "final" and name in ("", "[*]")):
            name = "[*]"
        else:
            if not name or (vertex.kind != "state" and name.startswith("[")):
                name = vertex.kind.title().replace(" ", "")
            name = unique[vertex.parent, vertex.region]("Unstarted" if name == "[*]" else name)
        actions = {part: _visible(getattr(vertex, part)) for part in ("entry", "exit", "do")}
        yield vertex._replace(name=name, submachine="", **actions)  # type: ignore[arg-type]


def _visible(actions: Iterable[Action]) -> tuple[Action, ...]:
    return tuple(a for a in actions if not isinstance(a, Forget) or a.variables)


def _variables(machine: Machine) -> Iterator[Variable]:
    """Without the flags of prose guards, which the guards bring back."""
    made = {
        action.variable: action.machine for action in machine.actions if isinstance(action, New)
    }
    for variable in machine.variables:
        if variable.sort == REFERENCE and variable.name in made:
            yield variable._replace(sort=REFERENCE._replace(name=made[variable.name]))
        elif not variable.name.startswith("["):
            yield variable


def _optional_steps_named(machine: Machine, drawn: bool) -> Machine:
    """A step with no known cause is an `internal` trigger that nothing else uses."""
    taken = {*machine.triggers, *machine.outputs}
    fresh = (name for number in count(1) if (name := f"unseen{number}") not in taken)
    internal = list(machine.internal)

    def named(trigger: Trigger, arrow: Transition) -> Trigger:
        if trigger.kind != "optional" or (drawn and arrow.bare):
            return trigger
        internal.append(next(fresh))
        return Trigger("event", internal[-1])

    arrows = [
        arrow._replace(
            triggers=tuple([named(trigger, arrow) for trigger in arrow.triggers]),
            actions=_visible(arrow.actions),
        )
        for arrow in machine.transitions
    ]
    return replace(machine, transitions=tuple(arrows), internal=tuple(internal))


def _with_starts(machine: Machine) -> Machine:
    """A drawn region with no `[*]` may start anywhere: give it an arrow to each of its states."""
    vertices, arrows = list(machine.vertices), list(machine.transitions)
    for parent, regions in Layout(machine).regions.items() if machine.lenient else ():
        for region, members in regions.items():
            states = [vertex for vertex in members if vertex.kind == "state"]
            if states and all(vertex.kind != "initial" for vertex in members):
                span = states[0].span
                start = Vertex(f"{parent}.{region}.[*]", "[*]", "initial", span, parent, region)
                vertices.append(start)
                arrows += [Transition(start.id, (state.id,), span) for state in states]
    return replace(machine, vertices=tuple(vertices), transitions=tuple(arrows))
