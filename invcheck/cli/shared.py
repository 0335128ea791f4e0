"""What several commands need: common options, picking from the model, and writing output."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from logic.errors import did_you_mean
from logic.limits import DEFAULT_EFFORT
lazy from invcheck.api import load
lazy from invcheck.model.document import Model


class UsageError(Exception):
    """The command line asks for something that cannot be done. The exit status is 2."""


def add_bind(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bind",
        action="append",
        default=[],
        type=_binding,
        metavar="LIFELINE=MACHINE",
        help="give a lifeline its machine, where the names do not tell",
    )


def add_effort(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--effort",
        type=positive,
        metavar="N",
        help=f"the solver's budget for one question, in its own steps (default {DEFAULT_EFFORT})",
    )


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to this file")


def positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or not 0 < int(text) < 2**32:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1 to {2**32 - 1}")
    return int(text)


def _binding(text: str) -> tuple[str, str]:
    lifeline, _, machine = text.rpartition("=")
    if not lifeline or not machine:
        raise argparse.ArgumentTypeError(f"`{text}` is not LIFELINE=MACHINE")
    return lifeline.strip(), machine.strip()


def sound_model(paths: list[Path], bind: Mapping[str, str] | None = None) -> Model:
    """Load a model for a command that cannot go on past an input error."""
    model = load(*paths, bind=bind, tolerant=True)
    errors = [f for f in model.findings if f.rule == "input" and f.severity == "error"]
    if errors:
        lines = (f"{f.span}: {f.message}" + (f" ({f.help})" if f.help else "") for f in errors)
        raise UsageError("\nerror: ".join(lines))
    return model


def pick[Thing](things: Mapping[str, Thing], name: str | None, kind: str) -> Thing:
    """The thing of that name, or the only one. `--KIND NAME` is the option that names it."""
    if name is None and len(things) == 1:
        return next(iter(things.values()))
    if name is not None and name in things:
        return things[name]
    if not things:
        raise UsageError(f"found no {kind}")
    choices = did_you_mean(name or "", things) or f"there are {', '.join(things)}"
    problem = f"no {kind} is named `{name}`" if name else f"choose one with --{kind} NAME"
    raise UsageError(f"{problem}: {choices}")


def write(text: str, output: Path | None = None, model: Model | None = None) -> None:
    """Write a result to standard output, or to a file that the model was not read from."""
    if output is None:
        sys.stdout.write(text)
        return
    files = (*model.sources, *model.included) if model and output.exists() else ()
    if output.resolve() in {Path(file).resolve() for file in files}:
        raise UsageError(f"{output} is part of the model, and is not written over")
    try:
        output.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from None
