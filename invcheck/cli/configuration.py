"""Settings for `invcheck check`, from `invcheck.toml` or `[tool.invcheck]` in `pyproject.toml`.

A key has the name of its option, and is checked by the same function.
"""

import argparse
import os
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any
lazy import tomllib

from invcheck.checks.selection import UnknownRule, rule_named
from invcheck.cli.shared import positive
from invcheck.model.source import InputError, Span
from invcheck.notations.files import read_text
from logic.errors import did_you_mean

FORMATS = ("text", "json", "sarif", "junit", "github", "html", "plantuml", "mermaid")
STARTS = ("initial", "any")

_OWN_FILE, _SHARED_FILE = "invcheck.toml", "pyproject.toml"


def rule(name: str) -> str:
    try:
        return rule_named(name.strip().lower())
    except UnknownRule as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def percentage(text: str) -> Fraction:
    number = text.removesuffix("%")
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,20})?", number) or Fraction(number) > 100:
        raise argparse.ArgumentTypeError(f"`{text}` is not a percentage from 0 to 100")
    return Fraction(number)


def _typed(value: Any, description: str, *types: type) -> Any:
    if type(value) not in types:
        raise argparse.ArgumentTypeError(f"it must be {description}")
    return value


def _flag(value: Any) -> Any:
    return _typed(value, "true or false", bool)


def _whole(value: Any) -> int:
    return positive(str(_typed(value, "a whole number", int)))


def _percentage(value: Any) -> Fraction:
    return percentage(str(_typed(value, "a number", int, float)))


def _strings(value: Any) -> list[str]:
    description = "a list of strings"
    return [_typed(each, description, str) for each in _typed(value, description, list)]


def _rules(value: Any) -> list[str]:
    return [rule(name) for name in _strings(value)]


def _bindings(value: Any) -> list[tuple[str, str]]:
    description = "a table that gives each lifeline the name of a machine"
    pairs = _typed(value, description, dict).items()
    return [(lifeline, _typed(machine, description, str)) for lifeline, machine in pairs]


def _one_of(choices: tuple[str, ...]) -> Callable[[Any], Any]:
    def chosen(value: Any) -> Any:
        if value not in choices:
            raise argparse.ArgumentTypeError(f"it must be one of {', '.join(choices)}")
        return value

    return chosen


KEYS: dict[str, Callable[[Any], Any]] = {
    "paths": _strings,
    "select": _rules,
    "ignore": _rules,
    "strict": _flag,
    "bind": _bindings,
    "start": _one_of(STARTS),
    "zones-only": _flag,
    "effort": _whole,
    "jobs": _whole,
    "format": _one_of(FORMATS),
    "coverage": _flag,
    "min-coverage": _percentage,
    "min-checked": _percentage,
}


def settings(file: Path | None) -> dict[str, Any]:
    """The settings in that file, or else in the nearest one, under the names that argparse uses."""
    for candidate in [file] if file else _nearest_first():
        text = read_text(candidate)
        if not file and candidate.name == _SHARED_FILE and "invcheck" not in text:
            continue
        if (table := _table(candidate, text)) is not None:
            return _checked(table, candidate, text)
    if file:
        raise InputError(Span(file.as_posix()), "the file has no `[tool.invcheck]`")
    return {}


def _nearest_first() -> Iterator[Path]:
    """The files in the current folder and those above it, up to the top of the repository."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        files = (folder / _OWN_FILE, folder / _SHARED_FILE)
        yield from (Path(os.path.relpath(file)) for file in files if file.is_file())
        if (folder / ".git").exists():
            return


def _table(file: Path, text: str) -> Any:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        at = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        place = Span(file.as_posix(), int(at[1]), int(at[2])) if at else Span(file.as_posix())
        raise InputError(place, f"this is not TOML: {str(error).split(' (at ')[0]}") from None
    tools = document.get("tool")
    if file.name == _SHARED_FILE:
        return tools.get("invcheck") if isinstance(tools, dict) else None
    return document


def _checked(table: Any, file: Path, text: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(_place("invcheck", file, text), "`tool.invcheck` must be a table")
    checked = {}
    for key, value in table.items():
        if key not in KEYS:
            hint = did_you_mean(key, KEYS) or f"the keys are {', '.join(KEYS)}"
            raise InputError(_place(key, file, text), f"unknown key `{key}`", hint)
        try:
            checked[key.replace("-", "_")] = KEYS[key](value)
        except argparse.ArgumentTypeError as error:
            raise InputError(_place(key, file, text), f"`{key}` is wrong: {error}") from None
    if "paths" in checked:
        checked["paths"] = [Path(os.path.normpath(file.parent / p)) for p in checked["paths"]]
    return checked


def _place(key: str, file: Path, text: str) -> Span:
    """Where the key is written. `tomllib` keeps no positions, so it is looked for."""
    start = max(text.find("tool.invcheck"), 0) if file.name == _SHARED_FILE else 0
    written = re.compile(rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=.\]]""", re.MULTILINE)
    found = written.search(text, text.rfind("\n", 0, start) + 1)
    return Span(file.as_posix(), text.count("\n", 0, found.start() if found else start) + 1)
