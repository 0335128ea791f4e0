"""Logs against scenarios that have no machines."""

import gc

import pytest

from invcheck.checks.logs import check_log
from invcheck.model.log import Row
from invcheck.search.monitor import matching
from tests.logs import model_of, monitored, scenario, verdict

ASK = "a -> b : x; b -> a : y"


@pytest.mark.parametrize(
    ("log", "complete", "visible", "free"),
    [
        ("a>b:x b>a:y", "pass", "pass", "pass"),
        ("a>b:x a>b:z b>a:y", "message-order 2", "message-order 2", "pass"),
        ("a>b:x A>B:z b>a:y", "message-order 2", "message-order 2", "pass"),
        ("a>b:x b>disk:z b>a:y", "message-order 2", "pass", "pass"),
        ("a>b:x >b:z b>a:y", "message-order 2", "pass", "pass"),
        ("a>b:x net>disk:z b>a:y", "pass", "pass", "pass"),
        ("a>b:z a>b:x b>a:y a>b:z", "pass", "pass", "pass"),
        ("a>b:x a>b:z a>b:x b>a:y", "pass", "pass", "pass"),
        ("a>b:x c>d:z b>a:y", "pass", "pass", "pass"),
        ("b>a:y a>b:x", "message-order 2", "message-order 2", "message-order 2"),
        ("a>b:x", "message-order 1", "message-order 1", "message-order 1"),
        ("", "message-order 1", "message-order 1", "message-order 1"),
        ("a!b:x a?b:x b!a:y b?a:y", "pass", "pass", "pass"),
        ("a!b:x a?b:x b!a:y", "message-order 3", "message-order 3", "message-order 3"),
    ],
)
def test_modes(log, complete, visible, free):
    found = [verdict(scenario(ASK, mode), log) for mode in ("complete", "visible", "free")]
    assert found == [complete, visible, free]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("a>b:x a>c:z b>a:y", "pass"),
        ("a>b:x b>c:z b>a:y", "message-order 2"),
        ("a>b:x a>b:z b>a:y", "message-order 2"),
    ],
)
def test_one_complete_end_is_enough(log, expected):
    assert verdict(scenario(ASK, "free", "lifeline a, c; complete lifeline b"), log) == expected


def test_exact_allows_nothing_before_or_after():
    assert verdict(scenario(ASK), "a>b:x b>a:y", exact=True) == "pass"
    assert verdict(scenario(ASK), "a>b:z a>b:x b>a:y", exact=True) == "message-order 1"
    assert verdict(scenario(ASK), "a>b:x b>a:y b>a:y", exact=True) == "message-order 3"


ECHO = "a -> b : x(?n); b -> a : y(n + 1)"
POSITIVE = "a -> b : x(?n); invariant n > 0"
BY_SIZE = "a -> b : x(?n); alt [n > 9] { b -> a : big } else { b -> a : small }"
NO_CASH = "a -> b : card; neg { a -> b : quick; b -> a : cash }"


