"""Models that can be read but make no sense. The error must underline the part in « and »."""

import pytest

from tests.notations.inv.support import assert_refused

ROOM = """
enum Mode { eco, boost }
def Hot(t: real) = t > 30
machine Room {
  var heat: real
  var starts: int = 0
  var mode: Mode = eco
  const limit: int
  event set(level: int)
  state Off, Running
  [*] -> Off
  Off -> Running : set(level) / starts += 1
"""
PARALLEL = """
  state P {
    region L { state L1, L2
      [*] -> L1 }
    region R { state R1
      [*] -> R1 }
  }
"""


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("where heat > 0 and «haet» < 9", "unknown name `haet`", "`heat`"),
        ("Off -> Off : go [heat > 0 and\n  «strats» < 9]", "unknown name `strats`", "`starts`"),
        ("where mode == «bost»", "unknown name `bost`", "`boost`"),
        ("where «Hott»(heat)", "unknown function `Hott`", "`Hot`"),
        ("where «Hot»(heat, 1)", "`Hot` takes 1 argument, not 2", ""),
        ("where «level» > 0", "unknown name `level`", ""),
        ("var other: «Mood»", "unknown type `Mood`", ""),
        ("var other: «boolean»", "unknown type `boolean`", "`bool`"),
        ("var «heat»: int", "already declared on line 4", ""),
        ("event «set(level: bool)»", "already declared on line 8", ""),
        ("Off -> «Runing» : go", "unknown state `Runing`", "`Running`"),
        ("«Of» -> Running : go", "unknown state `Of`", "`Off`"),
        ("state Busy: «Rooom»", "unknown machine `Rooom`", "`Room`"),
        ("Off -> Off : go / «start» := 1", "unknown variable `start`", "`starts`"),
        ("Off -> Off : go / «limit» := 1", "is a `const`", ""),
        ("Off -> Off : go / starts := «starts» / 2", "where an int is needed", "`div`"),
        ("Off -> Off : go / starts[«1»] := 1", "takes no key", ""),
        ("Off -> Off : go / «starts := new Room»", "is no reference", ""),
        ("Off -> Off : go [«starts» + 1]", "where a condition is needed", ""),
        ("Off -> Off : go [«mode» == 1]", "`mode` is a Mode, but `1` is an int", ""),
        ("Off -> Off : go [«mode» < boost]", "where a number is needed", ""),
        ("«Off -> Off : set(a, b)»", "declared with fewer parameters", ""),
    ],
)
def test_names_and_types_in_a_machine(line, message, hint):
    assert_refused(f"{ROOM}{line}\n}}", message, hint)


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("user -> «rom» : go", "unknown lifeline `rom`", "`room`"),
        ("wait «zebra»", "unknown lifeline `zebra`", "`lifeline zebra`"),
        ("lifeline «room»", "already declared", ""),
        ("lifeline hall: «Rooom»", "unknown machine `Rooom`", "`Room`"),
        ("lifeline hall: Room(start = «1»)", "Room has no variable `start`", "`starts`"),
        ("lifeline hall: Room(starts = «true»)", "where an int is needed", ""),
        ("invariant room: «Runing»", "unknown name `Runing`", "`Running`"),
        ("invariant «room.haet» > 0", "unknown name `room.haet`", "`room.heat`"),
        ("invariant user: «heat» > 0", "unknown name `heat`", "`user` has no machine"),
        ("opt [«heat» > 0] { }", "unknown name `heat`", "`room.heat`"),
        ("user -> room : set(«true»)", "where a number is needed", ""),
        ("var n = 1\nvar «n» = 2", "already declared", ""),
        ("ref «Logon»", "unknown scenario `Logon`", "`Login`"),
        ("«ref Login»", "Login takes 1 argument, not 0", ""),
        ("«ref Login(1) with clint = user»", "no lifeline or gate `clint`", "`client`"),
    ],
)
def test_names_and_types_in_a_scenario(line, message, hint):
    login = "scenario Login(tries: int) { lifeline client }"
    scenario = f"scenario S {{\nlifeline user\nlifeline room: Room\n{line}\n}}"
    assert_refused(f"{ROOM}}}\n{login}\n{scenario}", message, hint)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("«machine Room» { }", "machine `Room` is already declared on line 3"),
        ("«machine Bare» { }", "has no state"),
        ("«machine Shut» { state A }", "Shut has no way in"),
        ("enum «Twice» { a, a }", "each named once"),
        ("def «f(n: int)» = f(n) + 1", "`f` is defined by itself"),
        ("extend machine «Rooom» { }", "unknown machine `Rooom`"),
        ("extend machine Room { state «Runing» }", "unknown state `Runing`"),
        ("scenario S { «ref S» }", "a `ref` cycle: S → S"),
        ("machine A { state «S»: A }", "a submachine cycle: A → A"),
        ("machine A {\nvar heat: bool\nstate «S»: Room\n}", "one type in A and another in Room"),
        ("«system Empty» { }", "has no object"),
        ("system S { object a, «a»: Room }", "object `a` is already declared"),
        ("system S {\nobject a: Room\ninvariant «a.Of»\n}", "unknown name `a.Of`"),
    ],
)
def test_declarations(text, message):
    assert_refused(f"{ROOM}}}\n{text}", message)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("state P { state Q }\n«Off -> P : go»", "P has no way in for this transition"),
        (
            PARALLEL.replace("[*] -> R1", "") + "«Off -> L1 : go»",
            "region R of P has no way in",
        ),
        ("state P { «[*] -> Off» }", "`Off` is not in the region of this `[*]`"),
        ("state P { state Q\n«[*] -> Q : go» }", "from `[*]` takes no trigger"),
        ("choice «c»\nOff -> c : go", "no transition leaves the choice `c`"),
        ("choice c\n«c -> Off : go»", "from choice `c` takes no trigger"),
        ("final Done\n«Done -> Off : go»", "no transition may leave the final `Done`"),
        (
            "junction «j», k\nj -> k\nk -> j",
            "a cycle of pseudostates with no state in it: j → k → j",
        ),
        (PARALLEL + "«L1 -> R1 : go»", "regions that run side by side"),
        (PARALLEL + "fork «f»\nf -> L1\nf -> L2", "needs `L1` and `L2` to lie in orthogonal"),
        (PARALLEL + "join «j»\nL1 -> j\nL2 -> j\nj -> Off", "to lie in orthogonal regions"),
        (PARALLEL + "fork f\n«f -> L1 : [true]»\nf -> R1", "takes no guard"),
    ],
)
def test_shapes_with_no_meaning(lines, message):
    assert_refused(f"{ROOM}{lines}\n}}", message)


