import random
from collections import Counter

import pytest

from logic import intervals
from logic.queries import typed
from logic.solver import Solver

TYPES = {"i": "int", "j": "int", "k": "int in -2..3", "x": "real", "y": "real in 0..2", "p": "bool"}


def answer(text):
    return intervals.satisfiable(*typed(text, types=TYPES))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i >= 3 and i + j < 9", True),
        ("i + j < 9 and 9 <= j + i", False),
        ("i > 3 and i < 4", False),
        ("x > 3 and x < 4", True),
        ("k > 3", False),
        ("not (i < 0 or i + j > 4) and (i < 0 or i + j > 4)", False),
        ("2 * i == 1", None),
        ("i + j > 3 and i < 1 and j < 1", None),
        ("x * x < 0", None),
        ("p and i > 0", None),
    ],
)
def test_answers(text, expected):
    assert answer(text) is expected


def random_formula(dice, depth):
    if depth and dice.random() < 0.8:
        parts = [random_formula(dice, depth - 1) for _ in range(dice.randint(2, 3))]
        return (
            f"{dice.choice(['', '', 'not '])}({dice.choice([' and '] * 2 + [' or ']).join(parts)})"
        )
    form = dice.choice(
        ["i", "k", "x", "y", "-i", "i + j", "j - i", "2 * i", "i / 2", "x + k", "i - x"]
    )
    end = dice.choice(["0", "1", "2", "-1", "1.5", "3", "j", "y"])
    return f"{form} {dice.choice(['<', '<=', '>', '>=', '==', '!='])} {end}"


def compare(count):
    dice, solver, seen = random.Random(7), Solver(), Counter()
    for _ in range(count):
        (formula,) = typed(random_formula(dice, dice.randint(1, 2)), types=TYPES)
        seen[quick := intervals.satisfiable(formula)] += 1
        assert quick is None or quick == solver.decide(formula), formula
    return seen


def test_every_answer_is_z3s():
    assert min(compare(1_500)[each] for each in (True, False, None)) > 20
