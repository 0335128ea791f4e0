"""What `pcnf` and `prove` share: a formula on the command line, and its variables' types."""

import argparse

from invcheck.cli.shared import UsageError
from logic.errors import FormulaError
from logic.queries import typed
from logic.terms import Term


def add_formula(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("formula", metavar="FORMULA", help="such as 'x > 30 implies x > 10'")
    parser.add_argument(
        "--var",
        action="append",
        default=[],
        metavar="'x: int'",
        help="declare variables; the others get their types from use, and numbers are real",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def formula_of(args: argparse.Namespace) -> Term:
    types: dict[str, str] = {}
    for declaration in args.var:
        names, _, sort = declaration.partition(":")
        if not names.strip() or not sort.strip():
            raise UsageError(f"--var takes a name and a type, as in 'x: int', not `{declaration}`")
        types |= {name.strip(): sort.strip() for name in names.split(",")}
    try:
        typed(types=types)
    except FormulaError as error:
        raise UsageError(f"in --var: {error} {error.hint}".strip()) from None
    try:
        return typed(args.formula, types=types)[0]
    except FormulaError as error:
        short = error.offset is not None and len(args.formula) < 200 and "\n" not in args.formula
        pointer = f"\n  {args.formula}\n  {' ' * (error.offset or 0)}^" if short else ""
        raise UsageError(f"{error}{f' ({error.hint})' if error.hint else ''}{pointer}") from None
