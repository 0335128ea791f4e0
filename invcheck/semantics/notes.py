"""The lines of a run, before their values are known."""

from collections.abc import Callable
from typing import Any, NamedTuple

from invcheck.model.findings import Step
from invcheck.semantics.machine.moments import OPEN, Config, Moment, Outcome
from invcheck.semantics.machine.stepper import Stepper
from logic.printing import show_value
from logic.sorts import Value
from logic.terms import Term


class Note(NamedTuple):
    step: Step
    args: tuple[Term, ...] = ()
    values: tuple[tuple[str, Term], ...] = ()

    def terms(self) -> list[Term]:
        return [*self.args, *(value for _, value in self.values)]

    def filled(self, value_of: Callable[[Term], Value]) -> Step:
        args = ["…" if arg is OPEN else show_value(value_of(arg), arg.sort) for arg in self.args]
        text = f"{self.step.text}({', '.join(args)})" if set(args) - {"…"} else self.step.text
        values = tuple((name, value_of(value)) for name, value in self.values)
        return self.step._replace(text=text, values=values)


def state_names(stepper: Stepper, config: Config) -> tuple[str, ...]:
    """The active leaf states, as users know them."""
    return tuple(stepper.chart.title(state) for state in stepper.chart.leaves(config.active))


def note_of(stepper: Stepper, before: Moment | None, outcome: Outcome, **fields: Any) -> Note:
    """Describe a machine's step, with the variables that it changed. `fields` are the `Step`'s."""
    layout, after = stepper.layout, outcome.moment
    before = before if before and before.config.active else None
    olds = before.values if before else [OPEN] * len(after.values)
    changed = tuple(
        (name, new)
        for name, old, new in zip(layout.names, olds, after.values, strict=True)
        if new is not old and new is not OPEN and name in layout.declared - layout.free
    )
    reached = state_names(stepper, after.config)
    if outcome.kind == "broken" and not reached and outcome.arrows:
        targets = stepper.chart.arrow(outcome.arrows[-1]).targets
        reached = tuple(map(stepper.chart.title, targets))
    step = Step(
        "start" if before is None else "silent",
        str(stepper.identity.value),
        outcome.cause
        + ("" if outcome.kind in ("fired", "idle", "broken") else f", {outcome.kind}"),
        before=state_names(stepper, before.config) if before else (),
        after=reached,
        span=stepper.chart.arrow(outcome.arrows[0]).span if outcome.arrows else None,
    )
    args = outcome.event.args if outcome.event and outcome.kind != "lost" else ()
    return Note(step._replace(**fields), args, changed)
