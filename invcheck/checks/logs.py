"""A recorded log against a scenario."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from invcheck.checks.phrases import quoted
from invcheck.model.document import Model
from invcheck.model.findings import Finding, bad_input, finding
from invcheck.model.log import Half, Row
from invcheck.model.results import Results
from invcheck.model.scenario import Scenario
from invcheck.model.source import AnyValue, Argument, InputError, Span
from invcheck.search.monitor.matching import Failure, History
from invcheck.search.monitor.watching import Outcome, Watch
from invcheck.semantics.traces.data import Flaw, Values, show_call, show_logged
from invcheck.semantics.traces.leaves import Arrow
from invcheck.semantics.traces.remainders import TooMuch
from logic.terms import variables_in
lazy from invcheck.search.monitor.replaying import Refusal

MOST_EXPECTED = 8
MOST_CHARACTERS = 200

_Details = tuple[tuple[str, str], ...]


def check_log(
    model: Model, scenario: Scenario, rows: Iterable[Row], file: str, *, exact: bool = False
) -> Results:
    """`file` is what the findings call the log."""
    watch = None
    try:
        watch = Watch(model, scenario, exact=exact)
        findings = list(_Wording(watch, file).findings(watch.follow(rows)))
    except InputError as error:
        findings = [bad_input(error)]
    except TooMuch as reason:
        findings = [finding("undecided", scenario.span, f"gave up on the log, as {reason}")]
    findings = [found._replace(scenario=scenario.name) for found in findings]
    model = model._replace(scenarios={scenario.name: scenario}, systems={})
    return Results(model, tuple(findings), logged=watch.rows if watch else 0)


class _Wording:
    def __init__(self, watch: Watch, file: str):
        self.watch = watch
        self.file = file
        self.scenario = watch.interaction.scenario

    def findings(self, outcome: Outcome) -> Iterator[Finding]:
        watch, name = self.watch, self.scenario.name
        lifelines = ", ".join(watch.interaction.lifelines)
        strangers = f"no row is from or to a lifeline of {name}, which has {lifelines or 'none'}"
        replay = watch.observer.replay
        if replay and replay.refusal:
            yield self._refused(replay.refusal)
        if outcome.gave_up:
            message = f"gave up on line {watch.line} of the log, as {outcome.gave_up}"
            yield finding("undecided", self._at(watch.line), message)
        elif outcome.failure:
            found = self._failed(outcome.failure)
            yield found._replace(help=strangers) if watch.rows and not watch.involved else found
        elif watch.rows and not watch.involved:
            yield finding("undecided", self.scenario.span, strangers)
        elif watch.vacuous and not replay:
            message = f"{name} asks for no message and lets any be left out: every log matches it"
            hint = "make it `visible` or `complete`, or let its loops turn at least once"
            yield finding("nothing-checked", self.scenario.span, message, help=hint)
        elif not (watch.vacuous or watch.matcher.took_a_row or (replay and replay.refusal)):
            yield from self._untouched()

    def _untouched(self) -> Iterator[Finding]:
        """The log matches only because all that the scenario draws may be skipped."""
        name, span = self.scenario.name, self.scenario.span
        drawn = [each.message.name for each in self.watch.interaction.arrows if not each.forbidden]
        if drawn and self.watch.rows:
            message = f"no row of the log matches a message of {name}, so nothing was checked"
            yield finding("undecided", span, message, details=(("drawn", quoted(drawn, "and")),))
        elif drawn:
            yield finding("nothing-checked", span, f"the log is empty, which {name} allows")

    def _failed(self, failure: Failure) -> Finding:
        if failure.kind == "flaw" and failure.flaw and failure.flaw[:2] != ("guard", "false"):
            return self._flawed(failure, failure.flaw)
        found = self._unexpected(failure) if failure.kind == "row" else self._short(failure)
        if not self.watch.matcher.thinned:
            return found
        message = f"{found.message}, unless by a match that was dropped as there were too many"
        return finding("undecided", found.span, message, details=found.details)

    def _unexpected(self, failure: Failure) -> Finding:
        row = failure.row
        assert row
        message = f"{self.scenario.name} does not allow `{_row(row)}` on line {row.line} of the log"
        details = (*self._why_not(failure.flaw), *self._progress(failure))
        return finding("message-order", self._at(row.line), message, details=details)

    def _short(self, failure: Failure) -> Finding:
        watch = self.watch
        end = f"tick {self.scenario.ticks} ends" if watch.timed_out else "the log ends"
        if watch.matcher.decided and not watch.timed_out:
            end = "every way on is closed"
        when = f"on line {watch.line}" if watch.line else "with no row"
        message = f"{end} {when}, before {self.scenario.name} is complete"
        details = self._progress(failure)
        if failure.row and failure.kind == "short":
            details += (("nearest", f"line {failure.row.line}: {_row(failure.row)}"),)
        details += self._why_not(failure.flaw)
        return finding("message-order", self._at(watch.line), message, details=details)

    def _flawed(self, failure: Failure, flaw: Flaw) -> Finding:
        where = f"on line {failure.row.line}" if failure.row else "at the end"
        where = f"{where} of {self.file}"
        details = (*self._values(flaw), *self._longest(failure.history))
        if flaw.kind == "neg":
            message = f"what {self.scenario.name} forbids has happened {where}"
            return finding("forbidden-scenario", flaw.span, message, details=details)
        text = flaw.formula.text if flaw.formula else ""
        if flaw.outcome == "undefined":
            message = f"`{text}` divides by zero {where}"
            return finding("division-by-zero", flaw.span, message, details=details)
        if flaw.outcome == "unknown":
            what = "is the argument" if flaw.kind == "argument" else "holds"
            hint = "each value that it reads must follow from the log, and have the type drawn"
            message = f"cannot tell whether `{text}` {what} {where}"
            return finding("undecided", flaw.span, message, details=details, help=hint)
        rule = "impossible-given" if flaw.kind == "given" else "state-invariant"
        return finding(rule, flaw.span, f"`{text}` does not hold {where}", details=details)

    def _refused(self, refusal: Refusal) -> Finding:
        row, lifeline, expected, waiting, unsure = refusal
        what = f"`{_row(row)}` on line {row.line} of the log" if row else "what it had put off"
        message = f"{lifeline.name}, whose machine is {lifeline.machine}, cannot go on with {what}"
        details = _captioned("expected", [f"to {each}" for each in expected] or ["nothing"], "or")
        details += (("put off", ", ".join(waiting)),) if waiting else ()
        if row and f"get {row.name}" in expected:
            details += (("because", "no guard holds, or a value does not fit"),)
        if unsure:
            message += ", in the runs that could be followed"
        span = self._at(row.line if row else self.watch.line)
        found = finding("undecided" if unsure else "message-order", span, message, details=details)
        return found._replace(severity="warning") if lifeline.guessed else found

    def _why_not(self, flaw: Flaw | None) -> _Details:
        if not flaw or not flaw.formula:
            return ()
        problem = "does not hold" if flaw.kind == "guard" else "is not what was logged"
        reason = f"the {flaw.kind} `{flaw.formula.text}` at {_place(flaw.span)} {problem}"
        return ("because", reason), *self._values(flaw)

    def _values(self, flaw: Flaw) -> _Details:
        lets = (check.let for check in self.watch.interaction.checks if check.let)
        ports = {let.name: ".".join(let.port) for let in lets if let.port}
        shown = {}
        for var in variables_in(flaw.formula.term) if flaw.formula else ():
            value = flaw.values.get(var.name)
            name = ports.get(var.name) or var.name.partition("#")[0]
            if var.name in self.watch.interaction.variables:
                shown[name] = "is not known" if value is None else f"= {show_logged(value)}"
        text = ", ".join(f"{name} {_shortened(value)}" for name, value in shown.items())
        return (("values", text),) if text else ()

    def _progress(self, failure: Failure) -> _Details:
        expected = self.watch.matcher.expected(failure)
        lines = list(dict.fromkeys(self._drawn(*event) for event in expected))
        if len(lines) > MOST_EXPECTED:
            lines[MOST_EXPECTED:] = [f"one of {len(lines) - MOST_EXPECTED:,} more"]
        listed = _captioned("expected", lines or ["nothing more"], "or")
        return *self._longest(failure.history), *listed

    def _longest(self, history: History) -> _Details:
        count = f"{history.length:,} row{'s' * (history.length != 1)}"
        lines = [f"line {row.line}: {_row(row)}" for row, _ in history.last]
        if history.length > len(lines):
            lines.insert(0, f"{count}, ending in")
        return _captioned("longest match", lines or ["no row"], "")

    def _drawn(self, arrow: Arrow, half: Half, values: Values) -> str:
        message = arrow.message
        args = ", ".join(self._argument(arg, values) for arg in message.args)
        call = show_call(message.name, None) + (f"({args})" if args else "")
        text = _arrow(
            arrow.sender, arrow.receiver, call, "receive" if half == "receive" else "whole"
        )
        return f"{text}  ({_place(message.span)})"

    def _argument(self, argument: Argument, values: Values) -> str:
        if isinstance(argument, AnyValue):
            return "..."
        with suppress(ZeroDivisionError):
            if (value := self.watch.judge.value(argument.term, values)) is not None:
                return _shortened(show_logged(value))
        return argument.text

    def _at(self, line: int) -> Span:
        return Span(self.file, max(line, 1))


def _captioned(caption: str, lines: list[str], then: str) -> _Details:
    return tuple((then if at else caption, line) for at, line in enumerate(lines))


def _row(row: Row) -> str:
    return _shortened(_arrow(row.sender, row.receiver, show_call(row.name, row.args), row.half))


def _arrow(sender: str, receiver: str, call: str, half: Half) -> str:
    ends = [show_call(end, None) if end else "" for end in (sender, receiver)]
    text = f"{' -> '.join(ends).strip()} : {call}" if any(ends) else call
    return text if half == "whole" else f"{half} {text}"


def _place(span: Span) -> str:
    return f"{span.file}:{span.line}"


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
