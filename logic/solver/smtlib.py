"""Terms as SMT-LIB.

Enums, strings and references are numbered, since only their equality matters. A map's values are
clamped into their type where they are read, which spares a quantifier.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import assert_never

from logic.definedness import truly
from logic.sorts import BOOL, INT, REAL, Irrational, Number, Sort, Table, Value, digits_of
from logic.terms import COMPARISONS, App, Const, Quant, Term, Var, children, subterms

_NAMES = {"implies": "=>", "iff": "=", "==": "=", "!=": "distinct", "neg": "-", "if": "ite"}
_SORTS = {"bool": "Bool", "real": "Real"}
_LOGICAL = frozenset({"and", "or", "not", "implies", "iff"})
_LARGE = 2_000


def sort_text(sort: Sort) -> str:
    if sort.kind == "map":
        return f"(Array {sort_text(sort.parts[0])} {sort_text(sort.parts[1])})"
    return _SORTS.get(sort.kind, "Int")


def limits_of(sort: Sort) -> tuple[Number, Number] | None:
    if sort.low is not None and sort.high is not None:
        return sort.low, sort.high
    return (0, len(sort.members) - 1) if sort.members else None


@lru_cache(maxsize=65_536)
def _symbol(name: str) -> str:
    """The prefix keeps a user's name from being one of SMT-LIB's own."""
    return "$" + re.sub(r"[^A-Za-z0-9_.]", lambda sign: f"%{ord(sign[0]):x}%", name)


def _number(number: Number, sort: Sort) -> str:
    if number < 0:
        return f"(- {_number(-number, sort)})"
    if sort.kind != "real":
        return digits_of(int(number))
    above = f"{digits_of(number.numerator)}.0"
    return above if isinstance(number, int) else f"(/ {above} {digits_of(number.denominator)}.0)"


class Writer:
    """Writes terms, and notes what they need declared and what kind of problem they make."""

    def __init__(self) -> None:
        self.symbols: dict[Var, str] = {}
        self.strings: dict[str, int] = {}
        self.nonlinear = False
        self.quantified = False
        self.has_maps = False
        self._taken: set[str] = set()
        self._written: dict[Term, str] = {}

    def assertion(self, formula: Term) -> str:
        """Declarations for the formula's variables, and the formula asserted."""
        text = self.write(formula)
        lines = []
        for var, symbol in self.symbols.items():
            lines.append(f"(declare-const {symbol} {sort_text(var.sort)})")
            if (condition := self.domain(var)) != "true":
                lines.append(f"(assert {condition})")
        return "\n".join([*lines, f"(assert {text})"])

    def write(self, term: Term, sort: Sort | None = None) -> str:
        if term.size > _LARGE:
            return self._with_lets(term, sort)
        return self._as(term, sort or term.sort)

    def symbol(self, var: Var) -> str:
        if var not in self.symbols:
            symbol = _symbol(var.name)
            while symbol in self._taken:
                symbol += "!"
            self._taken.add(symbol)
            self.symbols[var] = symbol
            self.has_maps |= var.sort.kind == "map"
        return self.symbols[var]

    def domain(self, var: Var) -> str:
        if not (limits := limits_of(var.sort)):
            return "true"
        low, high = (_number(end, var.sort) for end in limits)
        return f"(<= {low} {self.symbol(var)} {high})"

    def binders(self, variables: Iterable[Var]) -> str:
        return " ".join(f"({self.symbol(var)} {sort_text(var.sort)})" for var in variables)

    def value(self, value: Value, sort: Sort) -> str:
        match value:
            case bool():
                return "true" if value else "false"
            case str() if sort.members:
                return str(sort.members.index(value))
            case str():
                return str(self.strings.setdefault(value, len(self.strings)))
            case Irrational():
                self.nonlinear = True
                return value.smtlib
            case Table(default, entries):
                self.has_maps = True
                keys, items = sort.parts
                text = f"((as const {sort_text(sort)}) {self.value(default, items)})"
                for key, item in sorted(entries, key=lambda entry: entry[0]):
                    text = f"(store {text} {self.value(key, keys)} {self.value(item, items)})"
                return text
        return _number(value, sort)

    def _with_lets(self, term: Term, sort: Sort | None) -> str:
        """Name the shared parts, so that the text is no larger than the term's graph."""
        parts = list(subterms(term))
        uses = Counter(child for part in parts for child in children(part))
        bound = {part.var for part in parts if isinstance(part, Quant)}
        shared = [p for p in parts if uses[p] > 1 and p.size > 20 and not p.variables & bound]
        outer, self._written = self._written, {}
        lets = []
        for number, part in enumerate(sorted(shared, key=lambda part: part.depth)):
            lets.append(f"(let ((?{number} {self._text(part)})) ")
            self._written[part] = f"?{number}"
        text = "".join(lets) + self._as(term, sort or term.sort) + ")" * len(lets)
        self._written = outer
        return text

    def _as(self, term: Term, sort: Sort) -> str:
        if type(term) is Const:
            if type(term.value) is int:
                return _number(term.value, sort)
            return self.value(term.value, sort if sort.numeric else term.sort)
        text = self._text(term)
        return f"(to_real {text})" if sort.kind == "real" and term.sort.kind == "int" else text

    def _text(self, term: Term) -> str:
        if isinstance(term, Var):
            return self.symbols.get(term) or self.symbol(term)
        if isinstance(term, App):
            text = self._written.get(term)
            if text is None:
                text = self._written[term] = self._operator(term)
            return text
        if isinstance(term, Quant):
            return self._quantifier(term)
        if isinstance(term, Const):
            return self.value(term.value, term.sort)
        assert_never(term)

    def _operator(self, term: App) -> str:
        op, args = term.op, term.args
        if op in _LOGICAL:
            return f"({_NAMES.get(op, op)} {' '.join([self._text(arg) for arg in args])})"
        if op in COMPARISONS:
            left, right = args
            sort = REAL if right.sort.kind == "real" else left.sort
            return f"({_NAMES.get(op, op)} {self._as(left, sort)} {self._as(right, sort)})"
        if op == "+" or op == "neg":
            return f"({_NAMES.get(op, op)} {' '.join([self._as(arg, term.sort) for arg in args])})"
        if op in ("select", "store"):
            sorts = (args[0].sort, *args[0].sort.parts)
        else:
            sorts = (BOOL if op == "if" else term.sort, *[term.sort] * len(args))
        texts = [self._as(arg, sort) for arg, sort in zip(args, sorts, strict=False)]
        if op == "*":
            self.nonlinear |= sum(bool(arg.variables) for arg in args) > 1
        elif op in ("/", "div", "mod"):
            self.nonlinear |= bool(args[1].variables)
        elif op == "abs":
            zero = _number(0, term.sort)
            return f"(let ((?a {texts[0]})) (ite (< ?a {zero}) (- ?a) ?a))"
        elif op in ("min", "max"):
            text, less = texts[0], "<" if op == "min" else ">"
            for other in texts[1:]:
                text = f"(let ((?a {text}) (?b {other})) (ite ({less} ?a ?b) ?a ?b))"
            return text
        text = f"({_NAMES.get(op, op)} {' '.join(texts)})"
        if op == "select" and (limits := limits_of(term.sort)):
            low, high = (_number(end, term.sort) for end in limits)
            return f"(let ((?a {text})) (ite (<= {low} ?a {high}) ?a {low}))"
        return text

    def _quantifier(self, term: Quant) -> str:
        self.quantified = True
        ends = [self._as(bound, INT) for bound in term.bounds]
        binder, symbol = self.binders([term.var]), self.symbol(term.var)
        domain = f"(<= ?low {symbol} ?high)" if ends else self.domain(term.var)
        body = self._text(term.body)
        if domain != "true":
            body = f"({'=>' if term.kind == 'forall' else 'and'} {domain} {body})"
        text = f"({term.kind} ({binder}) {body})"
        # The bounds stay outside, as in `forall n in 0..n` they mean another `n`.
        return f"(let ((?low {ends[0]}) (?high {ends[1]})) {text})" if ends else text


def refutation(premise: Term, goal: Term) -> Term:
    """What holds of a counter-model: the premise is true, and the goal is false or undefined."""
    return App("and", (truly(premise), App("not", (truly(goal),))))


def implication_script(premise: Term, goal: Term) -> str:
    """A script for any SMT solver, which answers `unsat` exactly if the implication is valid."""
    return f"(set-logic ALL)\n{Writer().assertion(refutation(premise, goal))}\n(check-sat)\n"