def test_a_name_that_is_not_unique_lists_its_meanings():
    twins = "".join(f"state {name} {{\nstate Idle\n[*] -> Idle\n}}\n" for name in "PQ")
    assert_refused(f"{ROOM}{twins}where «Idle»\n}}", "`Idle` is not unique", "`P.Idle` or `Q.Idle`")


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("var m: map<int, map<int, int in 0..3>> = «2 * 2»", "is outside `int in 0..3`", ""),
        ("var f: «float»", "unknown type `float`", "`real`"),
        ("«initial» Off", "no statement in a machine", "`[*] -> State`"),
        ("«#» off for now", "no statement in a machine", "`//`"),
        ("Off -> Off : go / «starts == 0»", "a comparison is no action", "`:=`"),
        ("state S { entry / heat; «exit / cool» }", "parts actions", "`exit /` starts a new line"),
    ],
)
def test_a_slip_gets_its_cause(line, message, hint):
    assert_refused(f"{ROOM}  {line}\n}}", message, hint)


@pytest.mark.parametrize(
    ("line", "message", "hint"),
    [
        ("«participant» a", "no statement in a scenario", "`lifeline a`"),
        ("assert «1 > 0»", "is a fragment", "`invariant 1 > 0`"),
        ("loop «3» { }", "bounds as `(5)`", ""),
    ],
)
def test_a_habit_from_another_notation_gets_a_hint(line, message, hint):
    assert_refused(f"scenario S {{\n{line}\n}}", message, hint)


def test_a_shared_variable_has_one_start_value():
    host = "machine Host {\nvar starts: int = 2\nstate «A»: Room\n[*] -> A\n}"
    assert_refused(f"{ROOM}}}\n{host}", "one start value in Host and another in Room")
