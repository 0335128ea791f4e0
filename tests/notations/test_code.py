import pytest

from invcheck.notations.code import Conditional, assigned, mentioned, statements


def outline(parts):
    return [
        (each.condition, outline(each.then), outline(each.otherwise))
        if isinstance(each, Conditional)
        else each
        if isinstance(each, str)
        else f"{each.variable} <- {each.value}"
        for each in parts
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = 1; b *= a + 2\n--c", ["a <- 1", "b <- b * (a + 2)", "c <- c - 1"]),
        ("a = 1 +\n 2\nf(a,\n b)", ["a <- 1 +\n 2", "f(a,\n b)"]),
        ("a = 1\n + 2", ["a <- 1\n + 2"]),
        ('say("a; // b") /* c; */ // d', ['say("a; // b")']),
        ("this.a += 1", ["a <- this.a + (1)"]),
        ("a == 1", ["a == 1"]),
        ("if (a) f(); g()", [("a", ["f()"], []), "g()"]),
        ("if (a) { f() } else if (b) g()\nelse h()", [("a", ["f()"], [("b", ["g()"], ["h()"])])]),
        ("if (a) if (b) f(); else g();", [("a", [("b", ["f()"], ["g()"])], [])]),
    ],
)
def test_outline(code, expected):
    assert outline(statements(code)) == expected


@pytest.mark.parametrize(
    "code",
    [
        "a = 1; if (b) return; a = 2",
        "for (;;) a++",
        "f(a; b = 1",
        "if a then b = 1",
        "if (a) b = 1, c = 2",
        "{" * 999 + "}" * 999,
    ],
)
def test_code_whose_parts_may_not_run_once_stays_whole(code):
    assert statements(code) == (code,)


def test_names_outside_strings():
    code = 'a = b; c[i] += "d = 1"; ++this.e; f == g; h <= i; j => k'
    assert assigned(code) == ["a", "c", "e"]
    assert "d" not in mentioned(code)
    assert "g" in mentioned(code)
