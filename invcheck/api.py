"""The Python API. It prints nothing, never exits, and may be called from several threads."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal
lazy from concurrent.futures import Executor

lazy from rich.text import Text

from invcheck.model.document import Document, Model, Synonym
from invcheck.model.findings import finding
from invcheck.model.machine import Machine
from invcheck.model.resolve import resolve
from invcheck.model.results import Options, Results
from invcheck.model.source import InputError as InputError
from invcheck.model.source import Span
from invcheck.notations.files import read_paths
from logic.limits import DEFAULT_EFFORT
lazy from invcheck.checks.everything import check_model
lazy from invcheck.checks.guard_query import guard_in_state
lazy from invcheck.checks.selection import selected
lazy from invcheck.report import json, text
lazy from invcheck.spreading import spread
lazy from logic.queries import Satisfiability, parse, satisfiability
lazy from logic.solver import Solver

type Source = str | PathLike[str]


class Report(Results):
    """What `check` found. `str(report)` is the terminal report, and rich prints it in colour."""

    def to_json(self) -> str:
        return json.render(self)

    def __str__(self) -> str:
        return text.render(self)

    def __bool__(self) -> bool:
        raise TypeError("a report has no truth value: use .ok")

    def __repr__(self) -> str:
        return f"<Report: status {self.status}, {len(self.findings)} findings>"

    def __rich__(self) -> Text:
        return text.layout(self).rich()


def load(*paths: Source, bind: Mapping[str, str] | None = None, tolerant: bool = False) -> Model:
    """Read files and folders, by default the current one, into one model.

    Raises `InputError` at the first mistake. If `tolerant`, mistakes go into `findings` instead,
    and the model has what could be read.
    """
    named = [Path(path) for path in paths] or [Path()]
    documents = read_paths(named)
    synonyms = [Synonym(line, machine, Span("--bind")) for line, machine in (bind or {}).items()]
    model = resolve([*documents, Document("--bind", binds=synonyms)] if synonyms else documents)
    errors = [f for f in model.findings if f.rule == "input" and f.severity == "error"]
    if not (errors or model.machines or model.scenarios):
        message = "found no state machine and no sequence diagram"
        errors = [finding("input", Span(path.as_posix()), message) for path in named]
        model = model._replace(findings=(*model.findings, *errors))
    if errors and not tolerant:
        raise InputError(errors[0].span, errors[0].message, errors[0].help)
    return model


def check(
    *paths: Source | Model,
    bind: Mapping[str, str] | None = None,
    zones_only: bool = False,
    start: Literal["initial", "any"] = "initial",
    effort: int = DEFAULT_EFFORT,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    strict: bool = False,
    bands: bool = False,
    jobs: int | None = 1,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Apply every rule to files and folders, or to a loaded model. Bad input is a finding too.

    The work goes to `executor` if there is one, else to `jobs` processes; with `jobs=None`, to as
    many as pay. `progress` is called with the number of tasks done, and of all.
    """
    if start not in ("initial", "any"):
        raise ValueError(f"start is 'initial' or 'any', not {start!r}")
    sources = [path for path in paths if not isinstance(path, Model)]
    models = [path for path in paths if isinstance(path, Model)]
    if models and (len(paths) > 1 or bind):
        raise ValueError("a loaded model is checked alone, with the bindings that it has")
    model = models[0] if models else load(*sources, bind=bind, tolerant=True)
    run = partial(spread, jobs=jobs, executor=executor, progress=progress)
    results = check_model(model, Options(zones_only, start, effort, bands), run)
    return Report(**vars(replace(selected(results, select, ignore), strict=strict)))


def guard_satisfiable(
    machine: Machine, state: str, guard: object, *, effort: int = DEFAULT_EFFORT
) -> Satisfiability:
    """Whether the guard can hold in the state, given its predicate and those around it.

    Raises `logic.FormulaError` for an unknown state or name, or a guard that is no condition.
    """
    return satisfiability(guard_in_state(machine, state, parse(guard)), Solver(effort))
