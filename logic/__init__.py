"""First-order formulas over exact numbers: parsing, prenex CNF, evaluation and proof with Z3.

The names below load on first use, so that importing one module does not import them all.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logic.errors import DivisionByZero as DivisionByZero
    from logic.errors import FormulaError as FormulaError
    from logic.pcnf import PCNF as PCNF
    from logic.queries import Satisfiability as Satisfiability
    from logic.queries import Validity as Validity
    from logic.queries import evaluate as evaluate
    from logic.queries import implies as implies
    from logic.queries import parse as parse
    from logic.queries import satisfiable as satisfiable
    from logic.queries import to_pcnf as to_pcnf
    from logic.queries import valid as valid
    from logic.symbolic import from_sympy as from_sympy
    from logic.symbolic import to_sympy as to_sympy
    from logic.terms import Term as Term

_HOMES = {
    "errors": ("DivisionByZero", "FormulaError"),
    "pcnf": ("PCNF",),
    "queries": (
        *("Satisfiability", "Validity"),
        *("evaluate", "implies", "parse", "satisfiable", "to_pcnf", "valid"),
    ),
    "symbolic": ("from_sympy", "to_sympy"),
    "terms": ("Term",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"logic.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'logic' has no attribute {name!r}")
