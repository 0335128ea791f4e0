"""Building a machine from the states, arrows and notes that a diagram draws."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from invcheck.model.actions import Action
from invcheck.model.document import Document
from invcheck.model.limits import MOST_NESTING
from invcheck.model.machine import TOP, Machine, Transition, Vertex, VertexKind
from invcheck.model.names import loose
from invcheck.model.source import InputError, Prose, Span
from invcheck.notations import declarations
from invcheck.notations.diagram.descriptions import Behaviour
from invcheck.notations.diagram.effects import ASSIGNMENT, possible_assignment
from invcheck.notations.diagram.markup import LINE_BREAK, bare_name, one_line, plain
from invcheck.notations.diagram.sheet import MACHINE_ANNOTATIONS, Origin, Sheet
from invcheck.notations.diagram.shorthands import with_answers_as_prose, without_wildcards
from invcheck.notations.diagram.transitions import habits_of, read_transitions
from invcheck.notations.scanning import Text
from logic.errors import did_you_mean
lazy from invcheck.notations.inv.blocks import Line
lazy from invcheck.notations.inv.machines import read_machine

STEREOTYPES: dict[str, VertexKind] = {
    "start": "initial",
    "end": "final",
    "choice": "choice",
    "junction": "junction",
    "fork": "fork",
    "join": "join",
    "history": "history",
    "history*": "deep history",
    "terminate": "terminate",
    **dict.fromkeys(("entrypoint", "inputpin", "expansioninput"), "entrypoint"),
    **dict.fromkeys(("exitpoint", "outputpin", "expansionoutput"), "exitpoint"),
}


class Place(NamedTuple):
    """A region: the state that has it, and how many regions come before it there."""

    state: str = TOP
    region: int = 0


@dataclass
class Node:
    """A vertex in the making. Its `id` is the name by which the diagram's lines call it."""

    id: str
    name: str
    span: Span
    place: Place
    kind: VertexKind = "state"
    settled: bool = False
    """Whether a line has said where it lies, and not merely mentioned it."""
    aliases: list[str] = field(default_factory=list)
    submachine: str = ""
    behaviour: Behaviour = field(default_factory=Behaviour)


class _Arrow(NamedTuple):
    source: Node
    target: Node
    label: Text
    span: Span
    noted: tuple[Action, ...] = ()


