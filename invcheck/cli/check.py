"""`invcheck check`. An option that is not given is `None`, so that a setting can stand in."""

import argparse
import os
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from invcheck.api import check
from invcheck.cli import configuration
from invcheck.cli.progress import progress_bar
from invcheck.cli.shared import UsageError, add_bind, add_effort, add_output, positive, write
from invcheck.model.results import Results
from invcheck.notations.files import TEXT_READERS, XML_READERS, read_file
from logic.limits import DEFAULT_EFFORT
lazy from invcheck.checks.coverage import shortfalls
lazy from invcheck.cli.smtlib import write_scripts
lazy from invcheck.report.page import Page

_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("paths", "select", "ignore", "bind"), ()),
    **dict.fromkeys(("strict", "zones_only", "coverage"), False),
    **dict.fromkeys(("min_coverage", "min_checked"), 0),
    "start": "initial",
    "effort": DEFAULT_EFFORT,
    "jobs": None,
    "format": "text",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTION ...] [PATH ...]"
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="files and folders (default .)"
    )
    _add_checking(parser.add_argument_group("checking"))
    _add_rules(parser.add_argument_group("rules", "`invcheck explain` lists them"))
    _add_reporting(parser.add_argument_group("report"))
    where = "the nearest invcheck.toml, or [tool.invcheck] in pyproject.toml, gives defaults"
    add = (
        parser.add_argument_group("configuration", where)
        .add_mutually_exclusive_group()
        .add_argument
    )
    add("--config", type=Path, metavar="FILE", help="read this file instead")
    add("--isolated", action="store_true", help="read no configuration")


def _add_checking(group: Any) -> None:
    add = group.add_argument
    add_bind(group)
    add(
        "--start",
        choices=configuration.STARTS,
        help="with `any`, machines may begin in any state that they can reach",
    )
    add("--zones-only", action=argparse.BooleanOptionalAction, help="judge by S → I alone")
    add_effort(group)
    add("--jobs", type=positive, metavar="N", help="processes to use (default as many as pay)")


def _add_rules(group: Any) -> None:
    def rules(text: str) -> list[str]:
        return [configuration.rule(name) for name in text.split(",")]

    add = group.add_argument
    names = {"action": "extend", "type": rules, "metavar": "RULE,..."}
    add("--select", **names, help="report only these, and input errors, and what is undecided")
    add("--ignore", **names, help="do not report these")
    add("--strict", action=argparse.BooleanOptionalAction, help="let warnings fail the check")
    percent = {"type": configuration.percentage, "metavar": "PERCENT"}
    add("--min-coverage", **percent, help="fail if fewer of the transitions are exercised")
    add("--min-checked", **percent, help="fail if fewer of the messages are checked")


def _add_reporting(group: Any) -> None:
    add = group.add_argument
    add(
        "--format",
        choices=configuration.FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(configuration.FORMATS)} (default text; the last two draw failing runs)",
    )
    add_output(group)
    add("-v", "--verbose", action="store_true", help="show notes, and cut no list short")
    add(
        "--coverage",
        action=argparse.BooleanOptionalAction,
        help="list the transitions not exercised and the messages not checked",
    )
    add("--smtlib", type=Path, metavar="DIR", help="write each S → I there as an SMT-LIB script")


def run(args: argparse.Namespace) -> int:
    _fill_in(args, {} if args.isolated else configuration.settings(args.config))
    if args.output and os.path.isfile(args.output) and _is_precious(args.output):  # noqa: PTH113
        raise UsageError(f"{args.output} holds a model or settings, and is not written over")
    with progress_bar() as progress:
        results: Results = check(
            *args.paths,
            bind=dict(args.bind),
            zones_only=args.zones_only,
            start=args.start,
            effort=args.effort,
            select=args.select,
            ignore=args.ignore,
            strict=args.strict,
            bands=args.format == "html",
            jobs=args.jobs,
            progress=progress,
        )
    if (args.min_coverage or args.min_checked) and "coverage" not in args.ignore:
        found = (*results.findings, *shortfalls(results, args.min_coverage, args.min_checked))
        results = replace(results, findings=tuple(sorted(found, key=lambda f: f.span[:3])))
    _report(results, args)
    if args.smtlib:
        write_scripts(results, args.smtlib)
    return results.status


def _fill_in(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    """Options beat settings, except that `--ignore` and `--bind` add to them."""
    configured = _DEFAULTS | settings
    still_ignored = [rule for rule in configured.pop("ignore") if rule not in (args.select or ())]
    args.ignore = [*still_ignored, *(args.ignore or ())]
    args.bind = [*configured.pop("bind"), *args.bind]
    for key, value in configured.items():
        if getattr(args, key) in (None, []):
            setattr(args, key, value)


def _is_precious(file: Path) -> bool:
    """`write` spares the files that were checked. This is for settings, and for other models."""
    suffix = file.suffix.lower()
    if suffix not in TEXT_READERS | XML_READERS:
        return suffix == ".toml"
    held = read_file(file)
    parts = held.machines, held.scenarios, held.systems, held.extensions, held.broken
    return any(parts) or suffix == ".inv" or bool(held.text and held.findings)


def _report(results: Results, args: argparse.Namespace) -> None:
    def module(name: str) -> Any:
        return import_module(f"invcheck.report.{name}")

    if args.format == "text":
        blank = Page() if args.output else Page.for_terminal()
        page = module("text").layout(results, blank, verbose=args.verbose)
        for line in module("coverage").lines(results) if args.coverage else ():
            page.add((line, ""))
        if not args.output:
            page.print()
            return
        text = page.plain()
    elif args.format == "json" and args.coverage:
        content = module("json").document(results)
        text = module("json").dumped(content | {"coverage": module("coverage").document(results)})
    elif args.format in ("plantuml", "mermaid"):
        text = module("run_diagrams").render(results, args.format)
    else:
        text = module(args.format).render(results)
    write(text, args.output, results.model)
    if args.coverage and args.format not in ("text", "json", "html"):
        print(*module("coverage").lines(results), sep="\n", file=sys.stderr)
