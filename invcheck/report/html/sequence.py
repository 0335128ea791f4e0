"""A scenario as a sequence diagram in SVG, with its zones, verdicts and findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from invcheck.model.findings import Band
from invcheck.model.scenario import (
    Divider,
    Fragment,
    Given,
    Invariant,
    Let,
    Lifecycle,
    Lifeline,
    Mark,
    Message,
    Operand,
    Ref,
    Scenario,
    Statement,
    walk,
)
from invcheck.model.source import Else, Span
from invcheck.report.html.lettering import LINE, width, wrapped
from invcheck.report.html.markup import Content, Markup, path, tag
from invcheck.report.html.zones import HALF_WIDTH, Bands, Zones

_GUTTER = 62
_HEAD = 52
_LOOP = 30
_ALONE_PAST = 920
"""A diagram up to this width has its findings beside it. A wider one has them above."""
_SCROLLS_PAST = 1750
"""A diagram up to this width shrinks to fit the page. A wider one would become unreadable."""


class Link(NamedTuple):
    """A mark in the diagram that opens an entry of the page."""

    target: str
    style: str
    sign: str
    title: str


class Annotations(NamedTuple):
    """`findings` are by `place`. With `checked`, the messages that it lacks are drawn fainter."""

    bands: Sequence[Band]
    verdicts: Mapping[Span, Link]
    findings: Mapping[object, Link]
    checked: frozenset[Span] | None


def place(span: Span) -> object:
    """What a finding has in common with its statement, even if it points at only a part of it."""
    return span.file, span.line, span.element


def diagram(scenario: Scenario, annotations: Annotations) -> Markup:
    return _Diagram(scenario, annotations).figure()


class _Diagram:
    def __init__(self, scenario: Scenario, annotations: Annotations):
        self.scenario = scenario
        self.annotations = annotations
        self.bands = Bands(annotations.bands)
        self.columns = _columns(scenario, self.bands.widest)
        self.y = 8.0
        self.frames: list[Markup] = []
        self.shapes: list[Content] = []
        self.gutter: list[Content] = []
        self.reach: list[float] = []
        """The sides of all that has been drawn in the present fragment."""

    def figure(self) -> Markup:
        heads = [self._head(lifeline) for lifeline in self.scenario.lifelines]
        self._enter(self.bands.after(None), 0)
        self._body(self.scenario.body)
        bottom = self.y + 14
        left = min(self.reach, default=0) - _GUTTER
        size = max(self.reach, default=0) + 12 - left
        lines = (path("M", x, 0, "V", bottom) for x in self.columns.values())
        body = tag(
            "svg",
            tag("path.lifeline", d="".join(lines)),
            self.bands.drawn(self.columns, bottom),
            self.frames,
            self.shapes,
            tag("g.gutter", self.gutter, transform=f"translate({path(left)})"),
            viewBox=path(left, 0, size, bottom),
            width=size,
            role="group",
            aria_label=f"Sequence diagram {self.scenario.name}",
        )
        head = tag("svg.heads", heads, viewBox=path(left, 0, size, _HEAD), width=size)
        if size > _SCROLLS_PAST:
            return tag("figure.diagram.broad.wide", head, body, tabindex=0)
        return tag("figure.diagram" + ".broad" * (size > _ALONE_PAST), head, body)

    def _head(self, lifeline: Lifeline) -> Markup:
        x, half = self.columns[lifeline.name], _head_width(lifeline) / 2
        name, machine = _head_lines(lifeline)
        top = 19 if len(name) == 1 and not machine else 12
        self.reach += x - half, x + half
        return tag(
            "g.head.bound" if machine else "g.head",
            tag("title", lifeline.label or lifeline.name),
            tag("rect", x=x - half, y=8, width=2 * half, height=_HEAD - 9, rx=6),
            _text("text.middle.name", name, x, top),
            machine and tag("text.middle.machine", machine, x=x, y=42),
        )

    def _body(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            changes_at = self.y
            match statement:
                case Message():
                    changes_at = self._message(statement)
                case Fragment():
                    changes_at = self._fragment(statement)
                case Invariant():
                    self._invariant(statement)
                case Lifecycle("destroy", lifeline, span):
                    self._destroy(lifeline, span)
                    continue
                case _:
                    self.shapes.append(self._box("g.remark", statement))
            self._enter(self.bands.after(statement.span), changes_at)

    def _enter(self, zones: Zones, y: float) -> None:
        changed = self.bands.enter(zones, y)
        for lifeline in changed:
            x, half = self.columns[lifeline], self.bands.widest[lifeline] / 2
            self.shapes.append(self.bands.label(lifeline, x, self.y + 3))
            self.reach += x - half, x + half
        self.y += 24 if changed else 0

    def _message(self, message: Message) -> float:
        lines = _label(message)
        room = width(*lines) + 26
        sender, receiver = self.columns.get(message.sender), self.columns.get(message.receiver)
        start = sender if sender is not None else self.columns[message.receiver] - room
        end = receiver if receiver is not None else start + room
        heading = 1 if end > start else -1
        top = self.y
        y = top + LINE * len(lines) + 8
        self._note_line(message.span, y - 4)
        inset = [HALF_WIDTH * (name in self.bands.widest) for name in message[:2]]
        if start == end:
            start = end = start + inset[0]
            route = path("M", start, y, "h", _LOOP, "v 14 H", end)
            y += 14
            self.reach += start - 14, start + max(room, _LOOP)
        else:
            start, end = start + heading * inset[0], end - heading * inset[1]
            route = path("M", start, y, "H", end)
            self.reach += min(start, end) - 14, max(start, end) + 14
        tip = path("M", end - 9 * heading, y - 4.5, "L", end, y, end - 9 * heading, y + 4.5)
        loose_end = start if sender is None else end if receiver is None else None
        leftwards = end < start
        self.shapes.append(
            tag(
                f"g.message.{message.kind}{self._standing(message)}",
                tag("title", message.text or message.name) if lines[-1].endswith("…") else None,
                tag("path.route", d=route),
                tag("path.tip", d=tip),
                None if loose_end is None else tag("circle", cx=loose_end, cy=y, r=3.5),
                _text(
                    "text.end" if leftwards else "text", lines, start + 9 - 18 * leftwards, top + 2
                ),
            )
        )
        self.y = y + 7
        return y

    def _standing(self, message: Message) -> str:
        link, checked = self.annotations.findings.get(place(message.span)), self.annotations.checked
        if link and link.style != "note":
            return f".{link.style}"
        return "" if checked is None or message.span in checked else ".unchecked"

    def _invariant(self, invariant: Invariant) -> None:
        link = self.annotations.verdicts.get(invariant.span)
        if not link:
            self.shapes.append(self._box("g.remark", invariant))
            return
        box = self._box(f"g.invariant.{link.style}", invariant, link.sign)
        self.shapes.append(tag("a", tag("title", link.title), box, href=f"#{link.target}"))

    def _box(self, element: str, statement: Statement, sign: str = "") -> Markup:
        lifeline, lines = _box_text(statement)
        everyone = list(self.columns.values()) or [0]
        x = self.columns.get(lifeline, (everyone[0] + everyone[-1]) / 2)
        half, top = _box_width(lines) / 2, self.y + 6
        if isinstance(statement, Divider | Ref):
            half = max(half, x - everyone[0] + 20)
        height = LINE * len(lines) + 9
        self._note_line(statement.span, top + 12)
        self.reach += x - half, x + half
        self.y = top + height + 5
        return tag(
            element,
            tag("rect", x=x - half, y=top, width=2 * half, height=height, rx=4),
            sign and tag("text.middle.sign", sign, x=x - half + 13, y=top + 16.5),
            _text("text.middle", lines, x + 8 * bool(sign), top + 1),
        )

    def _destroy(self, lifeline: str, span: Span) -> None:
        x, y = self.columns[lifeline], self.y + 12
        self._note_line(span, y)
        self.shapes.append(tag("path.cross", d=path("M", x - 8, y - 8, "l 16 16 m 0 -16 l -16 16")))
        self.bands.end(lifeline, y)
        self.reach += x - 10, x + 10
        self.y += 24

    def _fragment(self, fragment: Fragment) -> float:
        outside, self.reach = self.reach, []
        before = dict(self.bands.current)
        top = self.y + 6
        tab = width(_operator(fragment)) + 24
        starts = []
        for operand in fragment.operands:
            starts.append(self.y + 6)
            if _guard(operand) or len(starts) == 1:
                self._note_line(operand.span, self.y + 16)
                self.y += 18
            self.y += 10
            if fragment.operator in ("alt", "par"):
                self._enter(before, starts[-1])
            self._body(operand.body)
        self.y = max(self.y, top + 22) + 6
        sides = self.reach or list(self.columns.values()) or [0]
        left = min(sides) - 8
        headings = (tab + width(_guard(operand)) + 16 for operand in fragment.operands)
        right = max(max(sides) + 8, left + max(headings, default=tab))
        rules = "".join(path("M", left, y, "H", right) for y in starts[1:])
        self.frames.append(
            tag(
                "g.frame",
                tag("rect", x=left, y=top, width=right - left, height=self.y - top),
                tag("path.rule", d=rules),
                tag("path.tab", d=path("M", left, top, "h", tab, "v 12 l -8 8 H", left, "Z")),
                tag("text.name", _operator(fragment), x=left + 7, y=top + 14),
                [
                    tag("text.guard", _guard(operand), x=left + tab + 8, y=y + 15)
                    for operand, y in zip(fragment.operands, starts, strict=True)
                ],
            )
        )
        self.reach = outside
        self.reach += left, right
        self.y += 5
        if fragment.operator == "neg":
            self._enter(before, self.y - 5)
        return self.y - 5

    def _note_line(self, span: Span, y: float) -> None:
        """Put the statement's line number in the margin, and a mark if it has a finding."""
        if not span.element:
            self.gutter.append(tag("text.end", str(span.line), x=32, y=y + 4))
        if link := self.annotations.findings.get(place(span)):
            badge = tag("circle", cx=46, cy=y, r=8), tag("text.middle", link.sign, x=46, y=y + 4)
            title = tag("title", link.title)
            self.gutter.append(tag(f"a.badge.{link.style}", title, badge, href=f"#{link.target}"))


