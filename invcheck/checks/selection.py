"""Which findings are shown: rules that are selected or ignored, and suppression comments."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from invcheck.checks.suppressions import is_bad_input, unsuppressed
from invcheck.model.findings import SEVERITIES, Finding, finding
from invcheck.model.results import Results
from logic.errors import did_you_mean


class UnknownRule(ValueError):
    """A name that is no rule. If it were passed over, a slip would switch every rule off."""


def rule_named(name: str) -> str:
    if name not in SEVERITIES:
        hint = did_you_mean(name, SEVERITIES) or "`invcheck explain` lists them"
        raise UnknownRule(f"no rule is named `{name}`: {hint}")
    return name


def selected(
    results: Results, select: Iterable[str] | None = None, ignore: Iterable[str] | None = None
) -> Results:
    """Keep the findings of the rules in `select` (or of all), less those ignored or suppressed.

    Input errors always stay. So does `undecided`, unless it is ignored by name: it may stand for
    a finding of any selected rule.
    """
    chosen = _rules(select) or set(SEVERITIES)
    ignored = _rules(ignore)
    wanted = (chosen | {"undecided"}) - ignored
    if "state-invariant" in wanted and "unreached-invariant" not in ignored:
        wanted.add("unreached-invariant")
    sources = results.model.sources

    def shown(findings: Iterable[Finding]) -> list[Finding]:
        remaining = unsuppressed(findings, sources)
        return [found for found in remaining if found.rule in wanted or is_bad_input(found)]

    kept = shown(results.findings)
    if unexplained := list(_unexplained(results, kept)):
        kept = shown((*results.findings, *unexplained))
    kept.sort(key=lambda found: found.span[:3])
    return replace(results, findings=tuple(kept))


def _rules(names: Iterable[str] | None) -> set[str]:
    return {rule_named(name) for name in ([names] if isinstance(names, str) else names or ())}


def _unexplained(results: Results, kept: Collection[Finding]) -> Iterator[Finding]:
    """An error explains the invariants that it cuts off, but only while it is shown."""
    hidden = _with_errors(results.findings) - _with_errors(kept)
    warned = {found.span for found in results.findings if found.rule == "unreached-invariant"}
    for each in results.invariants:
        if each.verdict == "unreached" and each.scenario in hidden and each.span not in warned:
            message = f"`{each.formula}` was not judged: no run gets past an error that is hidden"
            yield finding("unreached-invariant", each.span, message, scenario=each.scenario)


def _with_errors(findings: Iterable[Finding]) -> set[str]:
    """The scenarios that have an error which ends runs."""
    return {f.scenario for f in findings if f.severity == "error" and f.rule != "state-invariant"}
