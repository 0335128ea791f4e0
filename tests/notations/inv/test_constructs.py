"""Every construct of `.inv`, read and resolved."""

import pytest

from invcheck.model.actions import Assign, Call, Delete, New, Raise, Send
from invcheck.model.scenario import Fragment, Message, walk
from invcheck.model.source import AnyValue, Else, Prose
from tests.notations.inv.support import machine, model

ONE_STATE = "state A\n[*] -> A\n"
ROOM = """
machine Room {
  var starts: int = 0
  event set(level: int in 0..9)
  state Off, On
  [*] -> Off
  Off -> On : power, set(level) / starts += 1
}
"""


def arrow(label, declarations=""):
    return machine(f"{declarations}\n{ONE_STATE}A -> A : {label}").transitions[-1]


def scenario(body, head="scenario S", after=""):
    text = f"{ROOM}{head} {{\nlifeline user\nlifeline room: Room\n{body}\n}}\n{after}"
    return model(text).scenarios["S"]


def guards(fragment):
    found = (operand.guard for operand in fragment.operands)
    return [guard and (type(guard).__name__, getattr(guard, "text", "")) for guard in found]


def test_variables_of_every_type():
    read = machine(
        f"""
        var on: bool
        var x, y: real in 0..100
        var starts = 1 + 1
        const limit: int in 1..5
        var name: string = "a // b"
        var mode: Mode = eco
        var slot: map<Mode, int in 0..9> = 0
        var peer: M = none
        {ONE_STATE}""",
        "enum Mode { eco, boost }",
    )
    assert [(v.name, str(v.sort), v.initial and str(v.initial.term)) for v in read.variables] == [
        ("on", "bool", None),
        ("x", "real in 0..100", None),
        ("y", "real in 0..100", None),
        ("starts", "int", "1 + 1"),
        ("limit", "int in 1..5", None),
        ("name", "string", '"a // b"'),
        ("mode", "Mode", "eco"),
        ("slot", "map<Mode, int in 0..9>", "0"),
        ("peer", "M", "none"),
    ]
    assert read.free == {"on", "x", "y"}


def test_definitions_expand_in_any_order_and_capture_nothing():
    read = machine(
        "var i: int\nwhere G(i, top) and Below(i)\n" + ONE_STATE,
        "def G(u: real, v: real) = u > v\ndef top = 2 * base\ndef base = 5\n"
        "def Below(n: int) = exists i in int: i < n",
    )
    assert str(read.predicates[0].term) == "i > 2 * 5 and (exists i_1 in int: i_1 < i)"


def test_a_state_with_all_its_parts():
    read = machine("""
        var starts: int = 0
        internal clogs, dries
        on ping
        state On where starts > 0 {
          where self.starts < 9
          entry / starts += 1
          exit / send panel.dark
          do / hum
          on set(level) / log(level)
          defer service, clean
        }
        [*] -> On""")
    on = read.vertex["On"]
    assert [str(predicate.term) for predicate in on.predicates] == ["starts > 0", "starts < 9"]
    assert (str(on.entry[0].value.term), on.exit[0].target) == ("starts + 1", "panel")
    assert (on.do[0].name, on.defers) == ("hum", ("service", "clean"))
    assert [(t.source, t.targets) for t in read.transitions[:2]] == [("", ()), ("On", ())]
    assert read.internal == ("clogs", "dries")


def test_regions_and_names_that_are_not_unique():
    read = machine("""
        state On {
          region Fan  { state Idle, Busy
            [*] -> Idle
            Idle -> Busy : spin [Lamp.Idle]
            Busy -> [*] }
          region Lamp { state Idle
            [*] -> Idle }
        }
        state "Out of order"
        [*] -> On
        On.Lamp.Idle -> "Out of order" : blow""")
    spin, done, *_, blow = read.transitions[1:]
    assert (spin.source, str(spin.guard.term.name)) == ("On.Fan.Idle", "@On.Lamp.Idle")
    assert read.vertex[done.targets[0]][2] == "final"
    assert read.vertex[done.targets[0]].region == "Fan"
    assert (blow.source, blow.targets) == ("On.Lamp.Idle", ("Out of order",))


