"""The `coverage` rule: a share that falls below its threshold."""

from collections.abc import Iterator
from fractions import Fraction

from invcheck.model.coverage import coverage
from invcheck.model.findings import Finding, finding
from invcheck.model.results import Results
from invcheck.model.source import Span
from logic.sorts import show_number


def shortfalls(results: Results, transitions: Fraction, messages: Fraction) -> Iterator[Finding]:
    """The thresholds are in percent. Each finding stands at the first thing that was missed."""
    measured = coverage(results)
    for share, least, what in (
        (measured.transitions.whole, transitions, "transitions are exercised"),
        (measured.messages.whole, messages, "messages are checked"),
    ):
        if share.percent < least:
            anywhere = Span(next(iter(results.model.sources), "."))
            yield finding(
                "coverage",
                share.missed[0].span if share.missed else anywhere,
                f"{share.covered} of {share.total} {what}, which is below {show_number(least)}%",
                label="the first that is not" if share.missed else "",
                help="`--coverage` lists what is missed",
            )
