"""Logs against scenarios whose lifelines have machines."""

import pytest

from invcheck.search.monitor import following
from tests.logs import monitored, scenario, verdict

MACHINES = """
enum Speed { slow, fast }
machine Counter {
  var n: int = 0
  event add(k: int in 0..9)
  event run(speed: Speed)
  state Off, On
  [*] -> Off
  Off -> On : power / send audit.note
  On -> On : add(k) / n += k; send total(n)
  On -> On : run(speed) [speed == slow]
  On -> Off : stop
}
machine Room {
  var x: real
  state Mild where x <= 30
  state Hot where x > 30
  [*] -> Mild
  Mild -> Hot : sun
  Hot -> Mild : after(5s) / send cooled
}
machine Peer {
  state Closed, Greeted, Open
  [*] -> Closed
  Closed -> Greeted : open / send hello; send ready
  Greeted -> Open : hello
}
"""
POWER = "a -> c : power"
ADDING = f"{POWER}; loop {{ a -> c : add(?k); c --> a : total(...) }}"
ADD_TWO = "a>c:power a>c:add(2) c>a:total(2)"


def text(body, mode="visible", lifelines="lifeline a; lifeline c: Counter; lifeline r: Room"):
    return scenario(body, mode, lifelines, MACHINES)


@pytest.mark.parametrize(
    ("body", "log", "expected"),
    [
        (ADDING, f"{ADD_TWO} a>c:add(3) c>a:total(5)", "pass"),
        (ADDING, f"{ADD_TWO} a>c:add(3) c>a:total(3)", "message-order 5"),
        (ADDING, f"{ADD_TWO} a>c:add(10)", "message-order 4"),
        (ADDING, f'{ADD_TWO} a>c:add("3")', "message-order 4"),
        (ADDING, f"{ADD_TWO} a>c:add(0.5)", "message-order 4"),
        (ADDING, "a!c:power a?c:power a!c:add(2) a?c:add(2) c!a:total(2) c?a:total", "pass"),
        (ADDING, "a!c:power a?c:power a!c:add(2) a?c:add(2) c!a:total(3)", "message-order 5"),
        (POWER, "a>c:power c>audit:note a>c:stop a>c:power a>c:hello", "pass"),
        (POWER, "a>c:power c>audit:note c>audit:note", "message-order 3"),
        (POWER, "a>c:power c>disk:note", "pass"),
        (POWER, "a>c:stop a>c:power", "message-order 1"),
        (POWER, 'a>c:power a>c:run("Speed.slow") a>c:run("fast")', "message-order 3"),
        (f"{ADDING}; invariant c: n < 5", ADD_TWO, "pass"),
        (f"{ADDING}; invariant c: n < 5", f"{ADD_TWO} a>c:add(3) c>a:total(5)", "state-invariant"),
        (f"{POWER}; invariant c: On; a -> c : stop", "a>c:power a>c:stop", "pass"),
        (f"{POWER}; invariant c: Off; a -> c : stop", "a>c:power a>c:stop", "state-invariant"),
        (f"{POWER}; var was = c.n; a -> c : add(?k); invariant c: n == was + k", ADD_TWO, "pass"),
        (f"{POWER}; a -> c : add(...); invariant c: n > 1", "a>c:power a>c:add", "undecided"),
        (f"{POWER}; alt [c.Off] {{ a -> c : x }} else {{ a -> c : y }}", "a>c:power a>c:y", "pass"),
        (f"{POWER}; opt [c.On] {{ a -> c : stop }}", "a>c:power", "message-order 1"),
        ("given c: On; a -> c : stop", "a>c:stop", "pass"),
        (f"{POWER}; given c: Off", "a>c:power", "impossible-given"),
        (f"loop {{ create c; {POWER}; destroy c }}", "a>c:power a>c:power", "pass"),
        (f"create c; loop {{ {POWER} }}", "a>c:power a>c:power", "message-order 2"),
        ("a -> r : sun; invariant r: x > 20", "a>r:sun", "pass"),
        ("a -> r : sun; invariant r: x < 20", "a>r:sun", "state-invariant"),
        ("a -> r : sun; invariant r: x > 40", "a>r:sun", "undecided"),
        ("a -> r : sun; wait r; r -> a : cooled; invariant r: Mild", "a>r:sun r>a:cooled", "pass"),
    ],
)
def test_replay(body, log, expected):
    assert verdict(text(body), log) == expected


def test_the_log_has_every_trigger_even_in_free_mode():
    assert verdict(text("a -> c : stop", "free"), "a>c:power a>c:stop") == "pass"
    assert verdict(text("a -> c : stop", "free"), "a>c:stop") == "message-order 1"


def test_in_complete_mode_the_log_has_every_send():
    assert verdict(text(POWER, "complete"), "a>c:power c>audit:note a>c:stop a>c:hello") == "pass"
    (found,) = monitored(text(POWER, "complete"), "a>c:power a>c:stop").findings
    assert found.message == (
        "c, whose machine is Counter, cannot go on with `a -> c : stop` on line 2 of the log"
    )
    assert found.details == (("expected", "to send note"),)


def test_a_message_that_crossed_must_be_taken_in_the_end():
    body = "-> p : open; -> q : open; p ->> q : hello; q ->> p : hello; opt { p -> q : ready }"
    both = text(body, lifelines="lifeline p, q: Peer")
    log = ">p:open >q:open p>q:hello q>p:hello"
    assert verdict(both, log) == "pass"
    (found,) = monitored(both, f"{log} q>p:open").findings
    assert (found.span.line, found.details[-1]) == (5, ("put off", "hello, open"))


def test_forgetting_changes_no_result(monkeypatch):
    monkeypatch.setattr(following, "_MOST_REMEMBERED", 3)
    log = "a>c:power " + " ".join(f"a>c:add(1) c>a:total({n})" for n in range(1, 20))
    assert verdict(text(ADDING), log) == "pass"
    assert verdict(text(ADDING), f"{log} a>c:add(1) c>a:total(1)") == "message-order 41"