def _columns(scenario: Scenario, zone_widths: Mapping[str, float]) -> dict[str, float]:
    """Each lifeline as far left as the labels between it and those before it allow."""
    order = {lifeline.name: at for at, lifeline in enumerate(scenario.lifelines)}
    widths = [max(_head_width(each), zone_widths.get(each.name, 0)) for each in scenario.lifelines]
    distances: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for at in range(1, len(widths)):
        distances[at].append((at - 1, (widths[at - 1] + widths[at]) / 2 + 14))
    for first, last, room in _rooms(scenario, order):
        if first >= 0:
            distances[last].append((first, room))
    xs: list[float] = []
    for at in range(len(widths)):
        xs.append(round(max((xs[first] + room for first, room in distances[at]), default=0)))
    return dict(zip(order, xs, strict=True))


def _rooms(scenario: Scenario, order: Mapping[str, int]) -> Iterator[tuple[int, int, float]]:
    """Pairs of columns, each with the room that something between them needs."""
    for statement in walk(scenario.body):
        if isinstance(statement, Message):
            room = width(*_label(statement)) + 38
            if not statement.sender:
                yield order[statement.receiver] - 1, order[statement.receiver], room + 10
                continue
            start = order[statement.sender]
            end = order.get(statement.receiver, start)
            yield min(start, end), max(start, end) + (start == end), room
        elif not isinstance(statement, Fragment):
            lifeline, lines = _box_text(statement)
            if lifeline in order:
                at, room = order[lifeline], _box_width(lines) / 2 + 16
                yield from ((at - 1, at, room), (at, at + 1, room))