@pytest.mark.parametrize(
    ("body", "log", "expected"),
    [
        (f"loop {{ {ASK} }}", "a>b:x b>a:y a>b:x b>a:y", "pass"),
        (f"loop {{ {ASK} }}", "a>b:x b>a:y b>a:y a>b:x", "message-order 3"),
        (f"loop {{ {ASK} }}", "a>b:x b>a:y a>b:x", "message-order 3"),
        (f"loop {{ {ASK} }}", "a>b:x b>a:y a>b:z a>b:x b>a:y", "message-order 3"),
        ("loop (2) { a -> b : x }", "a>b:x a>b:x a>b:x", "message-order 3"),
        ("opt { a -> b : x }; a -> b : y", "a>b:y a>b:x", "message-order 2"),
        ("-> a : x; a -> : y", ">a:x a>:y", "pass"),
        ("-> a : x; a -> : y", "test>a:x a>screen:y", "pass"),
        ("-> a : x; a -> : y", "b>a:x a>:y", "message-order 2"),
        ("a -> b : x(3)", "a>b:x(3.0)", "pass"),
        ("a -> b : x(3)", "a>b:x(3,4)", "pass"),
        ("a -> b : x", "a>b:x(3)", "pass"),
        ("a -> b : x(3)", "a>b:x(4)", "message-order 1"),
        ("a -> b : x(3)", 'a>b:x("3")', "message-order 1"),
        ("a -> b : x(1)", "a>b:x(true)", "message-order 1"),
        ("a -> b : x(true)", "a>b:x(1)", "message-order 1"),
        ("a -> b : x(3)", "a>b:x()", "message-order 1"),
        ("a -> b : x(3)", "a>b:x", "undecided"),
        ("a -> b : x(0.1 + 0.2)", "a>b:x(0.3)", "pass"),
        ("a -> b : x(0.3)", "a>b:x(0.30000000000000001)", "message-order 1"),
        ("a -> b : x(1 / 3)", 'a>b:x("1/3")', "pass"),
        ('a -> b : x(..., "hi")', 'a>b:x([1,{}],"hi")', "pass"),
        (ECHO, "a>b:x(1) b>a:y(2)", "pass"),
        (ECHO, "a>b:x(1) b>a:y(3)", "message-order 2"),
        (ECHO, 'a>b:x("one") b>a:y(2)', "undecided"),
        ("a -> b : x(?k); b -> a : y(k)", 'a>b:x({"p":1,"q":2}) b>a:y({"q":2,"p":1})', "pass"),
        ("a -> b : x(?k); b -> a : y(k)", 'a>b:x("p") b>a:y("q")', "message-order 2"),
        ("var n: int in 0..5; a -> b : x(n); b -> a : y(n)", "a>b:x(4) b>a:y(4)", "pass"),
        (
            "var n: int in 0..5; a -> b : x(n); b -> a : y(n)",
            "a>b:x(4) b>a:y(5)",
            "message-order 2",
        ),
        ("var n: int in 0..5; a -> b : x(n)", "a>b:x(6)", "message-order 1"),
        ("a -> b : x(?n); var m = n; a -> b : x(?n); invariant n > m", "a>b:x(1) a>b:x(2)", "pass"),
        ('var s: string; a -> b : x(?s); invariant s == "ok"', 'a>b:x("no")', "state-invariant"),
        (POSITIVE, "a>b:x(1)", "pass"),
        (POSITIVE, "a>b:x(0)", "state-invariant"),
        (POSITIVE, "a>b:x(0) a>b:x(1)", "state-invariant"),
        (POSITIVE, "a>b:x", "undecided"),
        (POSITIVE, "a>b:x(null)", "undecided"),
        (POSITIVE, "a>b:x(NaN)", "undecided"),
        ("a -> b : x(?n); invariant 1 / n > 0", "a>b:x(0)", "division-by-zero"),
        ("a -> b : x(?n); invariant exists k in int: n == 2 * k", "a>b:x(4)", "undecided"),
        ("a -> b : x(?n); opt { b -> a : y }; invariant n > 0", "a>b:x(0)", "state-invariant"),
        ("invariant false; a -> b : x", "a>b:x", "state-invariant"),
        ("a -> b : x(?n); given n > 0", "a>b:x(0)", "impossible-given"),
        (BY_SIZE, "a>b:x(10) b>a:big", "pass"),
        (BY_SIZE, "a>b:x(9) b>a:small", "pass"),
        (BY_SIZE, "a>b:x(9) b>a:big", "message-order 2"),
        ("a -> b : x(?n); opt [n > 0] { c -> d : y }", "a>b:x(1)", "message-order 1"),
        ("a -> b : x(?n); loop [n > 0] { a -> b : y(?n) }", "a>b:x(2) a>b:y(1) a>b:y(0)", "pass"),
        ("a -> b : x(?n); loop [n > 0] { a -> b : y(?n) }", "a>b:x(2) a>b:y(1)", "message-order 2"),
        (f"ignore z {{ {ASK} }}; a -> b : w", "a>b:x a>b:z b>a:y b>a:z a>b:w", "pass"),
        (f"ignore z {{ {ASK} }}; a -> b : w", "a>b:x a>b:q b>a:y a>b:w", "message-order 2"),
        (f"ignore z {{ a -> b : w }}; {ASK}", "a>b:w a>b:x a>b:z b>a:y", "message-order 3"),
        (f"consider x, y {{ {ASK} }}", "a>b:x a>b:q b>a:y", "pass"),
        (f"consider x, y {{ {ASK} }}", "a>b:x a>b:y b>a:y", "message-order 2"),
        (NO_CASH, "a>b:card", "pass"),
        (NO_CASH, "a>b:card a>b:quick b>a:eject", "pass"),
        (NO_CASH, "a>b:card a>b:quick b>a:cash", "forbidden-scenario"),
        (NO_CASH, "a>b:card b>a:eject a>b:card a>b:quick b>a:cash", "forbidden-scenario"),
        ("neg { a -> b : x(?n); invariant n > 5 }", "a>b:x(5)", "pass"),
        ("neg { a -> b : x(?n); invariant n > 5 }", "a>b:x(5) a>b:x(6)", "forbidden-scenario"),
        ("neg { a -> b : x(6) }", "a>b:x", "undecided"),
        ("neg { a -> b : x; opt { a -> b : y } }", "a>b:x", "forbidden-scenario"),
        ("loop { a -> b : x }", "p>q:x", "undecided"),
        ("loop { a -> b : x }", "a>b:z", "undecided"),
        (
            "a -> b : x; consider y { neg { a -> b : y } }",
            "a>b:x a>b:z a>b:y",
            "forbidden-scenario",
        ),
    ],
)
def test_complete_scenarios(body, log, expected):
    assert verdict(scenario(body), log) == expected


