"""What a benchmark is: a generator of inputs, and commands with the answers they must give."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple


class Run(NamedTuple):
    """A shell command, run in the job's folder. `read` takes its answer from what it prints."""

    command: str
    read: Callable[[str], object]
    expected: object
    status: int = 0
    name: str = "invcheck"


class Job(NamedTuple):
    """`build` writes the inputs and returns our run, then each way of running the peer."""

    name: str
    description: str
    build: Callable[[Path, Random], list[Run]]
    speedup: float | None = None
    seconds: float | None = None
    megabytes: float | None = None


def matches(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.MULTILINE).findall


def write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def proving(folder: Path, model: Iterable[str], by: str = "run") -> Run:
    """Check a model that has no fault and one invariant, which must be proved in the given way."""
    write(folder / "model.inv", model)
    return Run("invcheck check model.inv", matches(r"proved by (\w+)"), [by])
