"""Building terms with constants folded, and substitution.

Folding makes division total (`x / 0` is 0), so ask `definedness` about a formula before folding it.
"""

from collections.abc import Iterable, Mapping

from logic.operators import OPERATORS
from logic.sorts import Irrational, Number, Table
from logic.terms import (
    COMPARISONS,
    DIVISIONS,
    FALSE,
    OPPOSITE,
    TRUE,
    ZERO,
    App,
    Const,
    Quant,
    Term,
    Var,
    conjuncts,
)

MOST_EXPANDED = 64
"""A quantifier over at most this many values folds into a conjunction or disjunction."""


def _junction(op: str, neutral: Const, decisive: Const, parts: Iterable[Term]) -> Term:
    kept: dict[Term, None] = {}
    for part in parts:
        if part is decisive:
            return decisive
        if type(part) is App and part.op == op:
            kept.update(dict.fromkeys(part.args))
        elif part is not neutral:
            kept[part] = None
    return App(op, tuple(kept)) if len(kept) > 1 else next(iter(kept), neutral)


def all_of(parts: Iterable[Term]) -> Term:
    return _junction("and", TRUE, FALSE, parts)


def any_of(parts: Iterable[Term]) -> Term:
    return _junction("or", FALSE, TRUE, parts)


def negate(term: Term) -> Term:
    if type(term) is Const:
        return FALSE if term is TRUE else TRUE
    if type(term) is App:
        if term.op == "not":
            return term.args[0]
        if term.op in OPPOSITE:
            return App(OPPOSITE[term.op], term.args)
    return App("not", (term,))


def equal(left: Term, right: Term) -> Term:
    return fold("==", (left, right))


def within(term: Term, low: Number | None, high: Number | None) -> Term:
    above = TRUE if low is None else fold(">=", (term, Const(low)))
    return all_of((above, TRUE if high is None else fold("<=", (term, Const(high)))))


def linear_form(term: Term) -> tuple[dict[Term, Number], Number]:
    """Split a number into coefficients and a constant. What is not linear counts as a variable."""
    coefficients: dict[Term, Number] = {}
    constant: Number = 0
    pending: list[tuple[Term, Number]] = [(term, 1)]
    while pending:
        part, factor = pending.pop()
        if (number := number_of(part)) is not None:
            constant += factor * number
        elif type(part) is App and part.op == "+":
            pending += [(arg, factor) for arg in reversed(part.args)]
        elif type(part) is App and part.op == "neg":
            pending.append((part.args[0], -factor))
        elif type(part) is App and (scaled := _scaled(part)):
            pending.append((scaled[0], factor * scaled[1]))
        else:
            coefficients[part] = coefficients.get(part, 0) + factor
    return {part: factor for part, factor in coefficients.items() if factor}, constant


def number_of(term: Term) -> Number | None:
    rational = type(term) is Const and term.sort.numeric and type(term.value) is not Irrational
    return term.value if rational else None  # type: ignore[union-attr, return-value]


def _scaled(term: App) -> tuple[Term, Number] | None:
    if term.op == "*" and len(term.args) == 2:
        for factor, other in (term.args, term.args[::-1]):
            if (number := number_of(factor)) is not None:
                return other, number
    if term.op == "/" and (divisor := number_of(term.args[1])):
        return term.args[0], OPERATORS["/"](1, divisor)
    return None


def linear_term(coefficients: Mapping[Term, Number], constant: Number) -> Term:
    def times(factor: Number, part: Term) -> Term:
        if factor < 0:
            return App("neg", (times(-factor, part),))
        return part if factor == 1 else App("*", (Const(factor), part))

    parts = [times(factor, part) for part, factor in coefficients.items() if factor]
    if constant or not parts:
        parts.append(Const(constant))
    return App("+", tuple(parts)) if len(parts) > 1 else parts[0]


