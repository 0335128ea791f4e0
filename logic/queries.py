"""The questions that other programs ask. A formula is text, a term or a SymPy expression."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NoReturn

from logic import evaluation, pcnf, syntax
from logic.definedness import defined, truly
from logic.errors import DivisionByZero, FormulaError
from logic.fold import all_of, substitute
from logic.inference import infer_sorts
from logic.limits import DEFAULT_EFFORT, make_room
from logic.solver import Solver
from logic.solver.smtlib import refutation
from logic.sorts import BOOL, REAL, UNTYPED, Sort, Table, Value
from logic.terms import TRUE, App, Const, Quant, Term, Var, variables_in
from logic.typecheck import Scope, typecheck
lazy from logic.symbolic import assumptions, from_sympy

Types = Mapping[str, str | Sort] | None
Values = dict[str, Value]


class _Result:
    status: str

    def __init__(self, status: str, find: Callable[[], Values | None]):
        self.status = status
        self._find = find

    @cached_property
    def _values(self) -> Values | None:
        return self._find()

    def __bool__(self) -> NoReturn:
        raise TypeError("a result has no truth value, as it may be unknown: compare its .status")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.status!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.status, None), {"_values": self._values}


class Satisfiability(_Result):
    status: Literal["sat", "unsat", "unknown"]

    @property
    def model(self) -> Values | None:
        """Values that make the formula true, worked out and checked when first asked for."""
        return self._values


class Validity(_Result):
    status: Literal["valid", "invalid", "unknown"]

    @property
    def counter_model(self) -> Values | None:
        """Values for which the premise holds and the goal is false, or divides by zero."""
        return self._values


class _Guesses(Scope):
    """Takes each new name for a condition or a real. Where that fits, inference gives the same."""

    names: dict[str, Term]

    def find(self, name: str, wanted: Sort | None = None) -> Term:
        if name not in self.names:
            self.names[name] = Var(name, BOOL if wanted is BOOL else REAL)
        return self.names[name]

    def quoted(self, name: str, wanted: Sort | None) -> None:
        return None


def parse(formula: object, types: Types = None) -> Term:
    """Read a formula. Names that `types` does not list get their types where the term is used."""
    term = _term(formula)
    return substitute(term, {Var(n): v for n, v in _declared(types).items()}, folding=False)


def typed(*formulas: object, types: Types = None, wanted: Sort | None = BOOL) -> list[Term]:
    """The formulas with one type for each name: from `types`, or else from its use."""
    terms = [_term(formula) for formula in formulas]
    names = _declared(types)
    if all(type(formula) is str for formula in formulas):
        with suppress(FormulaError):
            guesses = _Guesses(dict(names))
            return [typecheck(term, guesses, wanted) for term in terms]
    for term in terms:
        for var in term.variables:
            if var.sort == UNTYPED or var.name in (types or ()):
                continue
            if names.setdefault(var.name, var).sort != var.sort:
                raise FormulaError(f"`{var.name}` has two types", name=var.name)
    scope = Scope(names)
    if any(var.name not in names for term in terms for var in term.variables):
        inferred = infer_sorts([(term, wanted) for term in terms], scope)
        names |= {name: Var(name, sort) for name, sort in inferred.items()}
    return [typecheck(term, scope, wanted) for term in terms]


def to_pcnf(formula: object, types: Types = None) -> pcnf.PCNF:
    return pcnf.to_pcnf(*typed(formula, types=types))


def satisfiable(
    formula: object, types: Types = None, *, effort: int = DEFAULT_EFFORT
) -> Satisfiability:
    """Whether some values make the formula true without dividing by zero."""
    term, assumed = typed(formula, _assumed(formula), types=types)
    return satisfiability(all_of((assumed, truly(term))), Solver(effort))


def satisfiability(formula: Term, solver: Solver) -> Satisfiability:
    answer = solver.decide(formula)
    status = "unknown" if answer is None else "sat" if answer else "unsat"
    return Satisfiability(status, lambda: _values(formula, solver) if answer else None)


def implies(
    premise: object, goal: object, types: Types = None, *, effort: int = DEFAULT_EFFORT
) -> Validity:
    """Whether the goal is defined and true wherever the premise is."""
    if type(premise) is not str or type(goal) is not str:
        premise = all_of((_assumed(premise), _assumed(goal), _term(premise)))
    formula, solver = refutation(*typed(premise, goal, types=types)), Solver(effort)
    answer = solver.decide(formula)
    status = "unknown" if answer is None else "invalid" if answer else "valid"
    return Validity(status, lambda: _values(formula, solver) if answer else None)


def valid(formula: object, types: Types = None, *, effort: int = DEFAULT_EFFORT) -> Validity:
    return implies(TRUE, formula, types, effort=effort)


def evaluate(formula: object, values: Mapping[str, object], types: Types = None) -> Value:
    """The exact value of a formula. Raises `DivisionByZero` where it has none."""
    exact = {name: _exact(value) for name, value in values.items()}
    sorts = {n: Const(v).sort for n, v in exact.items() if not isinstance(v, Table)}
    (term,) = typed(formula, types={**sorts, **(types or {})}, wanted=None)
    try:
        return evaluation.evaluate(term, exact)
    except evaluation.NeedsSolver:
        model = {var: exact[var.name] for var in term.variables if var.name in exact}
        answers = [
            Solver().holds(each, model) for each in (defined(term), term) if term.sort == BOOL
        ]
        if not answers or None in answers or len(model) < len(term.variables):
            raise
        if not answers[0]:
            raise DivisionByZero("division by zero") from None
        return bool(answers[1])


def _values(formula: Term, solver: Solver) -> Values | None:
    model = solver.model([formula], variables_in(formula))
    return None if model is None else {var.name: value for var, value in model.items()}


def _term(formula: object) -> Term:
    if isinstance(formula, str):
        return syntax.parse(formula)
    if isinstance(formula, Const | Var | App | Quant):
        make_room(formula.depth)
        return formula
    if isinstance(formula, pcnf.PCNF):
        return formula.term
    if isinstance(formula, bool | int | Fraction):
        return Const(formula)
    if not _is_sympy(formula):
        raise TypeError(f"a formula is text, a term or a SymPy expression, not {formula!r}")
    return from_sympy(formula)


def _is_sympy(formula: object) -> bool:
    return hasattr(formula, "free_symbols")


def _assumed(formula: object) -> Term:
    if not _is_sympy(formula):
        return TRUE
    return assumptions(formula)


def _declared(types: Types) -> dict[str, Term]:
    def sort(written: str | Sort) -> Sort:
        if not isinstance(written, str | Sort):
            raise TypeError(f'a type is text such as "int", not {written!r}')
        return Scope({}).sort(syntax.parse_sort(written)) if isinstance(written, str) else written

    return {name: Var(name, sort(written)) for name, written in (types or {}).items()}


def _exact(value: object) -> Any:
    return Fraction(repr(value)) if isinstance(value, float) else value