@pytest.mark.parametrize(
    ("mode", "body", "log", "expected"),
    [
        ("visible", "loop { -> a : x; a -> : y }", ">a:x a>:z a>:y", "pass"),
        ("visible", "loop { -> a : x; a -> : y }", ">a:x >a:x a>:y", "message-order 2"),
        ("free", ECHO, "a>b:x(1) a>b:x(5) b>a:y(6)", "pass"),
        ("free", ECHO, "a>b:x(1) a>b:x(5) b>a:y(2)", "pass"),
        ("free", f"alt {{ {ASK} }} else {{ a -> b : z }}", "a>b:x a>b:z", "pass"),
        ("free", f"loop {{ {POSITIVE} }}", "a>b:x(1) a>b:x(0) a>b:x(1)", "state-invariant"),
        ("free", f"loop {{ {ASK} }}", "b>a:y", "nothing-checked"),
        ("free", f"{NO_CASH}; a -> b : pin", "a>b:card a>b:pin a>b:quick b>a:cash", "pass"),
        ("free", NO_CASH, "a>b:card a>b:quick a>b:z b>a:cash", "forbidden-scenario"),
    ],
)
def test_other_modes(mode, body, log, expected):
    assert verdict(scenario(body, mode), log) == expected


def test_an_enum_member_may_carry_its_type():
    text = scenario("a -> b : set(eco)", before="enum Mode { eco, boost }")
    assert [verdict(text, f'a>b:set("{mode}")') for mode in ("eco", "Mode.eco", "boost")] == [
        "pass",
        "pass",
        "message-order 1",
    ]


def test_a_failure_names_the_line_the_longest_match_and_what_was_expected():
    text = scenario("a -> b : x(?n); alt { b -> a : y(n + 1) } else { b -> c : z }")
    (found,) = monitored(text, "a>b:x(1.5) net>disk:q b>a:y(7)").findings
    assert found.message == "S does not allow `b -> a : y(7)` on line 3 of the log"
    assert found.details == (
        ("because", "the argument `n + 1` at s.inv:6 is not what was logged"),
        ("values", "n = 1.5"),
        ("longest match", "line 1: a -> b : x(1.5)"),
        ("expected", "b -> a : y(2.5)  (s.inv:6)"),
        ("or", "b -> c : z  (s.inv:8)"),
    )


def test_a_short_log_names_the_row_that_came_nearest():
    (found,) = monitored(scenario(ECHO, "free"), "a>b:x(1) b>a:y(7) a>b:z").findings
    assert found.message == "the log ends on line 3, before S is complete"
    assert ("nearest", "line 2: b -> a : y(7)") in found.details


def test_a_match_that_may_have_been_dropped_is_undecided(monkeypatch):
    monkeypatch.setattr(matching, "MOST_MATCHES", 8)
    asked = " ".join(f"a>b:x({n})" for n in range(30))
    assert verdict(scenario(ECHO, "free"), f"{asked} b>a:y(30)") == "pass"
    assert verdict(scenario(ECHO, "free"), f"{asked} b>a:y(1)") == "undecided 31"


def test_too_much_in_flight_is_undecided(monkeypatch):
    monkeypatch.setattr(matching, "MOST_PENDING", 10)
    text = scenario("loop { alt { a -> b : x } else { a -> b : y } }")
    assert verdict(text, "a!b:x a!b:y " * 40).startswith("undecided")


@pytest.mark.parametrize(
    "body",
    [
        f"loop {{ {ECHO}; invariant n >= 0 }}",
        f"loop {{ ignore z {{ {ECHO} }} }}",
    ],
)
def test_memory_does_not_grow_with_the_log(body):
    model = model_of(scenario(body))
    held = []

    def rows():
        for n in range(3_000):
            if n in (500, 2_999):
                gc.collect()
                held.append(len(gc.get_objects()))
            yield Row(2 * n + 1, "a", "b", "x", "whole", [n])
            yield Row(2 * n + 2, "b", "a", "y", "whole", [n + 1])

    results = check_log(model, model.scenarios["S"], rows(), "log")
    assert (results.ok, results.logged) == (True, 6_000)
    assert held[1] - held[0] < 100
