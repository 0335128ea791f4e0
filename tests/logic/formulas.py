"""Random typed formulas over every operator and type, and values for their variables."""

import random
from fractions import Fraction

from logic.errors import DivisionByZero
from logic.evaluation import evaluate
from logic.sorts import BOOL, INT, REAL, STRING, Sort, Table, exact
from logic.syntax import parse
from logic.terms import COMPARISONS, App, Const, Quant, Var
from logic.typecheck import Scope, typecheck

MODE = Sort("enum", name="Mode", members=("eco", "boost", "off"))
DIGIT = Sort("int", -1, 3)
SORTS = {
    **dict.fromkeys("pq", BOOL),
    **dict.fromkeys("ni", INT),
    **dict.fromkeys("xy", REAL),
    **dict.fromkeys("st", STRING),
    "d": DIGIT,
    "r": Sort("real", 0, 2),
    "m": MODE,
    "slot": Sort("map", parts=(INT, DIGIT)),
    "lit": Sort("map", parts=(MODE, BOOL)),
    "price": Sort("map", parts=(STRING, REAL)),
}
VARS = {name: Var(name, sort) for name, sort in SORTS.items()}
SCOPE = Scope(VARS, sorts={"Mode": MODE})
NUMBERS = (-7, -2, -1, 0, 0, 1, 2, 3, Fraction(1, 2), Fraction(-5, 3), Fraction(7, 4))
TEXTS = ("", "on", 'a "b" \\ é')
UNDEFINED = "divides by zero"


def read(text):
    return typecheck(parse(text), SCOPE)


def outcome(term, values):
    try:
        return evaluate(term, values)
    except DivisionByZero:
        return UNDEFINED


class Formulas:
    """Bound names are the free ones again, so that any capture shows."""

    def __init__(self, seed, *, ranges=True, linear=False):
        self.chance = random.Random(seed)
        self.ranges = ranges
        self.linear = linear

    def values(self):
        return {name: self.value(sort) for name, sort in SORTS.items()}

    def value(self, sort):
        pick = self.chance.choice
        if sort.kind == "map":
            keys, items = sort.parts
            table = Table(self.value(items))
            for _ in range(pick(range(3))):
                table = table.put(self.value(keys), self.value(items))
            return table
        if sort.numeric:
            return exact(pick([number for number in NUMBERS if sort.admits(number)]))
        return pick(sort.values(9) or TEXTS)

    def formula(self, depth=4):
        return self.term(BOOL, depth)

    def term(self, sort, depth):
        pick = self.chance.choice
        if depth <= 0 or self.chance.random() < 0.08:
            fitting = [var for var in VARS.values() if var.sort.kind == sort.kind]
            return pick([*fitting, pick(fitting), Const(self.value(sort), sort)])
        op, *operands = pick(self._shapes(sort))
        if op in ("forall", "exists"):
            return self._quantified(op, depth - 1)
        args = [
            VARS[each] if isinstance(each, str) else self.term(each, depth - 1) for each in operands
        ]
        if self.linear and op in ("*", "/", "div", "mod"):
            args[1] = Const(self.value(operands[1]))
        return App(op, tuple(args))

    def _shapes(self, sort):
        pick = self.chance.choice
        shapes = [("if", BOOL, sort, sort)]
        if sort == BOOL:
            alike = pick((BOOL, MODE, STRING, INT))
            shapes += [(op, *[BOOL] * pick((2, 3))) for op in ("and", "or", "or")]
            shapes += [("not", BOOL), ("implies", BOOL, BOOL), ("iff", BOOL, BOOL)]
            shapes += [(pick(sorted(COMPARISONS)), number, INT) for number in (INT, REAL, REAL)]
            shapes += [(pick(("==", "!=")), alike, alike), ("select", "lit", MODE)]
            shapes += [("forall",), ("exists",)]
        elif sort.numeric:
            shapes += [(op, sort, INT, sort) for op in ("+", pick(("min", "max")))]
            shapes += [("*", sort, sort), ("neg", sort), ("abs", sort), ("select", "slot", INT)]
            shapes += [("div", INT, INT), ("mod", INT, INT)]
            shapes += [("/", REAL, pick((INT, REAL))), ("select", "price", STRING)] * (sort == REAL)
        return shapes

    def _quantified(self, kind, depth):
        name = self.chance.choice("pmdin" if self.ranges else "pmd")
        ends = (self.term(INT, 0), self.term(INT, 0)) if name in "in" else ()
        return Quant(kind, VARS[name], self.term(BOOL, depth), ends)
