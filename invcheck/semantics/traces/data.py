"""Values: the arguments of a message, and the checks between events."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple, NoReturn

from invcheck.model.source import Formula, Span
from invcheck.semantics.traces.building import Interaction
from invcheck.semantics.traces.leaves import Arrow, Check
from invcheck.semantics.traces.remainders import Remainder
from logic.errors import DivisionByZero, UnknownName
from logic.evaluation import NeedsSolver, evaluate
from logic.fold import substitute
from logic.sorts import NONE, Sort, Value, exact, show_number
from logic.terms import App, Const, Term, Var, conjuncts

Values = dict[str, Any]
"""The scenario's variables whose value is known."""
Kept = frozenset[tuple[str, Any]]
NOTHING: Kept = frozenset()

_FRACTION = re.compile(r"-?[0-9]{1,999}/[1-9][0-9]{0,999}")
_QUALIFIED = re.compile(r"[A-Z]\w*\.(\w+)")


@dataclass(frozen=True, slots=True)
class Opaque:
    """A logged value that is not of the type drawn, as JSON. It can only be compared."""

    text: str

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self.text} is no condition")


class Flaw(NamedTuple):
    """A check, or an argument, that is `false`, `unknown`, or divides by zero."""

    kind: Literal["guard", "given", "invariant", "let", "neg", "argument"]
    outcome: Literal["false", "unknown", "undefined"]
    span: Span
    formula: Formula | None
    values: Values


class Surroundings:
    """What formulas read beside the scenario's variables. Without a log, nothing is known."""

    def value(self, term: Term) -> Value | None:
        """The value of a term over the variables and states of machines."""
        return None

    def admits(self, given: Term) -> bool:
        """Whether the machines may be where a `given` says."""
        return True

    def last_on(self, port: tuple[str, str], drawn: Value | None, sort: Sort) -> Any:
        """The last value on a port. `drawn` is the last that the scenario shows."""
        return drawn


