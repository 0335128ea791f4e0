"""Finding a machine's vertices by the names that users write."""

from collections import defaultdict
from collections.abc import Iterable

from invcheck.model.machine import TOP, Vertex, activity
from invcheck.model.names import loose
from logic.errors import FormulaError, UnknownName, did_you_mean
from logic.sorts import Sort
from logic.terms import Term
from logic.typecheck import Scope


def place_of(vertex: Vertex) -> tuple[str, str]:
    """The region in which it lies."""
    return vertex.parent, vertex.region


class VertexIndex:
    def __init__(self, vertices: Iterable[Vertex], *, lenient: bool = False):
        self.by_id = {vertex.id: vertex for vertex in vertices}
        self._lenient = lenient
        self._by_name: dict[str, list[Vertex]] = defaultdict(list)
        for vertex in self.by_id.values():
            for name in {loose(name) for name in (vertex.name, *vertex.aliases)}:
                self._by_name[name].append(vertex)

    def find(self, name: str, home: str = TOP) -> Vertex | None:
        """The vertex that `Inner` or `Outer.Inner` means, looking around `home` first."""
        scope = home
        while scope:
            if found := self.by_id.get(f"{scope}.{name}"):
                return found
            scope = scope.rpartition(".")[0]
        if found := self.by_id.get(name):
            return found
        matches = self._named(name)
        while len(matches) > 1 and home:
            if inside := [vertex for vertex in matches if vertex.id.startswith(f"{home}.")]:
                matches = inside
                break
            home = home.rpartition(".")[0]
        if len(matches) > 1:
            choices = " or ".join(f"`{self.path(vertex)}`" for vertex in matches[:3])
            raise FormulaError(f"`{name}` is not unique", name=name, hint=f"write {choices}")
        return matches[0] if matches else None

    def require(self, name: str, home: str = TOP) -> Vertex:
        if found := self.find(name, home):
            return found
        hint = did_you_mean(name, self.names())
        raise UnknownName(f"unknown state `{name}`", name=name, hint=hint)

    def names(self) -> list[str]:
        return [vertex.name for vertex in self.by_id.values() if vertex.name != "[*]"]

    def path(self, vertex: Vertex) -> str:
        return ".".join([*self._around(vertex), vertex.name])

    def _named(self, name: str) -> list[Vertex]:
        for *outer, last in ([name], name.split(".")):
            similar = [v for v in self._by_name.get(loose(last), ()) if self._lies_in(v, outer)]
            exact = [vertex for vertex in similar if last in (vertex.name, *vertex.aliases)]
            if exact or (similar and self._lenient):
                return exact or similar
        return []

    def _lies_in(self, vertex: Vertex, outer: list[str]) -> bool:
        around = iter(self._around(vertex) if outer else ())
        return all(name in around for name in outer)

    def _around(self, vertex: Vertex) -> list[str]:
        names = [vertex.region]
        while vertex.parent != TOP:
            vertex = self.by_id[vertex.parent]
            names += [vertex.name, vertex.region]
        return [name for name in reversed(names) if name]


class MachineScope(Scope):
    """A machine's variables and states, seen from the body at `home`."""

    def __init__(self, names: dict[str, Term], states: VertexIndex, outer: Scope, home: str = TOP):
        super().__init__(names, outer)
        self.states = states
        self.home = home

    def own(self, name: str) -> Term | None:
        """The variable or state of that name."""
        name = name.removeprefix("self.")
        if found := self.names.get(name):
            return found
        vertex = self.states.find(name, self.home)
        return activity(vertex.id) if vertex and vertex.kind in ("state", "final") else None

    def find(self, name: str, wanted: Sort | None = None) -> Term | None:
        if wanted and name in wanted.members:
            return super().find(name, wanted)
        return self.own(name) or super().find(name, wanted)

    def known(self) -> Iterable[str]:
        return [*super().known(), *self.states.names()]
