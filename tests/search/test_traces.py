"""The traces of small scenarios. The first counts are those that the HIBOU tool publishes."""

from math import comb, factorial

import pytest

from invcheck.search import traces as search
from invcheck.semantics.traces.remainders import TooMuch
from tests.logs import brief, scenario, traces_of, verdict

PUBLISHED = [
    ("strict { a -> : x } and { a -> : y }", 1),
    ("seq { a -> : x } and { a -> : y }", 1),
    ("par { a -> : x } and { a -> : y }", 2),
    ("strict { a -> : x } and { b -> : y }", 1),
    ("seq { a -> : x } and { b -> : y }", 2),
    ("par { a -> : x } and { b -> : y }", 2),
    # One message to two receivers.
    ("strict { a -> : m } and { -> b : m; -> c : m }", 2),
    ("alt { a -> b : x } else { a -> b : y } else { a -> b : z }", 3),
    # Two messages into a coregion.
    (
        "strict { a -> : x } and { par { -> b : x } and { strict { a -> : y } and { -> b : y } } }",
        3,
    ),
    ("strict { opt { a -> b : x } } and { b -> : y }", 2),
    # Inside b's coregion, x keeps its order only with the events of c.
    ("opt { -> c : x }; alt { b -> : y } else { c -> : y }", 5),
]
CALL = "a -> b : x; b --> a : r"
OURS = [
    ("", 1),
    ("a -> b : x; a -> b : y", 2),
    ("a -> a : x; a -> b : y", 1),
    ("a -> b : x; c -> d : y", 6),
    ("strict { a -> b : x } and { c -> d : y }", 1),
    ("par { a -> b : x } and { a -> b : y }", 6),
    ("par { a -> b : x } and { a -> b : x }", 2),
    ("alt { a -> b : x } else { a -> b : x }", 1),
    ("alt { a -> b : x(1) } else { a -> b : x(2) }", 2),
    ("par { critical { a -> : x; a -> : y } } and { a -> : z }", 2),
    ("par { critical { a -> : x; a -> : y } } and { b -> : z }", 3),
    ("par { critical { a -> : x; opt { a -> : y } } } and { a -> : z }", 4),
    ("a -> : x; critical { alt { a -> : y } else { b -> : z } }", 3),
    ("a -> : x; critical { b -> : y; alt { a -> : z } else { b -> : z } }", 4),
    ("a -> : x; break { a -> : y }; a -> : z", 2),
    ("opt { break { a -> : x }; a -> : y }; a -> : z", 3),
    ("loop (3) { a -> : x; break { a -> : y } }", 4),
    ("loop (3) { a -> b : x }", 5),
    ("loop (1, 4) { a -> : x }", 4),
    ("loop { a -> : x }", 3),
    ("loop (5, *) { a -> : x }", 1),
    ('loop ["again"] { a -> : x }', 2),
    ("neg { a -> b : x }; ignore y { a -> b : z }; create c; wait a", 1),
    ('opt ["rain"] { a -> : x }; opt ["rain"] { a -> : y }', 2),
    ('opt ["rain"] { a -> : x }; opt ["snow"] { a -> : y }', 4),
    ('loop (2) { opt ["rain"] { a -> : x }; opt ["rain"] { a -> : y }; a -> : z }', 4),
    ("var n = 3; alt [n > 5] { a -> : x } else [n < 0] { a -> : y }", 1),
    ("var n = 3; alt [n > 0] { a -> : x } else [n > 1] { a -> : y } else { a -> : z }", 2),
    ("var n = 3; loop (1, 4) [n < 0] { a -> : x }", 1),
    ("var n = 3; loop (1, 4) [n > 0] { a -> : x }", 1),
    ("a -> : x(?n); opt [n > 0] { a -> : y }", 2),
    ("alt { a -> : x; invariant false } else { a -> : y }", 1),
    (f"par {{ {CALL} }} and {{ a -> : y }}", 2),
    ("par { a ->> b : x; b --> a : r } and { a -> : y }", 5),
    ("par { a -> b : x; alt { b --> a : ok } else { b --> a : no } } and { a -> : y }", 4),
    (f"par {{ {CALL} }} and {{ a -> c : y; c --> a : s }}", comb(8, 4)),
    ("a -> b : x; a -> c : y; par { b --> a : r } and { c --> a : s }", comb(7, 3) - 1),
]


@pytest.mark.parametrize(("body", "count"), PUBLISHED + OURS)
def test_counting_and_listing_agree_with_the_known_number(body, count):
    traces = traces_of(scenario(body))
    listed = list(traces)
    assert (traces.count(), len(listed), len(set(listed))) == (count, count, count)


