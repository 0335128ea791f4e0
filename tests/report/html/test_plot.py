import random
import re
from fractions import Fraction

import pytest
from lxml import html

from invcheck.model.findings import Zone
from invcheck.report.html import plot
from invcheck.report.html.regions import view
from logic.evaluation import evaluate
from logic.sorts import BOOL, INT, REAL
from logic.syntax import parse
from logic.terms import Var
from logic.typecheck import Scope, typecheck

X, Y = Var("x", REAL), Var("y", REAL)
NAMES = {v.name: v for v in (X, Y, Var("z", REAL), Var("n", INT), Var("m", INT), Var("b", BOOL))}


def term(text):
    return typecheck(parse(text), Scope(NAMES))


def zone(premise, goal):
    return Zone(("A",), term(premise), term(goal), term(premise), (term(goal),), "invalid")


def drawn(premise, goal, **values):
    figure = plot.Plotter().plot(zone(premise, goal), values)
    return html.fromstring(figure) if figure else None


def shapes(figure, classes):
    return figure.xpath(f"svg/*[@class='{classes}']")


def extent(figure, classes):
    numbers = [float(n) for n in re.findall(r"[\d.]+", shapes(figure, classes)[0].get("d"))]
    return min(numbers[::2]), max(numbers[::2]), min(numbers[1::2]), max(numbers[1::2])


def tick(figure, label, coordinate):
    return float(figure.xpath(f"svg/text[.='{label}']")[0].get(coordinate))


def contains(corners, point):
    sides = zip(corners, (*corners[1:], corners[0]), strict=True)
    x, y = point
    return all((bx - ax) * (y - ay) > (by - ay) * (x - ax) for (ax, ay), (bx, by) in sides)


@pytest.mark.parametrize("seed", range(15))
def test_each_cell_speaks_for_all_its_points(seed):
    rng = random.Random(seed)
    atoms = [
        f"{rng.randint(-3, 3)} * x + {rng.randint(-3, 3)} * y < {rng.randint(-9, 9)}"
        for _ in range(4)
    ]
    formula = term("({} and {}) or ({} iff {})".format(*atoms))
    seen = view([formula], [X, Y], ())
    for _ in range(25):
        point = [
            a.low + (a.high - a.low) * Fraction(rng.randrange(1, 9973), 9973) for a in seen.axes
        ]
        (cell,) = [cell for cell in seen.areas if contains(cell.corners, point)]
        here, there = (dict(zip("xy", at, strict=True)) for at in (point, cell.sample))
        assert evaluate(formula, here) == evaluate(formula, there)


def test_the_room_fails_left_of_ten_and_the_point_lies_there():
    figure = drawn("(x > 30 and y > 60) or x <= 10", "x > 30", x=10, y=0)
    ten, ground = tick(figure, "10", "x"), shapes(figure, "ground")[0]
    assert extent(figure, "area fails")[:2] == (float(ground.get("x")), ten)
    assert extent(figure, "area i")[0] == tick(figure, "30", "x")
    assert extent(figure, "edge closed fails")[:2] == (ten, ten)
    assert float(shapes(figure, "point")[0].get("d").split()[1]) == ten


def test_one_number_has_open_and_closed_ends():
    figure = drawn("10 < x <= 30", "x < 20", x=25)
    (bar,) = shapes(figure, "bar fails")
    twenty, thirty = tick(figure, "20", "x"), tick(figure, "30", "x")
    assert (float(bar.get("x")), float(bar.get("width"))) == (twenty, thirty - twenty)
    assert [float(dot.get("cx")) for dot in shapes(figure, "closed fails")] == [twenty, thirty]
    assert [float(dot.get("cx")) for dot in shapes(figure, "open s")] == [tick(figure, "10", "x")]


def test_a_failure_at_one_value_is_a_dot():
    figure = drawn("x >= 0", "x > 0", x=0)
    assert not shapes(figure, "bar fails")
    assert len(shapes(figure, "closed fails")) == 1


def test_no_failure_is_drawn_between_whole_numbers():
    assert not shapes(drawn("n > 0", "n >= 1"), "bar fails")
    assert shapes(drawn("x > 0", "x >= 1"), "bar fails")
    assert not shapes(drawn("n > 0 and m > 0", "n + m >= 2"), "area fails")[0].get("d")


def test_other_variables_are_fixed_at_the_counter_model():
    figure = drawn("x < y + z and (b or x > 0)", "x < y", x=1, y=0, z=2, b=True)
    assert "at z = 2, b = true" in figure.text_content()


def test_a_curve_is_sampled_and_says_so():
    figure = drawn("x * x + y * y <= 9", "x < 2", x=2, y=0)
    assert "sampled" in figure.text_content()
    assert extent(figure, "area fails")[0] == tick(figure, "2", "x")


@pytest.mark.parametrize(
    ("premise", "goal"),
    [("b", "not b"), ("true", "x + y + z > 0"), ("true", "exists k in int: n == 2 * k")],
)
def test_what_has_no_picture(premise, goal):
    assert drawn(premise, goal) is None


@pytest.mark.parametrize("goal", ["1 / x > 0", f"x < {10**900}", f"n + m < {10**900}", "x == x"])
def test_awkward_numbers_are_drawn(goal):
    assert drawn("true", goal).tag == "figure"


def test_a_page_says_when_its_plots_run_out(monkeypatch):
    monkeypatch.setattr(plot, "MOST_WORK", 1)
    plotter = plot.Plotter()
    assert "<svg" in plotter.plot(zone("x > 0", "x > 1"), None)
    assert "too many plots" in plotter.plot(zone("x > 0", "x > 2"), None)
