"""The page's outline: a summary, a section for each scenario, other findings, and coverage."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from invcheck.model.coverage import Measure, coverage
from invcheck.model.results import Results
from invcheck.model.scenario import Message, Scenario, walk
from invcheck.report.coverage import HEADINGS, ratio
from invcheck.report.html.entries import SIGNS, Entry, entries_of
from invcheck.report.html.markup import Content, Markup, tag
from invcheck.report.html.sequence import Annotations, diagram, place

_OUTCOMES = {
    0: ("proved", "Passed"),
    1: ("error", "Failed"),
    2: ("error", "Input errors"),
    3: ("warning", "Not fully checked"),
}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'"
_GRAVEST_FIRST = ("error", "warning", "note", "proved")
_MOST_NOTES = 3
_MOST_IN_TITLE = 3


class _Section(NamedTuple):
    name: str
    entries: Sequence[Entry]
    content: Content


def render(results: Results) -> str:
    style, script = (_asset(name) for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    sections = list(_sections(results))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY.format(digest)),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", f"invcheck: {_subject(results)}"),
        tag("style", style),
    )
    main = tag(
        "main",
        [tag("section", each.content, id=f"s{at}") for at, each in enumerate(sections)],
        tag("section.coverage", map(_measure, HEADINGS, coverage(results), strict=True)),
    )
    body = tag(
        "body", _asset("patterns.svg"), _header(results, sections), main, tag("script", script)
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def _asset(name: str) -> Markup:
    return Markup(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _subject(results: Results) -> str:
    files = list(results.model.sources)
    return ", ".join(files) if 0 < len(files) <= _MOST_IN_TITLE else f"{len(files)} files"


def _header(results: Results, sections: Sequence[_Section]) -> Markup:
    style, outcome = _OUTCOMES[results.status]
    severities: Counter[str] = Counter(found.severity for found in results.findings)
    proved = sum(each.verdict == "proved" for each in results.invariants)
    facts = [f"{n} {severity}{'s' * (n != 1)}" for severity in SIGNS if (n := severities[severity])]
    if results.invariants:
        facts.append(f"{proved} of {len(results.invariants)} invariants proved")
    links = [
        tag("a", _gravest(each.entries), each.name, href=f"#s{at}")
        for at, each in enumerate(sections)
    ]
    return tag(
        "header",
        tag("h1", tag("span.tool", "invcheck"), " ", _subject(results)),
        tag("p", tag(f"strong.outcome.{style}", f"{SIGNS[style]} {outcome}"), " · ".join(facts)),
        tag("nav", links, aria_label="Sections") if len(links) > 1 else None,
    )


def _gravest(entries: Sequence[Entry]) -> Content:
    styles = {entry.link.style for entry in entries}
    style = next((each for each in _GRAVEST_FIRST if each in styles), None)
    return style and tag(f"span.sign.{style}", SIGNS[style], role="img", aria_label=style)


def _sections(results: Results) -> Iterator[_Section]:
    """Findings that belong to no scenario or system come first, file by file."""
    model = results.model
    owned, loose = defaultdict(list), defaultdict(list)
    for entry in entries_of(results):
        if entry.scenario in model.scenarios or entry.scenario in model.systems:
            owned[entry.scenario].append(entry)
        else:
            loose[entry.span.file].append(entry)
    for file, entries in loose.items():
        yield _Section(file, entries, [tag("h2", file), _listed(entries)])
    bands = defaultdict(list)
    for band in results.bands:
        bands[band.scenario].append(band)
    checked = {exercised.scenario: exercised.checked for exercised in results.exercised}
    for name, scenario in model.scenarios.items():
        entries = owned.pop(name, [])
        gravest_last = sorted(entries, key=lambda entry: -_GRAVEST_FIRST.index(entry.link.style))
        annotations = Annotations(
            bands[name],
            {entry.span: entry.link for entry in entries if entry.verdict},
            {place(entry.span): entry.link for entry in gravest_last if entry.finding},
            checked.get(name) if any(line.machine for line in scenario.lifelines) else None,
        )
        yield _Section(name, entries, _scenario(scenario, annotations, entries))
    for name, entries in owned.items():
        heading = tag("h2", name, " ", tag("small", f"system in {model.systems[name].span.file}"))
        yield _Section(name, entries, [heading, _listed(entries)])


def _scenario(scenario: Scenario, annotations: Annotations, entries: Sequence[Entry]) -> Content:
    remarks = []
    if annotations.bands:
        remarks.append("A band names the states that its machine can be in.")
    sent = {each.span for each in walk(scenario.body) if isinstance(each, Message)}
    if annotations.checked is not None and not sent <= annotations.checked:
        remarks.append("Messages in italics were not checked.")
    if scenario.referenced:
        remarks.append("It is checked where other scenarios refer to it.")
    where = f"{scenario.span.file}:{scenario.span.line}"
    return [
        tag("h2", scenario.name, " ", tag("small", f"scenario at {where}")),
        tag(
            "div.sides",
            tag("div.drawing", diagram(scenario, annotations), tag("p.aside", " ".join(remarks))),
            _listed(entries),
        ),
    ]


def _listed(entries: Sequence[Entry]) -> Content:
    """Notes are folded away where they would crowd out the rest."""
    notes = [entry.html for entry in entries if entry.link.style == "note"]
    if len(notes) <= _MOST_NOTES:
        return tag("div.entries", [entry.html for entry in entries]) if entries else None
    summary = tag("summary", tag("span.sign.note", SIGNS["note"]), f"{len(notes)} notes")
    others = [entry.html for entry in entries if entry.link.style != "note"]
    return tag("div.entries", others, tag("details.notes", summary, notes))


def _measure(heading: str, measure: Measure) -> Markup:
    def rows() -> Iterator[Markup]:
        for name, share in measure.parts.items():
            meter = tag("meter", value=share.covered, max=share.total or 1, aria_hidden="true")
            line = tag("span.name", name), meter, tag("span.ratio", ratio(share))
            missed = [
                tag("li", tag("code", text), " ", tag("small", f"{span.file}:{span.line}"))
                for span, text in share.missed
            ]
            listed = [tag("p.aside", "Missed:"), tag("ul", missed)] if missed else None
            yield tag("details", tag("summary", line), listed or tag("p.aside", "Nothing missed."))

    return tag("div", tag("h2", heading, " ", tag("small", ratio(measure.whole))), rows())