def test_a_coregion_lets_the_receives_swap():
    assert [brief(trace) for trace in traces_of(scenario(PUBLISHED[8][0]))] == [
        "a>:x >b:x a>:y >b:y",
        "a>:x a>:y >b:x >b:y",
        "a>:x a>:y >b:y >b:x",
    ]


def test_a_later_turn_of_a_loop_may_begin_first():
    traces = traces_of(scenario("loop { alt { a -> b : x } else { -> b : y } }"), turns=3)
    first = traces.following(traces.start)
    prefixes = {
        brief((one, two)) for one, states in first.items() for two in traces.following(states)
    }
    assert prefixes == {"a!b:x a!b:x", "a!b:x a?b:x", "a!b:x >b:y", ">b:y a!b:x", ">b:y >b:y"}
    assert "a!b:x >b:y a?b:x" in map(brief, traces)


def test_the_published_verdicts_on_a_loop_before_a_par():
    turn = "a -> b : m1; opt { b -> c : m2 }; b -> : m3"
    text = scenario(f"loop {{ {turn} }}; par {{ a -> : m1 }} and {{ c -> a : m4 }}")
    assert verdict(text, "a>:m1 c!a:m4 c?a:m4") == "pass"
    prefix = "a!b:m1 a?b:m1 b!c:m2 b?c:m2"
    assert verdict(text, prefix) == "message-order 4"
    assert verdict(text, f"{prefix} b>:m3 a>:m1 c>a:m4") == "pass"


@pytest.mark.parametrize("replies", [False, True])
@pytest.mark.parametrize("trace", ["s1 s2 e2 e1 s2 e2 s1 e1 s3 e3", "s2 e2 s1 e1 s3 e3"])
def test_the_fire_incident_of_lima_et_al(trace, replies):
    """A message's start and end are its sending and receiving, or the call and its reply."""
    callees = {"1": "fire", "2": "ambulance", "3": "media"}
    fire, ambulance, media = (
        f"police -> {callee} : ask" + f"; {callee} --> police : done" * replies
        for callee in callees.values()
    )
    body = f'loop (5) {{ par {{ {fire} }} and {{ {ambulance} }}; break ["checked"] {{ {media} }} }}'
    text = scenario(body, lifelines="lifeline police, fire, ambulance, media")
    forms = {"s": "police!{}:ask", "e": "police?{}:ask"}
    if replies:
        forms = {"s": "police>{}:ask", "e": "{}>police:done"}
    log = [forms[half].format(callees[number]) for half, number in trace.split()]
    assert " ".join(log) in map(brief, traces_of(text.replace("(5)", "(2)"), whole=replies))
    assert verdict(text, " ".join(log)) == "pass"
    assert verdict(text, " ".join(log[:-2])) == f"message-order {len(log) - 2}"


def test_gates_have_no_events_unless_a_lifeline_plays_them():
    inner = "scenario Inner(n: int) {\n gate out\n lifeline b\n out -> b : x(n)\n b --> out : y\n}"
    assert [brief(trace) for trace in traces_of(inner)] == [">b:x b>:y"]
    (trace,) = traces_of(scenario("ref Inner(3) with out = a", before=inner))
    assert brief(trace) == "a!b:x a?b:x b!a:y b?a:y"
    assert trace[0].args == (3,)


def test_whole_messages_are_single_events():
    assert traces_of(scenario("a -> b : x; a -> b : y; c -> d : z"), whole=True).count() == 3


def test_counts_far_beyond_what_could_be_listed():
    assert traces_of(scenario("loop (100) { a -> b : x }")).count() == comb(200, 100) // 101
    choices = ";".join(f"alt {{ a -> : x{n} }} else {{ a -> : y{n} }}" for n in range(200))
    assert traces_of(scenario(choices)).count() == 2**200
    names = "lifeline " + ", ".join(f"a{n}, b{n}" for n in range(30))
    pairs = " and ".join(f"{{ a{n} -> b{n} : m }}" for n in range(30))
    assert traces_of(scenario(f"par {pairs}", lifelines=names)).count() == factorial(60) // 2**30


def test_a_long_scenario_needs_no_deep_stack():
    (trace,) = traces_of(scenario("a -> b : x; b -> a : y;" * 3000))
    assert len(trace) == 12_000


def test_counting_gives_up_past_its_limit(monkeypatch):
    monkeypatch.setattr(search, "MOST_STATES", 50)
    with pytest.raises(TooMuch, match="more than 50 states"):
        traces_of(scenario("loop (20) { a -> b : x }")).count()