class MachineSheet(Sheet):
    keywords = MACHINE_ANNOTATIONS

    def __init__(self, document: Document, origin: Origin):
        super().__init__(document, origin)
        self.nodes: dict[str, Node] = {}
        self._arrows: list[_Arrow] = []
        self._open: list[tuple[Place, Span]] = [(Place(), self.span)]
        self._annotations: list[Text] = []

    @property
    def place(self) -> Place:
        return self._open[-1][0]

    def node(self, code: str, span: Span) -> Node:
        """The state of that name. A new one lies where it is first mentioned."""
        if code not in self.nodes:
            self.nodes[code] = Node(code, code, span, self.place)
        return self.nodes[code]

    def move_here(self, node: Node, *, settle: bool = False) -> None:
        """Put a state inside the one being drawn, unless it has its place or is around that."""
        if node.settled or self.place.state == TOP:
            return
        if node.place == self.place or node.id not in self._around(self.place.state):
            node.place, node.settled = self.place, settle

    def pseudostate(self, kind: VertexKind, span: Span, owner: Node | None = None) -> Node:
        """The `[*]` or `[H]` of this region, or the history of another state."""
        place = Place(owner.id) if owner else self.place
        path = [place.state, str(place.region or ""), f"[{kind}]"]
        code = ".".join(filter(None, path))
        name = {"history": "[H]", "deep history": "[H*]"}.get(kind, "[*]")
        return self.nodes.setdefault(code, Node(code, name, span, place, kind, settled=True))

    def show_as(self, node: Node, shown: Text) -> None:
        """Give a state the name in its box. Further lines there may be behaviour."""
        first, *more = plain(shown).cut(LINE_BREAK) or [shown]
        words = [line for line in more if not node.behaviour.read(line, self)]
        if loose(first.text) == loose(node.id):
            words = []
        node.name = one_line(" ".join(line.text for line in (first, *words))) or node.id
        node.aliases += [one_line(first.text), bare_name(node.name)]

    def describe(self, node: Node, text: Text, *, in_note: bool = False) -> bool:
        return node.behaviour.read(plain(text), self, in_note=in_note)

    def arrow(self, source: Node, target: Node, label: Text, span: Span) -> None:
        if source.name == "[*]":
            self.move_here(target, settle=True)
        self._arrows.append(_Arrow(source, target, plain(label), span))

    def note_on_arrow(self, text: Text) -> None:
        if self._arrows:
            noted = possible_assignment(plain(text), in_words=False)
            self._arrows[-1] = self._arrows[-1]._replace(noted=noted)

    def open(self, node: Node | None, span: Span) -> None:
        """Start the body of a state, or of a frame that is only drawn around states."""
        self._open.append((Place(node.id) if node else self.place, span))

    def close(self, span: Span) -> None:
        if len(self._open) == 1:
            raise InputError(span, "this closes no state")
        self._open.pop()

    def next_region(self) -> None:
        place, span = self._open[-1]
        self._open[-1] = Place(place.state, place.region + 1), span

    def annotate(self, keyword: str, statement: Text, rest: Text) -> None:
        if keyword == "machine":
            self.declared_name = declarations.read_name(rest)
        else:
            self._annotations.append(rest if keyword == "transition" else statement)

    def finish(self) -> None:
        if len(self._open) > 1:
            self.left_open(self._open[-1][1], "}")
        self._warn_of_shared_starts()
        name, *aliases = self.names
        machine = self._annotated(Machine(name, self.span))
        written = len(self._arrows) + machine.counts[1]
        machine = replace(
            machine,
            vertices=self._vertices(),
            transitions=(*self._transitions(), *machine.transitions),
            aliases=tuple(aliases),
            lenient=True,
        )
        try:
            machine = without_wildcards(machine)
            machine = replace(machine, written=(len(machine.states), written))
        except InputError as error:
            self.errors.append(error)
        if self.is_sound() and self.nodes:
            self.document.machines.append(machine)

    def _warn_of_shared_starts(self) -> None:
        """A name is one state in the whole diagram, though two states may each mean their own."""
        starts = [arrow for arrow in self._arrows if arrow.source.name == "[*]"]
        at_home = {arrow.target.id for arrow in starts if arrow.source.place == arrow.target.place}
        for source, target, _, span, _ in starts:
            owner, home = source.place.state, target.place.state
            shared = target.id in at_home and TOP not in (owner, home)
            if shared and owner not in self._around(home):
                message = f"this is the `{target.name}` in `{home}`, so it leads out of `{owner}`"
                self.warn(span, message, "give each state a name of its own")

    def _around(self, code: str) -> list[str]:
        codes: list[str] = []
        while code != TOP and len(codes) <= MOST_NESTING:
            codes.append(code)
            code = self.nodes[code].place.state
        return codes

    def _annotated(self, machine: Machine) -> Machine:
        if not self._annotations:
            return machine
        # Each `@state` is read alone, since several may speak of one state.
        bodies: list[list[Line]] = [[]]
        for line in map(Line, self._annotations):
            if line.keyword()[0] == "state":
                bodies.append([line])
            else:
                bodies[0].append(line)
        added = [read_machine(machine.name, self.span, body, self.errors) for body in bodies]
        named = {loose(name): node for node in self.nodes.values() for name in (node.name, node.id)}

        def add_to_node(vertex: Vertex) -> None:
            if vertex.name == "[*]":
                self.pseudostate(vertex.kind, vertex.span)
                return
            node = self.nodes.get(vertex.name) or named.get(loose(vertex.name.rpartition(".")[2]))
            if not node:
                hint = did_you_mean(vertex.name, self.nodes)
                raise InputError(vertex.span, f"the diagram has no state `{vertex.name}`", hint)
            node.kind = node.kind if vertex.kind == "state" else vertex.kind
            node.submachine = vertex.submachine or node.submachine
            node.behaviour.predicates += vertex.predicates

        self.read_each([*each.vertices for each in added], add_to_node)
        return added[0]

    def _vertices(self) -> tuple[Vertex, ...]:
        """Each state comes before those inside it."""
        children: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes.values():
            children[node.place.state].append(node)
        divided = {node.place.state for node in self.nodes.values() if node.place.region}
        vertices = []
        pending = [(node, 1) for node in reversed(children[TOP])]
        while pending:
            node, depth = pending.pop()
            if depth > MOST_NESTING:
                message = f"states are nested more than {MOST_NESTING} deep"
                self.errors.append(InputError(node.span, message))
                break
            pending += [(child, depth + 1) for child in reversed(children[node.id])]
            vertices.append(_vertex(node, bool(children[node.id]), node.place.state in divided))
        return tuple(vertices)

    def _transitions(self) -> list[Transition]:
        habits = habits_of([arrow.label for arrow in self._arrows])
        remarked: list[tuple[Transition, str]] = []

        def read_arrow(arrow: _Arrow) -> None:
            source, target, text, span, noted = arrow
            drawn = Transition(source.id, (target.id,), span, actions=noted, bare=not text)
            for label, remark in read_transitions(text, habits) if text else ():
                label = label._replace(actions=(*label.actions, *noted))
                remarked.append((drawn._replace(**label._asdict()), remark))
                if any(ASSIGNMENT.search(trigger.name) for trigger in label.triggers):
                    self.warn(text.span, "this assignment is left out", "put a `/` before it")
            if not text:
                remarked.append((drawn, ""))

        self.read_each(self._arrows, read_arrow)
        reactions = [
            Transition(node.id, (), span, *label)
            for node in self.nodes.values()
            for label, span in node.behaviour.reactions
        ]
        return [*with_answers_as_prose(_told_apart(remarked)), *reactions]


def _vertex(node: Node, composite: bool, in_region: bool) -> Vertex:
    behaviour = node.behaviour
    on_border = node.kind in ("entrypoint", "exitpoint")
    return Vertex(
        node.id,
        node.name,
        "state" if composite else node.kind,
        node.span,
        node.place.state,
        f"region{node.place.region + 1}" if in_region and not on_border else "",
        tuple(behaviour.predicates),
        behaviour.actions.get("entry", ()),
        behaviour.actions.get("exit", ()),
        behaviour.actions.get("do", ()),
        tuple(behaviour.defers),
        node.submachine,
        _aliases(node),
    )


def _aliases(node: Node) -> tuple[str, ...]:
    names = () if node.name.startswith("[") else dict.fromkeys((node.id, *node.aliases))
    return tuple([name for name in names if name and name != node.name])


def _told_apart(remarked: list[tuple[Transition, str]]) -> list[Transition]:
    """Where arrows share a state and a trigger, what else their labels say is their guard."""
    uses = Counter((arrow.source, event.name) for arrow, _ in remarked for event in arrow.triggers)
    return [
        arrow._replace(guard=Prose(remark, arrow.span))
        if remark
        and not arrow.guard
        and any(uses[arrow.source, e.name] > 1 for e in arrow.triggers)
        else arrow
        for arrow, remark in remarked
    ]
