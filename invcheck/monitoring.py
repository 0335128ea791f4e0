"""Checking what a program did against a scenario: from a log, or as it is recorded in a test."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import IO, cast

from invcheck.api import load
from invcheck.checks.logs import check_log
from invcheck.model.choosing import chosen_scenario
from invcheck.model.document import Model
from invcheck.model.results import Results
from invcheck.model.source import InputError, Span
from invcheck.notations.log import lines_of, read_rows
from invcheck.spies import Calls, Watcher, spy_on
lazy from invcheck.report.text import render

_Path = str | PathLike[str]


def monitor(
    paths: _Path | Iterable[_Path],
    log: _Path | IO[bytes],
    *,
    scenario: str | None = None,
    exact: bool = False,
    bind: Mapping[str, str] | None = None,
) -> Results:
    """Check a JSON Lines log, given as a path or a binary stream, against a scenario in `paths`.

    With `exact`, the log may hold nothing before or after the scenario.
    """
    model = load(*_listed(paths), bind=bind, tolerant=True)
    if isinstance(log, str | PathLike):
        return _checked(model, scenario, _lines_in(Path(log)), Path(log).as_posix(), exact)
    return _checked(model, scenario, lines_of(log), str(getattr(log, "name", "<log>")), exact)


class Recorder:
    """Records messages, and checks them against a diagram. Relative paths start at `folder`."""

    def __init__(self, folder: _Path = "."):
        self.lines: list[str] = []
        """The log so far, as JSON Lines."""
        self._folder = Path(folder)
        self._calls = Calls()

    def record(self, sender: str | None, receiver: str | None, name: str, *args: object) -> None:
        """Note one message. Its arguments are kept as they are now."""
        row = {"from": sender, "to": receiver, "name": name, "args": list(map(_plain, args))}
        self.lines.append(json.dumps(row))

    def spy[Thing](
        self, target: Thing, lifeline: str, *, caller: str | None = None, replies: bool = False
    ) -> Thing:
        """A stand-in for `target` that records each call of a public method as a message.

        The sender is the lifeline whose method is running, or else `caller`. With `replies`, a
        return is a message back, with the method's name and its result.
        """
        watcher = Watcher(self._calls, self.record, lifeline, caller, replies)
        return cast("Thing", spy_on(target, watcher))

    def check(self, *paths: _Path, scenario: str | None = None, exact: bool = False) -> Results:
        model = load(*[self._folder / path for path in paths], tolerant=True)
        return _checked(model, scenario, map(str.encode, self.lines), "<recorded>", exact)

    def assert_matches(
        self, *paths: _Path, scenario: str | None = None, exact: bool = False
    ) -> None:
        """Raise `AssertionError` with the report, unless the messages so far are a match."""
        __tracebackhide__ = True
        results = self.check(*paths, scenario=scenario, exact=exact)
        if not results.ok:
            raise AssertionError(f"the recorded messages do not match\n\n{render(results)}")


def _plain(value: object) -> object:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        number = Fraction(value)
        return number.numerator if number.denominator == 1 else str(number)
    try:
        return json.loads(json.dumps(value, default=str))
    except TypeError, ValueError:
        return str(value)


def _checked(
    model: Model, name: str | None, lines: Iterable[bytes], file: str, exact: bool
) -> Results:
    unread = Results(model, model.findings, logged=0)
    if unread.status == 2:
        return unread
    scenario = chosen_scenario(model, name)
    results = check_log(model, scenario, read_rows(lines, file), file, exact=exact)
    noted = [found for found in model.findings if found.scenario in ("", scenario.name)]
    return replace(results, findings=(*noted, *results.findings))


def _listed(paths: _Path | Iterable[_Path]) -> list[_Path]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def _lines_in(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as stream:
            yield from lines_of(stream)
    except OSError as error:
        raise InputError(Span(path.as_posix()), f"cannot read the log: {error.strerror}") from None
