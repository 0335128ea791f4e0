import json

import pytest

from invcheck.cli.main import run


@pytest.mark.parametrize(
    ("arguments", "status", "printed"),
    [
        (["prove", "x > 30 implies x > 10"], 0, "valid\n"),
        (["prove", "x > 0 implies x >= 1"], 1, "x = 0.5"),
        (["prove", "x > 0 implies x >= 1", "--var", "x: int"], 0, "valid\n"),
        (["prove", "x / x == 1"], 1, "division by zero"),
        (["prove", "x * x > 4 implies x > 2"], 1, "fails when   x < -2"),
        (["pcnf", "(a and b) or c"], 0, "(a or c) and (b or c)\n"),
        (["pcnf", "--steps", "not (a or b)"], 0, "negation normal form  not a and not b\n"),
    ],
)
def test_answers(arguments, status, printed, capsys):
    assert run(arguments) == status
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["prove", "x > > 1"], "  x > > 1\n      ^"),
        (["prove", "x + 1"], "where a condition is needed"),
        (["prove", "x > 1", "--var", "x"], "a name and a type"),
        (["pcnf", "x > 1", "--var", "x: innt"], "did you mean `int`?"),
    ],
)
def test_mistakes(arguments, cause, capsys):
    assert run(arguments) == 2
    assert cause in capsys.readouterr().err


def test_json_keeps_fractions_exact(capsys):
    run(["prove", "2 * x != 61", "--format", "json"])
    assert json.loads(capsys.readouterr().out) == {
        "status": "invalid",
        "counter_model": {"x": "61/2"},
    }