class Judge:
    """Each method updates the values that it is given, and returns the worst flaw, if any."""

    def __init__(self, interaction: Interaction, surroundings: Surroundings):
        self._variables = interaction.variables
        self._surroundings = surroundings

    def checks(self, checks: Sequence[Check], values: Values) -> Flaw | None:
        doubt = None
        for check in checks:
            try:
                holds = self._holds(check, values)
            except DivisionByZero:
                return Flaw(check.kind, "undefined", check.span, check.formula, values)
            if holds is False:
                return Flaw(check.kind, "false", check.span, check.formula, values)
            if holds is not True and not doubt:
                doubt = Flaw(check.kind, "unknown", check.span, check.formula, dict(values))
        return doubt

    def arguments(self, arrow: Arrow, logged: Sequence[Any] | None, values: Values) -> Flaw | None:
        """`logged` is `None` where they were not recorded. Those that are not drawn are free."""
        doubt = None
        for at, drawn in enumerate(arrow.message.args):
            recorded = logged is not None and at < len(logged)
            if isinstance(drawn, Formula):
                try:
                    same = self._same(drawn.term, logged[at], values) if recorded else None  # type: ignore[index]
                except DivisionByZero:
                    return Flaw("argument", "undefined", drawn.span, drawn, values)
                if same is False or (logged is not None and not recorded):
                    return Flaw("argument", "false", drawn.span, drawn, values)
                if same is None and not doubt:
                    doubt = Flaw("argument", "unknown", drawn.span, drawn, dict(values))
            elif drawn.name and recorded:
                values[drawn.name] = as_value(logged[at], self._variables[drawn.name][1])  # type: ignore[index]
            elif drawn.name:
                values.pop(drawn.name, None)
        return doubt

    def kept(self, values: Values, rest: Remainder) -> Kept:
        """The values that the rest can still read."""
        if not values or not rest.live:
            return NOTHING
        return frozenset([it for it in values.items() if self._variables[it[0]][0] & rest.live])

    def value(self, term: Term, values: Values) -> Any:
        """`None` where it cannot be told."""
        if type(term) is Const:
            return term.value
        if type(term) is Var and term.name in self._variables:
            return values.get(term.name)
        try:
            return evaluate(term, values)
        except NeedsSolver, TypeError, AttributeError:
            return None
        except UnknownName:
            rest = self._for_machines(term, values)
            return None if rest is None else self._surroundings.value(rest)

    def _for_machines(self, term: Term, values: Values) -> Term | None:
        """The term with the scenario's values put in, if all of them are known."""
        own = {var: values.get(var.name) for var in term.variables if var.name in self._variables}
        if any(value is None or type(value) is Opaque for value in own.values()):
            return None
        known = {var: Const(value, var.sort) for var, value in own.items()}  # type: ignore[arg-type]
        return substitute(term, known, folding=False)

    def _holds(self, check: Check, values: Values) -> object:
        if let := check.let:
            value = self.value(let.value.term, values) if let.value else None
            if let.port:
                value = self._surroundings.last_on(let.port, value, let.sort)
            values.pop(let.name, None)
            if value is not None:
                values[let.name] = value
            return True
        if not check.formula:
            return False
        term = check.formula.term
        if check.kind == "invariant":
            return self.value(term, values)
        if check.kind == "given" and any(v.name not in self._variables for v in term.variables):
            rest = self._for_machines(term, values)
            return rest is None or self._surroundings.admits(rest)
        return all(self._assume(part, values) for part in conjuncts(term))

    def _assume(self, condition: Term, values: Values) -> bool:
        """What cannot be told may hold. A flag then keeps the value that it was taken to have."""
        holds = self.value(condition, values)
        if holds is None:
            denied = isinstance(condition, App) and condition.op == "not"
            flag = condition.args[0] if denied else condition  # type: ignore[union-attr]
            if isinstance(flag, Var) and flag.name in self._variables:
                values[flag.name] = not denied
        return holds is not False

    def _same(self, term: Term, logged: Any, values: Values) -> bool | None:
        """A variable that has no value yet takes the logged one, if its type allows."""
        value, drawn = as_value(logged, term.sort), self.value(term, values)
        if drawn is not None:
            return bool(value == drawn or (type(logged) is str and unqualified(logged) == drawn))
        if not isinstance(term, Var) or term.name not in self._variables:
            return None
        values[term.name] = value
        return type(value) is not Opaque and (not term.sort.numeric or term.sort.admits(value))


def as_value(logged: Any, sort: Sort) -> Any:
    """A JSON value as a value of the type, or else as an `Opaque`."""
    kind = type(logged)
    if kind is int or kind is Fraction:
        if sort.kind == "real" or (sort.kind == "int" and kind is int):
            return logged
        if sort.kind == "string" and kind is int:
            return str(logged)
    elif kind is bool:
        if sort.kind == "bool":
            return logged
    elif kind is str:
        logged = unicodedata.normalize("NFC", logged)
        if sort.kind in ("string", "reference"):
            return logged
        if sort.kind == "real" and _FRACTION.fullmatch(logged):
            return exact(Fraction(logged))
        if (member := unqualified(logged)) in sort.members:
            return member
    elif logged is None and sort.kind == "reference":
        return NONE
    return Opaque(_as_json(logged))


def unqualified(text: str) -> str:
    """`ON` for `OnOff.ON`, which is how many languages print a member of an enum."""
    qualified = "." in text and _QUALIFIED.fullmatch(text)
    return qualified[1] if qualified else text


_as_json = json.JSONEncoder(sort_keys=True, ensure_ascii=False, default=str).encode


def show_call(name: str, args: Sequence[Any] | None, *, open_value: str = "null") -> str:
    """A message's name with values, on one line. `open_value` stands for `None`."""
    word = name if re.fullmatch(r"[\w./-]+", name) else _as_json(name)
    shown = [open_value if arg is None else show_logged(arg) for arg in args or ()]
    return f"{word}({', '.join(shown)})" if shown else word


def show_logged(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.text
    return show_number(value) if isinstance(value, Fraction) else _as_json(value)
