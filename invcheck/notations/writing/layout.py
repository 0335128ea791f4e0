"""A machine's vertices as a tree, with each transition in the body where it is written."""

from collections import defaultdict

from invcheck.model.machine import TOP, Machine, Transition, Vertex

Place = tuple[str, str]
"""A state's id and the name of one of its regions."""

ON_THE_BORDER = ("entrypoint", "exitpoint")


class Layout:
    def __init__(self, machine: Machine):
        self.machine = machine
        self.regions: dict[str, dict[str, list[Vertex]]] = defaultdict(dict)
        self.points: dict[str, list[Vertex]] = defaultdict(list)
        self.internal: dict[str, list[Transition]] = defaultdict(list)
        self.arrows: dict[Place, list[Transition]] = defaultdict(list)
        for vertex in machine.vertices:
            if vertex.kind in ON_THE_BORDER:
                self.points[vertex.parent].append(vertex)
            else:
                self.regions[vertex.parent].setdefault(vertex.region, []).append(vertex)
        for arrow in machine.transitions:
            if arrow.targets:
                self.arrows[self._place_of(arrow)].append(arrow)
            else:
                self.internal[arrow.source].append(arrow)

    def region_number(self, vertex: Vertex) -> int:
        """From 1 among orthogonal regions, and 0 where there is only one."""
        regions = list(self.regions[vertex.parent])
        alone = len(regions) < 2 or vertex.kind in ON_THE_BORDER
        return 0 if alone else regions.index(vertex.region) + 1

    def _place_of(self, arrow: Transition) -> Place:
        """The region of a `[*]` at either end, else the innermost one that holds both ends."""
        ends = [self.machine.vertex[end] for end in (arrow.source, *arrow.targets)]
        for end in ends:
            if end.name == "[*]":
                return end.parent, end.region
        first, second = (self._places_around(end) for end in ends[:2])
        outermost = TOP, next(iter(self.regions[TOP]))
        return next((place for place in first if place in second), outermost)

    def _places_around(self, vertex: Vertex) -> list[Place]:
        around = self.machine.lineage(vertex.id)
        return [(each.parent, each.region) for each in around if each.kind not in ON_THE_BORDER]
