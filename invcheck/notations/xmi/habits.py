"""What a machine means where its tool let it be drawn against UML's rules."""

from collections.abc import Mapping

from invcheck.model.machine import Transition, Vertex


def with_regions_merged(
    vertices: Mapping[str, Vertex], transitions: list[Transition]
) -> list[Vertex]:
    """A region with no start that is entered from the one beside it only groups states."""
    started = {(v.parent, v.region) for v in vertices.values() if v.kind == "initial"}
    merged: dict[tuple[str, str], str] = {}
    for arrow in transitions:
        source = vertices.get(arrow.source)
        if source and source.kind != "fork" and (source.parent, source.region) in started:
            for target in filter(None, map(vertices.get, arrow.targets)):
                place = target.parent, target.region
                if target.parent == source.parent and target.region and place not in started:
                    merged[place] = source.region
    return [
        v._replace(region=merged.get((v.parent, v.region), v.region)) for v in vertices.values()
    ]