def _text(element: str, lines: Sequence[str], x: float, top: float) -> Content:
    return [tag(element, line, x=x, y=top + LINE * at) for at, line in enumerate(lines, start=1)]


def _head_lines(lifeline: Lifeline) -> tuple[tuple[str, ...], str]:
    machine = wrapped(lifeline.machine, 26, 1)[0] + (" (guessed)" if lifeline.guessed else "")
    name = lifeline.label or lifeline.name
    return (wrapped(name, 30, 1), f": {machine}") if machine else (wrapped(name, 22, 2), "")


def _head_width(lifeline: Lifeline) -> float:
    name, machine = _head_lines(lifeline)
    return max(64, width(*name, machine) * 1.08 + 20)


def _label(message: Message) -> tuple[str, ...]:
    return wrapped(message.text or message.name, 32)


def _box_text(statement: Statement) -> tuple[str, tuple[str, ...]]:
    """The lifeline on which a statement's box sits, if any, and its lines."""
    lifeline = text = ""
    match statement:
        case Invariant(lifeline, formula):
            text = f"{{{formula.text}}}"
        case Given(lifeline, formula):
            text = f"given {formula.text}"
        case Mark(lifeline, names):
            text = " → ".join(names)
        case Lifecycle(kind, lifeline):
            text = kind
        case Let(name, sort, value):
            text = f"{name} = {value.text}" if value else f"{name}: {sort}"
        case Ref(scenario):
            text = f"ref {scenario}"
        case Divider():
            text = statement.text
    return lifeline, wrapped(text, 40 if lifeline else 70)


def _box_width(lines: Sequence[str]) -> float:
    return width(*lines) + 32


def _operator(fragment: Fragment) -> str:
    words: list[str] = [fragment.operator, ", ".join(fragment.names)]
    if fragment.turns:
        least, most = fragment.turns
        words.append(
            f"({least})" if least == most else f"({least}, {'*' if most is None else most})"
        )
    return wrapped(" ".join(words), 48, 1)[0]


def _guard(operand: Operand) -> str:
    if operand.guard is None:
        return ""
    return (
        "[else]"
        if isinstance(operand.guard, Else)
        else f"[{wrapped(operand.guard.text, 60, 1)[0]}]"
    )
