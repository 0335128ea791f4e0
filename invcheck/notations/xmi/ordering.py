"""One order from top to bottom for the parts of an interaction."""

import re
from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from invcheck.notations.xmi.export import Export, Item
from invcheck.notations.xmltree import one_line

_MESSAGE_HEIGHT = re.compile(r"PtStartY=-?(\d{1,9})")
_ELEMENT_HEIGHT = re.compile(r"Top=-?(\d{1,9})")


class Drawn(NamedTuple):
    diagram: str
    height: int


def in_order(parts: list[Item], lines: Iterable[list[Item]]) -> tuple[list[Item], list[Item]]:
    """Order the parts so as to keep the order on each lifeline, and otherwise that of `parts`.

    Messages that cross allow no such order. The second list has those that had to go first.
    """
    rank = {part: at for at, part in enumerate(parts)}
    later: dict[int, list[int]] = defaultdict(list)
    waits_for = [0] * len(parts)
    for line in lines:
        for first, second in pairwise(dict.fromkeys(line)):
            later[rank[first]].append(rank[second])
            waits_for[rank[second]] += 1
    ready = [at for at, count in enumerate(waits_for) if not count]
    heapify(ready)
    placed: dict[int, None] = {}
    forced = []
    unplaced = (at for at in range(len(parts)) if at not in placed)
    while len(placed) < len(parts):
        if not ready:
            ready.append(next(unplaced))
            forced.append(parts[ready[0]])
        placed[at := heappop(ready)] = None
        for successor in later[at]:
            waits_for[successor] -= 1
            if not waits_for[successor] and successor not in placed:
                heappush(ready, successor)
    return [parts[at] for at in placed], forced


def drawn_places(export: Export) -> dict[str, Drawn]:
    """Where Enterprise Architect drew each element, by id. Its UML part loses that order."""
    places = {}
    for extension in export.extensions:
        titles = {}
        for diagram in extension.iterfind("diagrams/diagram"):
            properties = diagram.find("properties")
            title = "" if properties is None else one_line(properties.get("name"))
            titles[diagram.get(export.id)] = title = title or diagram.get(export.id) or ""
            for element in diagram.iterfind("elements/element"):
                if top := _ELEMENT_HEIGHT.search(element.get("geometry") or ""):
                    places[element.get("subject") or ""] = Drawn(title, int(top[1]))
        for connector in extension.iterfind("connectors/connector"):
            for more in connector.iterchildren("extendedProperties"):
                if start := _MESSAGE_HEIGHT.search(more.get("sequence_points") or ""):
                    diagram_id = more.get("diagram") or ""
                    title = titles.get(diagram_id, diagram_id)
                    places[connector.get(export.idref) or ""] = Drawn(title, int(start[1]))
    return places
