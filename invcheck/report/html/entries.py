"""What opens on the page: each verdict and each finding, with its evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from invcheck.model.findings import Finding, Values, Verdict, Zone
from invcheck.model.results import Results
from invcheck.model.source import Span
from invcheck.report.html.markup import Content, Markup, prose, tag
from invcheck.report.html.plot import Plotter
from invcheck.report.html.sequence import Link
from invcheck.report.wording import assignments, run_lines
from logic.printing import show
from logic.terms import Term

SIGNS = {"error": "✗", "warning": "!", "note": "i", "proved": "✓"}

_ABOUT_AN_INVARIANT = ("state-invariant", "unreached-invariant", "undecided")
_VERDICTS = {
    "proved": ("proved", "✓"),
    "violated": ("error", "✗"),
    "unreached": ("warning", "∅"),
    "unknown": ("warning", "?"),
}
_REASONS = {
    "zone": "In every state of the zone, S implies I.",
    "run": "The states' predicates alone do not give I, but it holds on every run.",
    "violated": "A run breaks it. The finding is ignored or suppressed.",
    "unreached": "No run gets here, so it was not judged.",
    "unknown": "It was neither proved nor refuted.",
}
_MOST_ZONES = 8
_MOST_QUOTED = 200


class Entry(NamedTuple):
    scenario: str
    span: Span
    link: Link
    verdict: Verdict | None
    finding: Finding | None
    html: Markup


def entries_of(results: Results) -> list[Entry]:
    """In file order. A verdict shares its entry with the finding that reports it."""
    writer = _Writer(results)
    verdicts = {(each.scenario, each.span): each for each in results.invariants}
    pairs: list[tuple[Finding | None, Verdict | None]] = []
    for found in results.findings:
        key = found.scenario, found.span
        about = found.rule in _ABOUT_AN_INVARIANT and key in verdicts
        pairs.append(
            (found, verdicts[key] if about and verdicts[key].verdict != "proved" else None)
        )
    reported = {id(verdict) for _, verdict in pairs}
    pairs += [(None, each) for each in results.invariants if id(each) not in reported]
    entries = [writer.entry(f"e{at}", *pair) for at, pair in enumerate(pairs)]
    return sorted(entries, key=lambda entry: entry.span[:3])


class _Writer:
    def __init__(self, results: Results):
        self._lines = {file: text.split("\n") for file, text in results.model.sources.items()}
        self._plotter = Plotter()

    def entry(self, target: str, found: Finding | None, verdict: Verdict | None) -> Entry:
        subject = found or verdict
        assert subject
        style: str
        if found:
            style, sign, kind = found.severity, SIGNS[found.severity], found.rule
            title, body = found.message, self._finding(found, verdict)
        elif verdict:
            style, sign = _VERDICTS[verdict.verdict]
            kind = f"{verdict.verdict} by {verdict.by}" if verdict.by else verdict.verdict
            title, body = f"`{verdict.formula}`", self._verdict(verdict)
        span = subject.span
        summary = tag(
            "summary",
            tag(f"span.sign.{style}", sign, role="img", aria_label=style),
            tag("span.name", prose(title)),
            tag("small", f"{kind} · {span.element or f'line {span.line}'}"),
        )
        if verdict:
            sign = _VERDICTS[verdict.verdict][1]
        link = Link(target, style, sign, f"{kind}: {title}")
        html = tag(f"details.entry.{style}", summary, tag("div.body", body), id=target)
        return Entry(subject.scenario, span, link, verdict, found, html)

    def _finding(self, found: Finding, verdict: Verdict | None) -> Iterator[Content]:
        yield self._quoted(found.span, found.label)
        values = found.counter_model or (found.zone and found.zone.counter_model)
        rows = [*_implication(found.zone)] if found.zone else []
        rows += _example(values)
        rows += [(caption, prose(text)) for caption, text in found.details]
        steps = [tag("li", line) for line in run_lines(found.trace)]
        rows += [("run", tag("ul.run", steps))] if steps else []
        rows += [("help", prose(found.help))] if found.help else []
        plot = found.zone and self._plotter.plot(found.zone, values)
        yield tag("div.evidence", _table(rows), plot)
        if verdict:
            shown = found.zone and found.zone.states
            yield self._zones([zone for zone in verdict.zones if zone.states != shown])

    def _verdict(self, verdict: Verdict) -> Iterator[Content]:
        yield tag("p", _REASONS[verdict.by or verdict.verdict])
        yield _table([("assumes", prose(each)) for each in verdict.assumes])
        yield self._zones(verdict.zones)

    def _zones(self, zones: Sequence[Zone]) -> Iterator[Content]:
        for zone in zones[:_MOST_ZONES]:
            rows = [*_implication(zone), ("S → I", zone.implication)]
            rows += _example(zone.counter_model)
            yield tag("div.evidence", _table(rows), self._plotter.plot(zone, zone.counter_model))
        if len(zones) > _MOST_ZONES:
            yield tag("p.aside", f"The JSON report has the other {len(zones) - _MOST_ZONES} zones.")

    def _quoted(self, span: Span, label: str) -> Content:
        """The line of the source, with the span marked."""
        lines = self._lines.get(span.file, [])
        line = lines[span.line - 1] if 0 < span.line <= len(lines) and not span.element else ""
        start = span.column - 1
        end = start + min(span.length or _MOST_QUOTED, _MOST_QUOTED)
        before = line[max(0, start - _MOST_QUOTED) : start].lstrip()
        code = tag("pre", before, tag("mark", line[start:end]), line[end : end + _MOST_QUOTED])
        return [
            code if line.strip() else None,
            tag("p.aside", str(span), label and ": ", prose(label)),
        ]


_Row = tuple[str, Content]


def _implication(zone: Zone) -> Iterator[_Row]:
    if zone.states:
        yield "zone", ", ".join(zone.states)
    yield "S", _formula(zone.pcnf)
    clauses = [
        tag("li.failing", _formula(clause), " ", tag("strong", f"✗ clause {at}"))
        if at == zone.failing
        else tag("li", _formula(clause))
        for at, clause in enumerate(zone.clauses, start=1)
    ]
    yield "I", tag("ul.clauses", clauses) if clauses else _formula(zone.goal)
    if zone.fails_when:
        yield "fails when", _formula(zone.fails_when)


def _table(rows: Sequence[_Row]) -> Content:
    return rows and tag("dl", [(tag("dt", caption), tag("dd", text)) for caption, text in rows])


def _formula(term: Term) -> Markup:
    return tag("code", show(term, symbols=True))


def _example(values: Values | None) -> list[_Row]:
    return [("for example", tag("code", assignments(values)))] if values else []
