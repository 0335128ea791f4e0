"""Zones as coloured bands on the lifelines, after figure 1 of Shinkawa's paper."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping

from invcheck.model.findings import Band
from invcheck.model.source import Span
from invcheck.report.html.lettering import width, wrapped
from invcheck.report.html.markup import Markup, tag

Configurations = tuple[tuple[str, ...], ...]
Zones = Mapping[str, Configurations]

HALF_WIDTH = 9
_COLOURS = 8
_MOST_STRIPES = 4
_LONGEST_NAME = 36


class Bands:
    """The bands of one diagram, drawn from the top down as the zones change."""

    def __init__(self, bands: Iterable[Band]):
        self.current: dict[str, Configurations] = {}
        self.widest: dict[str, float] = defaultdict(float)
        self._since: dict[str, float] = {}
        self._ended: list[tuple[str, Configurations, float, float]] = []
        self._colours: dict[tuple[str, tuple[str, ...]], int] = {}
        # A scenario that is referred to twice has each of its places twice.
        self._after: dict[Span | None, dict[str, deque[Configurations]]] = defaultdict(dict)
        for _, lifeline, after, configurations in bands:
            self._after[after].setdefault(lifeline, deque()).append(configurations)
            self.widest[lifeline] = max(self.widest[lifeline], _width(configurations))

    def after(self, span: Span | None) -> Zones:
        queues = self._after.get(span, {})
        return {name: q.popleft() if len(q) > 1 else q[0] for name, q in queues.items()}

    def enter(self, zones: Zones, y: float) -> Zones:
        """Begin a band for each zone that is a change, and return those."""
        changed = {name: zone for name, zone in zones.items() if self.current.get(name) != zone}
        for name, zone in changed.items():
            self.end(name, y)
            self.current[name], self._since[name] = zone, y
        return changed

    def end(self, lifeline: str, y: float) -> None:
        if lifeline in self.current:
            self._ended.append((lifeline, self.current.pop(lifeline), self._since[lifeline], y))

    def label(self, lifeline: str, x: float, y: float) -> Markup:
        """The name of the present zone, so that its colour need not be told apart."""
        zone = self.current[lifeline]
        half = _width(zone) / 2
        colour = (
            self._colour(lifeline, zone[0]) if len(zone) == 1 else "several" if zone else "none"
        )
        return tag(
            f"g.zone.{colour}",
            tag("title", f"{lifeline}: {_name(zone)}"),
            tag("rect", x=x - half, y=y, width=2 * half, height=18, rx=9),
            tag("text.middle", _short_name(zone), x=x, y=y + 13),
        )

    def drawn(self, columns: Mapping[str, float], bottom: float) -> Iterator[Markup]:
        """A zone of several configurations has a stripe for each."""
        for lifeline in list(self.current):
            self.end(lifeline, bottom)
        for lifeline, zone, top, end in self._ended:
            colours = [self._colour(lifeline, each) for each in zone[:_MOST_STRIPES]] or ["none"]
            stripe = 2 * HALF_WIDTH / len(colours)
            for at, colour in enumerate(colours):
                x = columns[lifeline] - HALF_WIDTH + at * stripe
                yield tag(f"rect.band.{colour}", x=x, y=top, width=stripe, height=end - top)

    def _colour(self, lifeline: str, states: tuple[str, ...]) -> str:
        return f"z{self._colours.setdefault((lifeline, states), len(self._colours)) % _COLOURS}"


def _name(zone: Configurations) -> str:
    return " or ".join(", ".join(states) or "ended" for states in zone) or "no run"


def _short_name(zone: Configurations) -> str:
    if len(zone) > 1 and len(_name(zone)) > _LONGEST_NAME:
        return f"one of {len(zone)} states"
    return wrapped(_name(zone), _LONGEST_NAME, 1)[0]


def _width(zone: Configurations) -> float:
    return width(_short_name(zone)) + 16
