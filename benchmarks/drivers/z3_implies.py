"""Decide each line of a file, an SMT-LIB formula, with a fresh solver."""

import sys
from pathlib import Path

import z3

NAMES = {name: z3.Real(name) for name in "xyz"} | {"p": z3.Bool("p")}
VERDICTS = {"unsat": "valid", "sat": "invalid", "unknown": "unknown"}


def decide(formula: str) -> str:
    solver = z3.Solver()
    solver.add(z3.parse_smt2_string(f"(assert (not {formula}))", decls=NAMES))
    return VERDICTS[str(solver.check())]


print("\n".join(map(decide, Path(sys.argv[1]).read_text().splitlines())))