def test_pseudostates():
    kinds = ["choice", "junction", "history", "deep history", "terminate", "final", "entrypoint"]
    declared = "".join(f"{kind} p{at}\n" for at, kind in enumerate(kinds))
    read = machine(f"""
        {declared}
        exitpoint out
        fork f
        join j
        state P {{
          region L {{ state L1
            [*] -> L1 }}
          region R {{ state R1
            [*] -> R1 }}
        }}
        [*] -> p0
        p0 -> p1
        p1 -> f
        f -> L1
        f -> R1
        L1 -> j
        R1 -> j
        j -> out""")
    assert [vertex.kind for vertex in read.vertices[:10]] == [*kinds, "exitpoint", "fork", "join"]


def test_a_submachine_is_copied_in_with_its_variables():
    read = machine("state Busy: Room\n[*] -> Busy", ROOM)
    assert [state.id for state in read.states] == ["Busy", "Busy.Off", "Busy.On"]
    assert ([variable.name for variable in read.variables], read.counts) == (["starts"], (1, 1))


def test_a_state_may_hold_its_namesake():
    nested = machine("state A {\nstate A {\nstate B\n[*] -> B\n}\n[*] -> A\n}\n[*] -> A")
    assert [(t.source, *t.targets) for t in nested.transitions] == [
        ("A.A.[initial]", "A.A.B"),
        ("A.[initial]", "A.A"),
        ("[initial]", "A"),
    ]
    inner = "machine N {\nstate S {\nstate X\n[*] -> X\n}\nstate X\n[*] -> X\nX -> S : go\n}"
    go = machine("state S: N\n[*] -> S", inner).transitions[-1]
    assert (go.source, *go.targets) == ("S.X", "S.S")


def test_triggers():
    read = arrow("go, set(p, q), after(5s), when(x > 30)", "var x: real")
    assert [trigger[:3] for trigger in read.triggers] == [
        ("event", "go", ()),
        ("event", "set", ("p", "q")),
        ("after", "5s", ()),
        ("when", "x > 30", ()),
    ]
    assert arrow("/ beep").triggers == ()


def test_guards():
    assert isinstance(arrow("go [else]").guard, Else)
    assert isinstance(arrow('go ["card is valid"]').guard, Prose)
    assert str(arrow("go [n / 2 > s[n]] / f", "var n: int\nvar s: map<int, int>").guard.term) == (
        "n / 2 > s[n]"
    )


@pytest.mark.parametrize(
    ("action", "value"),
    [
        ("n := 2", "2"),
        ("n = 2", "2"),
        ("self.n += 2", "n + 2"),
        ("n -= n - 2", "n - (n - 2)"),
        ("n++", "n + 1"),
        ("n--", "n - 1"),
        ("slot[n + 1] += 2", "slot[n + 1] + 2"),
    ],
)
def test_assignments(action, value):
    (read,) = arrow(f"go / {action}", "var n: int\nvar slot: map<int, int>").actions
    assert (type(read), str(read.value.term)) == (Assign, value)


def test_other_actions():
    label = "go / send m(1); send peer.m; ^peer.m; raise e; a := new M; delete a; heat; log(a)"
    actions = arrow(label, "var a: M").actions
    assert [*map(type, actions)] == [Send, Send, Send, Raise, New, Delete, Call, Call]
    assert [(send.target, send.name, len(send.args)) for send in actions[:3]] == [
        ("", "m", 1),
        ("peer", "m", 0),
        ("peer", "m", 0),
    ]


@pytest.mark.parametrize("word", ["open", "exit", "send", "state", "on", "after", "raise", "end"])
def test_a_keyword_can_name_an_event_a_state_or_a_method(word):
    read = machine(f"state {word}\n[*] -> {word}\n{word} -> {word} : {word} / {word}")
    assert (read.states[0].name, *read.triggers, *read.calls) == (word, word, word)


def test_comments_and_open_brackets_keep_line_numbers():
    read = machine(f"""var n: int /* one {{
        two */ // three }}
        {ONE_STATE}A -> A : go [n > 1 // why
          and n < 5] / log(n,
          n)
        A -> A : stop""")
    go, stop = read.transitions[1:]
    assert (str(go.guard.term), len(go.actions[0].args)) == ("n > 1 and n < 5", 2)
    assert (go.span.line, stop.span.line) == (6, 9)


