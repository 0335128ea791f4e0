"""Sequence diagrams with a note wherever a lifeline's zone is worth showing."""

from collections import defaultdict, deque
from collections.abc import Iterator

from invcheck.model.findings import Band
from invcheck.model.results import Results
from invcheck.model.scenario import Message, Scenario, Statement
from invcheck.model.source import Span
from invcheck.notations.writing.originals import original_with_notes
from invcheck.notations.writing.plain import plain_scenario
from invcheck.notations.writing.sequence_diagrams import SequenceWriter
from invcheck.notations.writing.style import style_of

_MOST_SHOWN = 6


def render(results: Results, notation: str) -> str:
    """A scenario that is drawn in this notation keeps its own text."""
    style, model = style_of(notation), results.model
    bands: dict[str, list[Band]] = defaultdict(list)
    for band in results.bands:
        bands[band.scenario].append(band)
    texts = []
    for scenario in (each for each in model.scenarios.values() if not each.referenced):
        notes = _ZoneNotes(scenario, bands[scenario.name])
        source = model.sources.get(scenario.span.file, "")
        text = original_with_notes(scenario, source, style, notes)
        if text is None:
            text = style.text(
                SequenceWriter(plain_scenario(scenario), model, style, notes).diagram()
            )
        texts.append(text)
    return style.file(texts)


class _ZoneNotes:
    """Asked in drawing order. A zone is shown if it changed, or its machine matched the message."""

    def __init__(self, scenario: Scenario, bands: list[Band]):
        self._lifelines = [line.name for line in scenario.lifelines if line.machine]
        self._bands: dict[tuple[Span | None, str], deque[Band]] = defaultdict(deque)
        self._shown: dict[str, str] = {}
        for band in bands:
            self._bands[band.after, band.lifeline].append(band)

    def __call__(self, after: Statement | None) -> Iterator[tuple[str, str]]:
        for lifeline in self._lifelines:
            if waiting := self._bands.get((after.span if after else None, lifeline)):
                zone = _words(waiting.popleft())
                if zone != self._shown.get(lifeline) or _matched(after, lifeline):
                    self._shown[lifeline] = zone
                    yield lifeline, f"zone: {zone}"


def _matched(statement: Statement | None, lifeline: str) -> bool:
    return isinstance(statement, Message) and bool(
        (statement.receiver == lifeline and statement.received_as)
        or (statement.sender == lifeline and statement.sent_as)
    )


def _words(band: Band) -> str:
    shown = [" + ".join(states) for states in band.configurations[:_MOST_SHOWN]]
    hidden = len(band.configurations) - len(shown)
    return " | ".join([*shown, *[f"{hidden} more"] * bool(hidden)]) or "no state"
