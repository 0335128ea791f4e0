"""Each lifeline with its zones, as text or JSON."""

from collections import defaultdict
from collections.abc import Iterator

from invcheck.model.findings import Band
from invcheck.model.results import Results
from invcheck.model.scenario import (
    Fragment,
    Given,
    Let,
    Lifecycle,
    Lifeline,
    Message,
    Scenario,
    Statement,
    walk,
)
from invcheck.model.source import Span
from invcheck.report.json import VERSION, dumped
from invcheck.report.page import Page

_WIDEST_CAUSE = 44


def layout(results: Results, page: Page) -> Page:
    for scenario, lifelines in _lifelines(results):
        page.add((scenario.name, "bold"), (f"  {scenario.span.file}:{scenario.span.line}", "dim"))
        if not lifelines:
            page.add(("  no lifeline has a machine", "yellow"))
        for lifeline, bands in lifelines:
            page.add(
                (f"  {lifeline.name}: {lifeline.machine}" + " (guessed)" * lifeline.guessed, "bold")
            )
            rows = list(_rows(scenario, lifeline, bands))
            width = min(max(len(cause) for _, cause, _ in rows), _WIDEST_CAUSE)
            for line, cause, zone in rows:
                cause = cause if len(cause) <= width else cause[: width - 1] + "…"
                page.wrap((f"  {line:>5}  {cause:<{width}}  ", ""), zone, "cyan")
        page.add()
    page.lines[-1:] = []
    return page


def as_json(results: Results) -> str:
    scenarios = [
        {
            "name": scenario.name,
            "file": scenario.span.file,
            "lifelines": [
                {
                    "name": lifeline.name,
                    "machine": lifeline.machine,
                    "zones": [
                        {"after": band.after and band.after.line, "states": band.configurations}
                        for band in bands
                    ],
                }
                for lifeline, bands in lifelines
            ],
        }
        for scenario, lifelines in _lifelines(results)
    ]
    return dumped({"version": VERSION, "scenarios": scenarios})


def _lifelines(results: Results) -> Iterator[tuple[Scenario, list[tuple[Lifeline, list[Band]]]]]:
    bands = defaultdict(list)
    for band in results.bands:
        bands[band.scenario, band.lifeline].append(band)
    for name, scenario in results.model.scenarios.items():
        if not scenario.referenced:
            yield scenario, [(s, bands[name, s.name]) for s in scenario.lifelines if s.machine]


def _rows(
    scenario: Scenario, lifeline: Lifeline, bands: list[Band]
) -> Iterator[tuple[str, str, str]]:
    """A message that the machine does not know gets a row only if the zone changes there."""
    drawn: dict[Span, list[Statement]] = defaultdict(list)
    for each in walk(scenario.body):
        drawn[each.span].append(each)
    last = None
    for band in bands:
        statement = band.after and _take_next(drawn[band.after], lifeline.name)
        own = isinstance(statement, Message) and (
            (statement.sent_as and statement.sender == lifeline.name)
            or (statement.received_as and statement.receiver == lifeline.name)
        )
        if own or band.configurations != last:
            zone = " | ".join("+".join(states) or "(ended)" for states in band.configurations)
            line = "" if not band.after or isinstance(statement, Fragment) else str(band.after.line)
            yield line, _cause(statement, lifeline.name), zone or "(no state)"
        last = band.configurations


def _take_next(uses: list[Statement], lifeline: str) -> Statement:
    """A line that `ref`s reach several times may have other lifelines at its ends each time."""
    own = (s for s in uses if isinstance(s, Message) and lifeline in (s.sender, s.receiver))
    statement = next(own, uses[0])
    uses.append(uses.pop(uses.index(statement)))
    return statement


def _cause(statement: Statement | None, lifeline: str) -> str:
    match statement:
        case Message(sender, receiver, name):
            return (
                f"{sender} → {name}".strip()
                if receiver == lifeline
                else f"{name} → {receiver}".strip()
            )
        case Given(_, formula):
            return f"given {formula.text}"
        case Lifecycle(kind):
            return kind
        case Let(name):
            return f"var {name}"
        case Fragment(operator):
            return f"after {operator}"
        case _:
            return "start"
