"""`invcheck explain`: what a rule means."""

import argparse

from invcheck.cli.configuration import rule
from invcheck.cli.shared import write
from invcheck.report import rules


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rule", nargs="?", type=rule, metavar="RULE", help="without one, every rule is listed"
    )
    parser.add_argument(
        "--format",
        choices=("text", "markdown"),
        default="text",
        help="markdown with no RULE gives the whole reference (default text)",
    )


def run(args: argparse.Namespace) -> int:
    markdown = args.format == "markdown"
    if args.rule:
        write((rules.section if markdown else rules.explanation)(rules.rules()[args.rule]))
    else:
        write(rules.reference() if markdown else rules.listing())
    return 0