def test_messages():
    read = scenario("""
        user -> room : power
        user ->> room : set(3)
        room --> user : "all done"
        -> room : set(...)
        room -> : gone(?n)
        invariant n == n""")
    messages = [each for each in read.body if isinstance(each, Message)]
    assert [(m.sender, m.receiver, m.name, m.kind, m.received_as) for m in messages] == [
        ("user", "room", "power", "call", "power"),
        ("user", "room", "set", "signal", "set"),
        ("room", "user", "all done", "reply", ""),
        ("", "room", "set", "call", "set"),
        ("room", "", "gone", "call", ""),
    ]
    assert [m.args for m in messages[3:]] == [(AnyValue(),), (AnyValue("n"),)]


def test_modes_and_start_values():
    read = scenario("complete lifeline hall: Room(starts = 2)", "free scenario S")
    hall = read.lifelines[-1]
    assert (read.mode, hall.mode, hall.settings[0].value.text) == ("free", "complete", "2")
    assert scenario("").mode == "visible"


def test_a_carriers_names_need_no_prefix():
    given, let, _, invariant = scenario("""
        given room: Off
        var before: int = room.starts
        var any: int in 0..3
        invariant room: starts == before + any and room.On""").body
    assert (given.formula.term.name, str(let.value.term)) == ("room.@Off", "room.starts")
    names = {var.name for var in invariant.formula.term.variables}
    assert names == {"room.starts", "before", "any", "room.@On"}


def test_lifecycles():
    read = scenario("create room\nwait room\ndestroy room")
    assert [each[:2] for each in read.body] == [(k, "room") for k in ("create", "wait", "destroy")]


def test_alt():
    (alt,) = scenario('alt [room.On] { } else ["it rains"] {\n}\nelse { }').body
    assert guards(alt) == [("Formula", "room.On"), ("Prose", "it rains"), ("Else", "")]


@pytest.mark.parametrize(
    ("head", "turns"),
    [
        ("loop", None),
        ("loop (5)", (5, 5)),
        ("loop (1, 5) [room.On]", (1, 5)),
        ("loop (1, *)", (1, None)),
    ],
)
def test_loops(head, turns):
    assert scenario(head + " { user -> room : power }").body[0].turns == turns


def test_the_other_fragments():
    read = scenario("""
        par { critical { } } and { opt { } } and { break [room.On] { } }
        seq { } and { }
        strict { } and { }
        neg { assert { } }
        ignore ping, pong { consider power { } }""")
    assert [(f.operator, len(f.operands), *f.names) for f in walk(read.body)] == [
        *[("par", 3), ("critical", 1), ("opt", 1), ("break", 1), ("seq", 2), ("strict", 2)],
        *[("neg", 1), ("assert", 1), ("ignore", 1, "ping", "pong"), ("consider", 1, "power")],
    ]


def test_a_ref_is_put_in_place_with_its_roles_and_arguments():
    login = "scenario Login(tries: int) {\nlifeline client\ngate out\nclient -> out : set(tries)\n}"
    (ref,) = scenario("ref Login(3) with client = user, out = room", after=login).body
    let, message = ref.operands[0].body
    assert (type(ref), ref.names, let.value.text) == (Fragment, ("Login",), "3")
    assert (message.sender, message.receiver, message.received_as) == ("user", "room", "set")
    assert message.args[0].term.name == let.name


def test_a_system():
    system = model(f"""{ROOM}
        system House {{
          object hall: Room(starts = 1)
          object east, west: Room
          queue 7
          instances Room 3
          invariant not (hall.On and east.On)
        }}""").systems["House"]
    assert [(o.name, o.machine, len(o.settings)) for o in system.objects] == [
        ("hall", "Room", 1),
        ("east", "Room", 0),
        ("west", "Room", 0),
    ]
    assert (system.queue, system.instances, len(system.invariants)) == (7, (("Room", 3),), 1)


def test_extend_bind_and_alias():
    read = model(f"""{ROOM}
        extend machine Room {{
          var x: real
          state On where x > 30
        }}
        bind "Living room" = Room
        alias "POST /power" = power
        scenario S {{
          lifeline user, "Living room"
          user -> "Living room" : "POST /power"
        }}""")
    assert str(read.machines["Room"].vertex["On"].predicates[0].term) == "x > 30"
    drawn = read.scenarios["S"]
    assert (drawn.lifelines[1].machine, drawn.body[0].received_as) == ("Room", "power")
