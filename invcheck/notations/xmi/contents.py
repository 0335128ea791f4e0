"""Which vertices and transitions make up each machine.

They normally lie inside it. Visual Paradigm leaves the states in a package beside the machine, and
Enterprise Architect leaves some transitions there, or joins a machine as if it were a state.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from invcheck.model.machine import TOP
from invcheck.notations.xmi.export import Export, Item, unique
from invcheck.notations.xmi.inheritance import inherited_name, members, versions

VERTICES = ("State", "FinalState", "Pseudostate")


@dataclass
class Contents:
    """`adopted` are the outermost vertices that lie outside the machine."""

    transitions: list[Item] = field(default_factory=list)
    adopted: dict[Item, None] = field(default_factory=dict)


class Place(NamedTuple):
    id: str
    parent: str
    region: str


def contents_of_machines(export: Export) -> dict[Item, Contents]:
    """Transitions that belong to no machine make their package one."""
    machines: dict[Item, Contents] = defaultdict(Contents)
    machines |= {machine: Contents() for machine in export.all("StateMachine")}
    adopters: dict[Item, Item] = {}
    owned = [(each, _machine_around(each)) for each in export.all("Transition")]
    for transition, machine in sorted(owned, key=lambda pair: pair[1] is None):
        ends = [*transition.all(role, needed=False) for role in ("source", "target")]
        loose = [_outermost(end) for end in ends if _is_loose(end)]
        if not machine:
            homes = (*map(_machine_around, ends), *map(adopters.get, loose))
            machine = next(filter(None, (*homes, *transition.owners())), transition)
        machines[machine].transitions.append(transition)
        for vertex in loose:
            if vertex != machine:
                adopters.setdefault(vertex, machine)
                machines[machine].adopted[vertex] = None
    return machines


def places_in(machine: Item, adopted: list[Item]) -> dict[Item, Place]:
    """Each vertex in document order. Its id is the path of names that leads to it."""
    places: dict[Item, Place] = {}
    taken: dict[str, int] = {}

    def enter(owner: Item, parent: str, more: list[Item]) -> None:
        regions = [(r.name, members(r, *VERTICES)) for r in members(owner, "Region")]
        regions = [(name, vertices) for name, vertices in regions if vertices] or [("", [])]
        regions[0][1].extend([*members(owner, *VERTICES), *more])
        region_names: dict[str, int] = {}
        for name, vertices in regions:
            region = unique(name or "Region", region_names) if len(regions) > 1 else ""
            for vertex in vertices:
                own = inherited_name(vertex) or f"[{vertex.get('kind') or vertex.kind}]"
                path = unique(f"{parent}.{own}" if parent else own, taken)
                on_border = vertex.get("kind") in ("entryPoint", "exitPoint")
                places[vertex] = Place(path, parent, "" if on_border else region)
                if vertex.kind == "State":
                    enter(vertex, path, [])

    enter(machine, TOP, adopted)
    return places


def inherited_transitions(machine: Item) -> list[Item]:
    return [
        transition
        for base in versions(machine)[1:]
        for transition in base.export.all("Transition")
        if _machine_around(transition) == base
    ]


def _machine_around(item: Item) -> Item | None:
    """The machine in whose regions the item lies."""
    for owner in item.owners():
        if owner.kind not in ("Region", "State"):
            return owner if owner.kind == "StateMachine" else None
    return None


def _is_loose(end: Item) -> bool:
    return end.kind == "StateMachine" or (
        end.kind in VERTICES and not end.is_reference and not _machine_around(end)
    )


def _outermost(vertex: Item) -> Item:
    for owner in vertex.owners() if vertex.kind in VERTICES else ():
        if owner.kind == "State":
            vertex = owner
        elif owner.kind != "Region":
            break
    return vertex
