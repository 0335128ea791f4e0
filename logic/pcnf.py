"""Prenex conjunctive normal form, stage by stage."""

from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from logic.fold import all_of, any_of, negate, renamed_apart, substitute
from logic.limits import make_room
from logic.printing import show
from logic.sorts import BOOL
from logic.terms import FALSE, TRUE, App, Const, Quant, Term, Var, is_connective, subterms

MOST_DISTRIBUTED = 256
"""Where distribution would give more clauses than this, parts get names of their own."""

_MOST_COMPARED = 300
_DUAL = {"and": "or", "or": "and", "forall": "exists", "exists": "forall"}

Clause = tuple[Term, ...]


class Binder(NamedTuple):
    kind: str
    var: Var


class PCNF(NamedTuple):
    """A quantifier prefix and clauses of literals, which together mean what the formula meant.

    `definitions` are the names given to parts. They end the prefix, each under `exists`.
    """

    prefix: tuple[Binder, ...]
    clauses: tuple[Clause, ...]
    definitions: tuple[Var, ...] = ()

    @property
    def term(self) -> Term:
        return self.quantified(all_of(map(any_of, self.clauses)))

    def quantified(self, matrix: Term) -> Term:
        used = matrix.variables
        for kind, var in reversed(self.prefix):
            if var in used:
                matrix = Quant(kind, var, matrix)
        make_room(matrix.depth)
        return matrix

    def __str__(self) -> str:
        return show(self.term)


def to_pcnf(formula: Term) -> PCNF:
    return _clausal(*_prenex(negation_normal_form(formula)))


def stages(formula: Term) -> list[tuple[str, Term]]:
    """The formula after each stage, with the stage's name."""
    normal = negation_normal_form(formula)
    prefix, matrix = _prenex(normal)
    return [
        ("formula", formula),
        ("negation normal form", normal),
        ("bound names apart", _Renamer(normal).apart(normal)),
        ("prenex form", PCNF(prefix, ()).quantified(matrix)),
        ("prenex CNF", _clausal(prefix, matrix).term),
    ]


def negation_normal_form(formula: Term) -> Term:
    """Only `and`, `or` and unbounded quantifiers, with negation on atoms."""

    @cache
    def normal(term: Term, positive: bool) -> Term:
        if isinstance(term, Quant):
            body = term.body
            if term.bounds:  # The range may be empty, so it has to go into the body first.
                low, high = term.bounds
                inside = App("and", (App(">=", (term.var, low)), App("<=", (term.var, high))))
                body = App("implies" if term.kind == "forall" else "and", (inside, body))
                if term.var in low.variables | high.variables:
                    return normal(_with_new_name(term), positive)
            return Quant(
                term.kind if positive else _DUAL[term.kind], term.var, normal(body, positive)
            )
        if not (isinstance(term, App) and is_connective(term)):
            return term if positive else negate(term)
        match term.op, term.args:
            case "not", (inner,):
                return normal(inner, not positive)
            case "implies", (premise, goal):
                return normal(App("or", (App("not", (premise,)), goal)), positive)
            case "if", (test, then, otherwise):
                return either(test, normal(then, positive), normal(otherwise, positive))
            case "iff" | "==" | "!=", (left, right):
                same = positive != (term.op == "!=")
                return either(left, normal(right, same), normal(right, not same))
        parts = [normal(arg, positive) for arg in term.args]
        return all_of(parts) if (term.op == "and") == positive else any_of(parts)

    def either(test: Term, then: Term, otherwise: Term) -> Term:
        return all_of(
            (any_of((normal(test, False), then)), any_of((normal(test, True), otherwise)))
        )

    return normal(formula, True)


def _with_new_name(term: Quant) -> Quant:
    var = renamed_apart(term.var, {t.name for t in subterms(term) if isinstance(t, Var)})
    return Quant(term.kind, var, substitute(term.body, {term.var: var}, folding=False), term.bounds)


class _Renamer:
    """Gives each quantifier of a formula in negation normal form a name that nothing else has."""

    def __init__(self, formula: Term):
        self.prefix: list[Binder] = []
        self._taken = {var.name for var in formula.variables}
        self._quantified = cache(self._has_quantifier)

    def apart(self, term: Term, *, pulling: bool = False) -> Term:
        """With `pulling`, the quantifiers move to `prefix`."""
        if isinstance(term, Quant):
            var = renamed_apart(term.var, self._taken)
            self._taken.add(var.name)
            self.prefix.append(Binder(term.kind, var))
            body = substitute(term.body, {term.var: var}, folding=False)
            body = self.apart(body, pulling=pulling)
            return body if pulling else Quant(term.kind, var, body)
        if isinstance(term, App) and self._quantified(term):
            return App(term.op, tuple([self.apart(arg, pulling=pulling) for arg in term.args]))
        return term

    def _has_quantifier(self, term: Term) -> bool:
        if isinstance(term, App) and term.op in _DUAL:
            return any(map(self._quantified, term.args))
        return isinstance(term, Quant)


def _prenex(normal: Term) -> tuple[tuple[Binder, ...], Term]:
    renamer = _Renamer(normal)
    matrix = renamer.apart(normal, pulling=True)
    return tuple(renamer.prefix), matrix


def _clausal(prefix: tuple[Binder, ...], matrix: Term) -> PCNF:
    taken = {var.name for var in matrix.variables} | {binder.var.name for binder in prefix}
    definitions: list[Var] = []
    defining: list[Clause] = []

    def named(part: list[Clause]) -> list[Clause]:
        name = renamed_apart(Var(f"d{len(definitions) + 1}", BOOL), taken)
        definitions.append(name)
        defining.extend((negate(name), *clause) for clause in part)
        return [(name,)]

    @cache
    def clauses(term: Term) -> list[Clause]:
        if isinstance(term, Const):
            return [] if term is TRUE else [()]
        if not (isinstance(term, App) and term.op in _DUAL):
            return [(term,)]
        parts = [clauses(arg) for arg in term.args]
        if term.op == "and":
            return list(dict.fromkeys(clause for part in parts for clause in part))
        if prod(map(len, parts)) > MOST_DISTRIBUTED:
            parts = [named(part) if len(part) > 1 else part for part in parts]
        return [
            tuple(dict.fromkeys(x for clause in pick for x in clause)) for pick in product(*parts)
        ]

    tidy = _canonical([*clauses(matrix), *defining])
    used = set().union(*(literal.variables for clause in tidy for literal in clause))
    binders = (*prefix, *(Binder("exists", name) for name in definitions))
    kept = tuple(binder for binder in binders if binder.var in used)
    return PCNF(kept, tidy, tuple(name for name in definitions if name in used))


def _canonical(clauses: list[Clause]) -> tuple[Clause, ...]:
    """Sorted, and without clauses that are always true or that follow from a shorter one."""
    text = cache(show)
    sets = {frozenset(clause) - {FALSE} for clause in clauses}
    sets = {c for c in sets if len(c) < 2 or not any(negate(literal) in c for literal in c)}
    if len(sets) <= _MOST_COMPARED:
        sets = {clause for clause in sets if not any(other < clause for other in sets)}

    def rank(literal: Term) -> tuple[bool, str]:
        """A division comes after the tests that may guard it."""
        return literal.divides, text(literal)

    ordered = [tuple(sorted(clause, key=rank)) for clause in sets]
    return tuple(
        sorted(ordered, key=lambda clause: (any(c.divides for c in clause), *map(rank, clause)))
    )
