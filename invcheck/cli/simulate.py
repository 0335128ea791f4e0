"""`invcheck simulate`."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from invcheck.checks.faults import fault_message
from invcheck.cli.shared import UsageError, pick, sound_model, write
from invcheck.model.machine import Machine
from invcheck.model.names import loose
from invcheck.model.resolve.formulas import typed
from invcheck.model.source import Formula, InputError, Span
from invcheck.notations.label import read_arguments
from invcheck.notations.scanning import Text, read_formula, unquoted
from invcheck.report.simulation import Line, as_json, as_text
from invcheck.search.simulation import Result, Simulation, Stopped
from invcheck.semantics.machine.moments import OPEN, Occurrence, Output, TooComplex
from invcheck.semantics.notes import state_names
from logic.definedness import defined
from logic.errors import did_you_mean
from logic.fold import substitute, within
from logic.sorts import UNTYPED, Sort
from logic.terms import TRUE, Const, Term
from logic.typecheck import Scope

_PLACE = Span("--events")
_FIX = re.compile(r"(\w+)\s*:?=\s*(.+)")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="the machine's file, and any that it needs",
    )
    add("--machine", metavar="NAME", help="which machine, if there are several")
    add(
        "--events",
        metavar="a,b(3),c",
        help="the inputs: events, `after`, `when`, or `x=3` to fix an open variable "
        "(default: ask at a prompt)",
    )
    add("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> int:
    machines = sound_model(args.paths).machines
    used = {vertex.submachine for machine in machines.values() for vertex in machine.vertices}
    outermost = {name: machine for name, machine in machines.items() if name not in used}
    session = _Session(pick(machines if args.machine else outermost, args.machine, "machine"))
    asking = args.events is None and args.format == "text"
    inputs = session.prompts() if args.events is None else _items(args.events)
    lines: list[Line] = []
    error = None
    try:
        for line in session.lines(inputs, forgiving=asking and sys.stdin.isatty()):
            if asking:
                print(as_text([line]), end="", flush=True)
            else:
                lines.append(line)
    except Stopped as stop:
        fault = stop.fault
        error = (
            f"{fault.span}: {fault.rule}: {fault_message(fault.rule, fault.subject)}"
            if fault
            else str(stop)
        )
    except TooComplex:
        error = "a step has too many outcomes to list"
    write(as_json(lines, error) if args.format == "json" else as_text(lines, error))
    return 1 if error else 0


def _items(text: str) -> list[str]:
    if "(" not in text and '"' not in text:
        return [item for item in map(str.strip, text.split(",")) if item]
    return [part.text for part in Text(text, _PLACE).split(",")]


class _Session:
    def __init__(self, machine: Machine):
        self.machine = machine
        self.simulation = Simulation(machine)
        self.stepper = stepper = self.simulation.stepper
        self._event = cache(self._read_event)
        self._states = cache(lambda config: state_names(stepper, config))
        names = (name if name in stepper.layout.declared else "[" for name in stepper.layout.names)
        self._shown = [(at, name) for at, name in enumerate(names) if name[0] != "["]

    def lines(self, inputs: Iterable[str], *, forgiving: bool) -> Iterator[Line]:
        yield self._line(None, self.simulation.start())
        for text in inputs:
            try:
                yield self._line(text, self._apply(text))
            except InputError as error:
                message = f"in `{text}`: {error.message}" + f" ({error.hint})" * bool(error.hint)
                if not forgiving:
                    raise UsageError(message) from None
                print(f"error: {message}", file=sys.stderr)

    def prompts(self) -> Iterator[str]:
        if sys.stdin.isatty():
            print("Type an event, or `x=3` to fix an open variable. Ctrl-D ends.", file=sys.stderr)
        while True:
            if sys.stdin.isatty():
                config = self.simulation.moment.config
                routes = (r for s in config.active for r in self.stepper.routes.of(s).optional)
                timed = [r.trigger.kind for r in routes if r.trigger.kind in ("after", "when")]
                choices = ", ".join(dict.fromkeys([*self.stepper.expected(config), *timed]))
                print(f"[{choices}] > ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                return
            yield from _items(line)

    def _apply(self, text: str) -> Result:
        if event := self._event(text):
            return self.simulation.offer(event)
        if not (fix := _FIX.fullmatch(text)):
            return self.simulation.take_optional(text)
        sorts = {name: self.stepper.layout.sorts[at] for at, name in self._shown}
        if fix[1] not in sorts:
            raise InputError(_PLACE, f"unknown variable `{fix[1]}`", did_you_mean(fix[1], sorts))
        return self.simulation.fix(
            fix[1], _constant(read_formula(Text(fix[2], _PLACE)), sorts[fix[1]])
        )

    def _read_event(self, text: str) -> Occurrence | None:
        triggers = self.machine.triggers
        if text in triggers:
            return Occurrence(text)
        head, rest = Text(text, _PLACE).partition("(")
        name = unquoted(head.text)
        if _FIX.fullmatch(text) or (
            name in ("after", "when", "completion") and name not in triggers
        ):
            return None
        if name not in triggers and not self.machine.dialect.event_prefixes:
            name = next((known for known in triggers if loose(known) == loose(name)), name)
        sorts = [parameter.sort for parameter in self.machine.parameters.get(name, ())]
        args = zip(read_arguments(rest[:-1]), sorts, strict=False)
        values = (
            _constant(a, sort) if isinstance(a, Formula) and sort != UNTYPED else OPEN
            for a, sort in args
        )
        return Occurrence(name, tuple(values))

    def _line(self, event: str | None, result: Result) -> Line:
        terms = result.moment.values
        values = {name: _value(terms[at]) for at, name in self._shown}
        outputs = [_output(output) for output in result.outputs]
        kind = result.kind
        if kind == "lost" and event and (occurrence := self._event(event)):
            kind = kind if occurrence.name in self.machine.triggers else "unknown"
        return Line(event, kind, self._states(result.moment.config), values, outputs, result.chose)


def _constant(formula: Formula, sort: Sort) -> Const:
    term = typed(formula, Scope({}), sort).term
    value = substitute(term, {})
    if not isinstance(value, Const) or substitute(defined(term), {}) is not TRUE:
        raise InputError(_PLACE, f"`{formula.text}` has no value")
    if within(value, sort.low, sort.high) is not TRUE:
        raise InputError(_PLACE, f"`{formula.text}` is outside the type {sort}")
    return value


def _value(term: Term) -> object:
    return term.value if type(term) is Const and term is not OPEN else None


def _output(output: Output) -> str:
    if output.kind in ("new", "delete"):
        return f"{output.kind} {output.name}".strip()
    target = f"{output.target}." if _value(output.target) else ""
    args = ", ".join("..." if _value(arg) is None else str(arg) for arg in output.args)
    return f"{target}{output.name}" + (f"({args})" if args else "")
