"""Steps that end a run: `state-predicate`, `out-of-range`, `division-by-zero`, `choice-gap`."""

from invcheck.checks.phrases import undecided
from invcheck.model.findings import Finding, finding
from invcheck.search.machine_runs import Broken
from invcheck.search.replay import Witness

_WORDING = {
    "state-predicate": ("this step can break `{}`", "guard the transition, or weaken the `where`"),
    "out-of-range": ("`{}` can leave its range here", "guard the step, or widen the range"),
    "division-by-zero": (
        "`{}` can divide by zero",
        "test the divisor first, as in `d != 0 and ...`",
    ),
    "choice-gap": ("a run can reach `{}` where no guard holds", "add a branch with `[else]`"),
}


def fault_message(rule: str, subject: str) -> str:
    return _WORDING[rule][0].format(subject)


def fault_finding(fault: Broken, witness: Witness | None, extent: str) -> Finding:
    """With no run to show for it, the fault is only a possibility."""
    message, advice = fault_message(fault.rule, fault.subject), _WORDING[fault.rule][1]
    if witness is None:
        return undecided(fault.span, message, extent)
    values = witness.values or None
    return finding(
        fault.rule, fault.span, message, counter_model=values, trace=witness.trace, help=advice
    )
