"""When a formula has a value: no zero divisor, reading `and`, `or`, `implies`, `if` in order."""

from functools import lru_cache

from logic.fold import all_of, any_of, negate
from logic.terms import DIVISIONS, TRUE, ZERO, App, Const, Quant, Term

_MOST_IN_A_ROW = 8


def defined(term: Term) -> Term:
    """The condition under which evaluating `term` divides by no zero."""
    return _defined(term) if term.divides else TRUE


@lru_cache(maxsize=16_384)
def _defined(term: Term) -> Term:
    match term:
        case Quant(_, var, body, bounds):
            inner = defined(body)
            everywhere = inner if inner is TRUE else Quant("forall", var, inner, bounds)
            return all_of([*map(defined, bounds), everywhere])
        case App("and" | "or" as op, args) if len(args) > _MOST_IN_A_ROW:
            # Each operand nests the rest one level deeper, so a long row goes by halves.
            half = len(args) // 2
            return defined(App(op, (App(op, args[:half]), App(op, args[half:]))))
        case App("and" | "or" | "implies" as op, args):
            rest: Term = TRUE
            for arg in reversed(args):
                if rest is not TRUE:
                    rest = any_of((arg if op == "or" else negate(arg), rest))
                rest = all_of((defined(arg), rest))
            return rest
        case App("if", (test, then, otherwise)):
            branches = any_of((negate(test), defined(then))), any_of((test, defined(otherwise)))
            return all_of((defined(test), *branches))
        case App(op, args):
            conditions = [defined(arg) for arg in args]
            if op in DIVISIONS and (args[1] is ZERO or not isinstance(args[1], Const)):
                conditions.append(App("!=", (args[1], ZERO)))
            return all_of(conditions)
        case _:
            return TRUE


def truly(formula: Term) -> Term:
    """The formula has a value, and that value is true."""
    condition = defined(formula)
    return formula if condition is TRUE else all_of((condition, formula))
