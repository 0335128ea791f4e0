"""`invcheck zones`."""

import argparse
from pathlib import Path

from invcheck.api import check
from invcheck.cli.shared import UsageError, add_bind, add_effort, add_output, sound_model, write
from invcheck.report import zones
from invcheck.report.page import Page
from logic.limits import DEFAULT_EFFORT
lazy from invcheck.report.zone_diagrams import render


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files and folders")
    add("--format", choices=("text", "json", "plantuml", "mermaid"), default="text")
    add_output(parser)
    add("--start", choices=("initial", "any"), default="initial", help="where machines may begin")
    add_bind(parser)
    add_effort(parser)


def run(args: argparse.Namespace) -> int:
    """Showing zones judges nothing, so only a scenario without any machine gives a status."""
    model = sound_model(args.paths, dict(args.bind))
    if not model.scenarios:
        raise UsageError("found no scenario")
    effort = args.effort or DEFAULT_EFFORT
    results = check(model, start=args.start, effort=effort, bands=True, zones_only=True)
    if args.format == "text" and not args.output:
        zones.layout(results, Page.for_terminal()).print()
    elif args.format in ("text", "json"):
        text = (
            zones.as_json(results)
            if args.format == "json"
            else zones.layout(results, Page()).plain()
        )
        write(text, args.output, model)
    else:
        write(render(results, args.format), args.output, model)
    return 0 if results.bands else 3
