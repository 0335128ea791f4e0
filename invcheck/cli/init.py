"""`invcheck init`: the guessed bindings, in a file for the user to confirm."""

import argparse
import os
import sys
from pathlib import Path

from invcheck.api import load
from invcheck.cli.shared import UsageError, add_output
from invcheck.notations.inv import bindings

_FILE_NAME = "bindings.inv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        default=[Path()],
        metavar="PATH",
        help=f"files and folders (default .); {_FILE_NAME} goes into the folder that holds them",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> int:
    output: Path = args.output or _folder_holding(args.paths) / _FILE_NAME
    if os.path.lexists(output):
        raise UsageError(f"{output} exists, and is not written over; name another file with -o")
    model = load(*args.paths, tolerant=True)
    unread = [f for f in model.findings if f.rule == "input" and f.severity == "error"]
    for error in unread:
        print(f"error: {error.span}: {error.message}", file=sys.stderr)
    if not (model.machines or model.scenarios or unread):
        raise UsageError("found no machine or scenario")
    if text := bindings.write(model):
        _create(output, text)
        print(f"wrote {output}: read it, correct it, and run `invcheck check` again")
    else:
        print("no binding was guessed, so nothing was written")
    return 2 if unread else 0


def _folder_holding(paths: list[Path]) -> Path:
    folders = [(path if path.is_dir() else path.parent).absolute() for path in paths]
    folder = Path(os.path.commonpath(folders))
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


def _create(output: Path, text: str) -> None:
    try:
        with output.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from None
