"""What a diagram's machine means where it is not textbook UML."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from invcheck.model.actions import Action, Assign, written_by
from invcheck.model.machine import TOP, Machine, Transition, Trigger, Vertex
from invcheck.model.names import words
from invcheck.model.resolve.states import place_of
from invcheck.model.source import Formula, Prose
from logic.graphs import cycles
from logic.terms import TRUE, ZERO

_CLOCKS = frozenset({"timer", "time", "clock", "elapsed", "ms", "millis", "seconds", "ticks"})
_OPTIONAL = (Trigger("optional"),)


class BareArrows:
    """An arrow with no label is rarely a completion where the machine has another way to go."""

    def __init__(self, machine: Machine):
        self._machine = machine
        self._ways_out = Counter(arrow.source for arrow in machine.transitions if arrow.targets)
        self._composite = {vertex.parent for vertex in machine.vertices}
        self._cyclic = _on_bare_cycles(machine)
        regions = {place_of(vertex) for vertex in machine.vertices if vertex.kind == "state"}
        regions -= {place_of(vertex) for vertex in machine.vertices if vertex.kind == "final"}
        self._endless = {parent for parent, _ in regions}

    def would_be_optional(self, arrow: Transition) -> bool:
        source, target = (self._machine.vertex[end] for end in (arrow.source, arrow.targets[0]))
        if source.kind != "state" or source.id in self._composite:
            return self.would_never_fire(arrow)
        if target.id in self._machine.exit_joins:
            return False
        ends = target.kind == "final" and target.parent == TOP and target.name == "[*]"
        return self._ways_out[source.id] > 1 or source.id in self._cyclic or ends

    def would_never_fire(self, arrow: Transition) -> bool:
        """Whether it leaves a state that cannot complete, as a region there has no final state."""
        if arrow.triggers or arrow.source not in self._endless:
            return False
        if self._machine.dialect.eventless and not isinstance(arrow.guard, Prose):
            return False
        around = list(self._machine.lineage(arrow.targets[0]))[1:]
        return all(vertex.id != arrow.source for vertex in around)


def as_meant(machine: Machine) -> Machine:
    """Rewrite the habits of real diagrams into what they mean."""
    machine = _with_running_clocks(machine)
    left = {arrow.source for arrow in machine.transitions if arrow.targets}
    vertices = [v if v.id in left else _resting(v) for v in machine.vertices]
    machine = replace(machine, vertices=tuple(vertices))
    bare = BareArrows(machine)
    arrows: list[Transition] = []
    for drawn in machine.transitions:
        arrow = _without_idle_guard(drawn)
        source = machine.vertex.get(arrow.source)
        if not source or not arrow.targets:
            arrows.append(arrow)
        elif arrow.triggers and source.kind == "initial":
            waiting = source._replace(id=f"{source.id}#{len(arrows)}", name="[*]", kind="state")
            vertices.append(waiting)
            arrows += _drawn_or_not(arrow, waiting)
        elif arrow.triggers and source.kind not in ("state", "final", "join"):
            named = [each for each in arrow.triggers if each.kind != "after"] or arrow.triggers
            words = Prose(" ".join(trigger.name for trigger in named), arrow.span)
            arrows.append(arrow._replace(triggers=(), guard=arrow.guard or words))
        elif (arrow.bare and bare.would_be_optional(arrow)) or (
            arrow is drawn and (arrow.guard or arrow.actions) and bare.would_never_fire(arrow)
        ):
            arrows.append(arrow._replace(triggers=_OPTIONAL))
        else:
            arrows.append(arrow)
    return replace(machine, vertices=tuple(vertices), transitions=tuple(arrows))


def machine_with(
    machine: Machine, new: Callable[[tuple[Action, ...]], tuple[Action, ...]]
) -> Machine:
    """The machine with each of its lists of actions rewritten."""
    vertices = (
        v._replace(entry=new(v.entry), exit=new(v.exit), do=new(v.do)) for v in machine.vertices
    )
    arrows = (arrow._replace(actions=new(arrow.actions)) for arrow in machine.transitions)
    return replace(machine, vertices=tuple(vertices), transitions=tuple(arrows))


def _with_running_clocks(machine: Machine) -> Machine:
    """An undeclared `timer_ms` that guards read, and that is only set to 0, runs by itself."""
    declared = {variable.name for variable in machine.variables}
    written = {*written_by(a) for a in machine.actions if not _resets_clock(a)}
    guards = (arrow.guard for arrow in machine.transitions if isinstance(arrow.guard, Formula))
    read = {variable.name for guard in guards for variable in guard.term.variables}
    clocks = read & {*written_by(a) for a in machine.actions} - written - declared
    if not clocks:
        return machine

    def kept(actions: tuple[Action, ...]) -> tuple[Action, ...]:
        return tuple(action for action in actions if clocks.isdisjoint(written_by(action)))

    return machine_with(machine, kept)


def _resets_clock(action: Action) -> bool:
    return (
        isinstance(action, Assign)
        and action.value.term is ZERO
        and not _CLOCKS.isdisjoint(words(action.variable))
    )


def _without_idle_guard(arrow: Transition) -> Transition:
    idle = isinstance(arrow.guard, Formula) and arrow.guard.term is TRUE
    return arrow._replace(guard=None) if idle else arrow


def _resting(vertex: Vertex) -> Vertex:
    """A pseudostate that leads nowhere is where the machine stays."""
    leads_on = vertex.kind in ("choice", "junction", "fork", "join")
    return vertex._replace(kind="state") if leads_on else vertex


def _drawn_or_not(arrow: Transition, waiting: Vertex) -> list[Transition]:
    """A labelled start: the machine has had that event already, or waits for it."""
    return [
        arrow._replace(triggers=()),
        Transition(arrow.source, (waiting.id,), arrow.span),
        arrow._replace(source=waiting.id),
    ]


def _on_bare_cycles(machine: Machine) -> set[str]:
    """A cycle may go through a state, from its start to its end."""
    following: dict[str, list[str]] = defaultdict(list)
    for arrow in machine.transitions:
        if arrow.bare or (arrow.targets and machine.vertex[arrow.source].kind != "state"):
            following[arrow.source] += arrow.targets
    inner = [vertex for vertex in machine.vertices if vertex.parent != TOP]
    for end in (vertex for vertex in inner if vertex.kind == "final"):
        following[end.id] += following[end.parent]
    for start in (vertex for vertex in inner if vertex.kind == "initial"):
        following[start.parent].append(start.id)
    return {*component for component in cycles(following)}
