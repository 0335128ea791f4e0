"""`invcheck pcnf`."""

import argparse

from invcheck.cli.formulas import add_formula, formula_of
from invcheck.cli.shared import write
from invcheck.report.json import dumped
from logic.pcnf import stages, to_pcnf


def configure(parser: argparse.ArgumentParser) -> None:
    add_formula(parser)
    parser.add_argument("--steps", action="store_true", help="show the formula after each stage")


def run(args: argparse.Namespace) -> int:
    formula = formula_of(args)
    normal = to_pcnf(formula)
    steps = [(stage, str(term)) for stage, term in stages(formula)] if args.steps else []
    if args.format == "json":
        content = {
            "pcnf": str(normal),
            "prefix": [[kind, var.name, str(var.sort)] for kind, var in normal.prefix],
            "clauses": [list(map(str, clause)) for clause in normal.clauses],
            "definitions": [var.name for var in normal.definitions],
        }
        write(dumped({**content, "steps": steps} if steps else content))
    else:
        write("".join(f"{stage:<21} {text}\n" for stage, text in steps) or f"{normal}\n")
    return 0