def fold(op: str, args: tuple[Term, ...]) -> Term:
    """Apply an operator, and compute whatever the operands already settle."""
    match op:
        case "and":
            return all_of(args)
        case "or":
            return any_of(args)
        case "not":
            return negate(args[0])
        case "implies":
            return any_of((negate(args[0]), args[1]))
        case "if":
            if type(args[0]) is Const or args[1] is args[2]:
                return args[1] if args[0] is TRUE else args[2]
            return App(op, args)
    if op in DIVISIONS and args[1] is ZERO:
        return ZERO
    values = [a.value for a in args if type(a) is Const and type(a.value) is not Irrational]
    if len(values) < len(args) or (op in COMPARISONS and type(values[0]) is Table):
        return _simplified(op, args)
    value = OPERATORS[op](*values)
    if type(value) is bool:
        return TRUE if value else FALSE
    return Const(value, args[0].sort.parts[1] if op == "select" else args[0].sort)


def _simplified(op: str, args: tuple[Term, ...]) -> Term:
    if op in ("+", "neg", "*", "/"):
        return linear_term(*linear_form(App(op, args)))
    if op in COMPARISONS or op == "iff":
        left, right = args
        if left is right:
            return TRUE if op in ("==", "<=", ">=", "iff") else FALSE
        for known, other in (args, args[::-1]):
            if known is TRUE or known is FALSE:
                return other if (known is TRUE) == (op != "!=") else negate(other)
    if op == "select" and type(table := args[0]) is App and table.op == "store":
        same_key = equal(table.args[1], args[1])
        if type(same_key) is Const:
            return table.args[2] if same_key is TRUE else fold(op, (table.args[0], args[1]))
    return App(op, args)


def quantify(kind: str, var: Var, body: Term, bounds: tuple[Term, ...] = ()) -> Term:
    """Build a quantifier, written out where it ranges over few values."""
    values = var.sort.values(MOST_EXPANDED)
    if bounds:
        low, high = map(number_of, bounds)
        if isinstance(low, int) and isinstance(high, int) and high - low < MOST_EXPANDED:
            values = range(low, high + 1)
    elif var not in body.variables:
        return body
    if values is None or len(values) * body.size > 20_000:
        return Quant(kind, var, body, bounds)
    instances = (substitute(body, {var: Const(value, var.sort)}) for value in values)
    return all_of(instances) if kind == "forall" else any_of(instances)


def substitute(term: Term, mapping: Mapping[Var, Term], *, folding: bool = True) -> Term:
    """Replace free variables, all at once and without capture."""
    if type(term) is Var:
        return mapping.get(term, term)
    return _substitute(term, mapping, folding, {})


def _substitute(term: Term, by: Mapping[Var, Term], folding: bool, done: dict[Term, Term]) -> Term:
    if isinstance(term, Const):
        return term
    if isinstance(term, Var):
        return by.get(term, term)
    if term in done:
        return done[term]
    if isinstance(term, App):
        args = tuple([_substitute(arg, by, folding, done) for arg in term.args])
        result = fold(term.op, args) if folding else App(term.op, args)
    else:
        taken = {v.name for free in term.variables for v in by.get(free, free).variables}
        var = renamed_apart(term.var, taken)
        body = _substitute(term.body, {**by, term.var: var}, folding, {})
        bounds = tuple([_substitute(bound, by, folding, done) for bound in term.bounds])
        result = (quantify if folding else Quant)(term.kind, var, body, bounds)
    done[term] = result
    return result


def renamed_apart(var: Var, taken: set[str]) -> Var:
    name, number = var.name, 0
    while name in taken:
        number += 1
        name = f"{var.name}_{number}"
    return Var(name, var.sort)


def sides_of(test: Term) -> list[Term]:
    """The test or, if it is that two numbers differ, the two ways in which they can."""
    same = negate(test)
    if isinstance(same, App) and same.op == "==" and same.args[0].sort.numeric:
        return [fold(op, same.args) for op in ("<", ">")]
    return [test]


def exists(variables: Iterable[Var], formula: Term) -> Term:
    """Quantify only the conjuncts that need it."""
    for var in variables:
        parts = conjuncts(formula)
        inner = quantify("exists", var, all_of(part for part in parts if var in part.variables))
        formula = all_of([*(part for part in parts if var not in part.variables), inner])
    return formula
