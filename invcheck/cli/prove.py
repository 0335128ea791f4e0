"""`invcheck prove`."""

import argparse

from invcheck.cli.formulas import add_formula, formula_of
from invcheck.cli.shared import add_effort, write
from invcheck.report.json import dumped, values_of
from logic.definedness import defined
from logic.fold import negate
from logic.limits import DEFAULT_EFFORT
from logic.printing import show, show_value
from logic.queries import valid
from logic.regions import plain_region
from logic.solver import Solver
from logic.sorts import Value
from logic.terms import TRUE, Const, Term

_STATUSES = {"valid": 0, "invalid": 1, "unknown": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    add_formula(parser)
    add_effort(parser)


def run(args: argparse.Namespace) -> int:
    formula, effort = formula_of(args), args.effort or DEFAULT_EFFORT
    result = valid(formula, effort=effort)
    values = result.counter_model
    if args.format == "json":
        write(dumped({"status": result.status, "counter_model": values_of(values)}))
    elif result.status == "unknown":
        write("unknown: the solver gave out; --effort raises its budget\n")
    else:
        evidence = _evidence(formula, values, Solver(effort)) if values is not None else []
        write("".join([f"{result.status}\n", *(f"  {a:<12} {b}\n" for a, b in evidence)]))
    return _STATUSES[result.status]


def _evidence(formula: Term, values: dict[str, Value], solver: Solver) -> list[tuple[str, str]]:
    rows = []
    model = {var: values[var.name] for var in formula.variables}
    if not solver.holds(defined(formula), model):
        rows.append(("because of", "division by zero"))
    elif defined(formula) is TRUE:
        region = plain_region(negate(formula), solver)
        if region and not isinstance(region, Const):
            rows.append(("fails when", show(region, symbols=True)))
    sorts = {var.name: var.sort for var in formula.variables}
    example = ", ".join(f"{name} = {show_value(v, sorts[name])}" for name, v in values.items())
    return [*rows, ("for example", example)] if example else rows
