"""`invcheck check`."""

import argparse
from importlib import import_module
from pathlib import Path

from invcheck.api import check
from invcheck.cli.shared import add_bind, add_effort, add_output, positive, write
from invcheck.report.page import Page
from invcheck.report.text import layout
from logic.limits import DEFAULT_EFFORT


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files and folders (default: .)")
    add("--format", choices=("text", "json"), default="text")
    add_output(parser)
    add("-v", "--verbose", action="store_true", help="show notes, and cut no list short")
    add("--zones-only", action="store_true", help="judge invariants by S → I alone")
    add("--start", choices=("initial", "any"), default="initial", help="where machines may begin")
    add_bind(parser)
    add_effort(parser)
    add("--jobs", type=positive, metavar="N", help="processes to use (default: as many as pay)")


def run(args: argparse.Namespace) -> int:
    report = check(
        *args.paths,
        bind=dict(args.bind),
        zones_only=args.zones_only,
        start=args.start,
        effort=args.effort or DEFAULT_EFFORT,
        jobs=args.jobs,
    )
    if args.format == "text" and not args.output:
        layout(report, Page.for_terminal(), verbose=args.verbose).print()
    else:
        render = import_module(f"invcheck.report.{args.format}").render
        write(render(report), args.output, report.model.sources)
    return report.status
