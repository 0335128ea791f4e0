"""`invcheck monitor`."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from invcheck.cli.shared import UsageError, add_bind, write
from invcheck.model.choosing import NoSuchScenario
from invcheck.monitoring import monitor


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="the scenario, and any machines")
    add("log", metavar="LOG", help="a JSON Lines file, or - for standard input")
    add("--scenario", metavar="NAME", help="which scenario, if there are several")
    add("--exact", action="store_true", help="allow no message before or after the scenario")
    add("--format", choices=("text", "json"), default="text")
    add_bind(parser)


def run(args: argparse.Namespace) -> int:
    log = sys.stdin.buffer if args.log == "-" else args.log
    try:
        results = monitor(
            args.paths, log, scenario=args.scenario, exact=args.exact, bind=dict(args.bind)
        )
    except NoSuchScenario as error:
        raise UsageError(f"{error} (see --scenario)") from None
    write(import_module(f"invcheck.report.{args.format}").render(results))
    return results.status
