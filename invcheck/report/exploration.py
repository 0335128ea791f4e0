"""A system's state-space report, as text or JSON."""

from collections.abc import Sequence

from invcheck.model.exploration import Exploration, ObjectSummary
from invcheck.report import json, text
from invcheck.report.page import Page
from invcheck.report.wording import Row, captioned

_ANSWERS = {True: "yes", False: "no", None: "unknown"}


def layout(explorations: Sequence[Exploration], page: Page) -> Page:
    for each in explorations:
        page.add((f"system {each.system}", "bold"))
        text.rows(page, _rows(each), margin="  ")
        page.add()
        text.layout(each.results, page)
        page.add()
    page.lines[-1:] = []
    return page


def as_json(explorations: Sequence[Exploration]) -> str:
    systems = []
    for each in explorations:
        checked = json.document(each.results)
        systems.append(
            {
                "name": each.system,
                "states": each.states,
                "transitions": each.transitions,
                "complete": not each.cut,
                "cut": each.cut or None,
                "capacity": each.capacity,
                "reversible": each.reversible,
                "objects": [summary._asdict() for summary in each.objects],
                "invariants": checked["invariants"],
                "findings": checked["findings"],
            }
        )
    return json.dumped({"version": json.VERSION, "systems": systems})


def _rows(each: Exploration) -> list[Row]:
    size = f"{each.states:,} states, {each.transitions:,} transitions"
    bounds = ", ".join(f"{o.name} {o.queue}" for o in each.objects)
    dead = [f"{o.name}: {title}" for o in each.objects for title in o.dead]
    outside = [f"{o.name}: {', '.join(o.from_outside)}" for o in each.objects if o.from_outside]
    rows = [
        ("size", f"{size}; cut short: {each.cut}" if each.cut else size),
        *captioned("from outside", outside or ["no event"]),
        ("queues", f"{'at least' if each.cut else 'at most'} {bounds} (room for {each.capacity})"),
        *captioned("not seen" if each.cut else "dead", dead or ["no transition"]),
    ]
    if each.reversible is not None:
        starving = [o.name for o in each.objects if o.can_starve]
        rows += captioned("live", [*_live(o) for o in each.objects] or ["no transition"])
        rows.append(("can starve", ", ".join(starving) or "no object"))
    return [*rows, ("reversible", _ANSWERS[each.reversible])]


def _live(summary: ObjectSummary) -> list[str]:
    if summary.live and len(summary.live) == summary.transitions:
        return [f"{summary.name}: every transition"]
    return [f"{summary.name}: {title}" for title in summary.live or ()]
