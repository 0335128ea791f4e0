"""First-order formulas over exact numbers: parsing, prenex CNF, evaluation and proof with Z3."""

lazy from logic.errors import DivisionByZero, FormulaError
lazy from logic.pcnf import PCNF
lazy from logic.queries import (
    Satisfiability,
    Validity,
    evaluate,
    implies,
    parse,
    satisfiable,
    to_pcnf,
    valid,
)
lazy from logic.symbolic import from_sympy, to_sympy
lazy from logic.terms import Term

__all__ = [
    "PCNF",
    "DivisionByZero",
    "FormulaError",
    "Satisfiability",
    "Term",
    "Validity",
    "evaluate",
    "from_sympy",
    "implies",
    "parse",
    "satisfiable",
    "to_pcnf",
    "to_sympy",
    "valid",
]
