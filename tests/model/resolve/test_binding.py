import pytest

from invcheck.model.resolve import resolve
from invcheck.model.scenario import Given, Message, walk
from invcheck.notations.files import read_paths

DOOR = """
[*] --> Closed
Closed --> Open : open
Open --> Closed : close
Closed --> Locked : lock
Locked --> Closed : unlock
"""
VISIT = "user -> panel : open\nuser -> panel : close"


@pytest.fixture
def read(tmp_path):
    def model_of(files):
        for name, text in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"@startuml\n{text}\n@enduml\n" if ".puml" in name else text)
        return resolve(read_paths([tmp_path]))

    return model_of


def bindings(model, scenario="visit"):
    lifelines = model.scenarios[scenario].lifelines
    return {line.name: line.machine + "?" * line.guessed for line in lifelines if line.machine}


def findings(model):
    return [(found.rule, found.severity) for found in model.findings]


def statements(model, kind):
    return [each for each in walk(model.scenarios["visit"].body) if isinstance(each, kind)]


@pytest.mark.parametrize(
    "title",
    [
        "Front door",
        "FRONT_DOOR",
        "Front door state diagram",
        "FrontDoorStateMachine",
        "State diagram of the front-door",
        "3.2 Front Door lifecycle",
    ],
)
def test_a_title_names_the_lifeline(read, title):
    model = read({"a.puml": f"title {title}{DOOR}", "visit.puml": "user -> frontDoor : open"})
    assert bindings(model) == {"frontDoor": next(iter(model.machines))}
    assert findings(model) == []


@pytest.mark.parametrize(
    "participant", ['"front : Door" as d', "Door as d", '"house::Door" as d', '"Door FSM" as d']
)
def test_a_type_or_label_names_the_machine(read, participant):
    model = read({"door.puml": DOOR, "visit.puml": f"participant {participant}\nuser -> d : open"})
    assert bindings(model) == {"d": "door"}


def test_the_nearest_namesake_wins(read):
    model = read({"a/door.puml": DOOR, "b/door.puml": DOOR, "b/x/visit.puml": "u -> door : open"})
    assert bindings(model) == {"door": "door (2)"}


@pytest.mark.parametrize("visit", ["u -> door : open", VISIT])
def test_a_tie_is_reported_and_binds_nothing(read, visit):
    model = read({"a/door.puml": DOOR, "b/door.puml": DOOR, "visit.puml": visit})
    assert bindings(model) == {}
    assert findings(model) == [("guessed-binding", "warning")]
    assert "door or door (2)" in model.findings[0].message


def test_messages_break_a_tie_of_names(read):
    other = "[*] --> A\nA --> B : slide"
    model = read({"a/door.puml": other, "b/door.puml": DOOR, "visit.puml": "u -> door : open"})
    assert bindings(model) == {"door": "door (2)?"}


def test_a_guess_is_a_warning_and_undrawn_triggers_are_unseen(read):
    model = read({"door.puml": DOOR, "visit.puml": VISIT, "night.puml": "u -> door : lock"})
    assert bindings(model) == {"panel": "door?"}
    assert findings(model) == [("guessed-binding", "warning")]
    assert model.scenarios["visit"].lifelines[1].unseen == ("unlock",)
    assert model.scenarios["night"].lifelines[1].unseen == ()


@pytest.mark.parametrize(
    "visit",
    [
        "user -> panel : open\nuser -> panel : open",
        "panel -> a : open\npanel -> b : close",
        VISIT + "".join(f"\nuser -> panel : query{n}" for n in range(3)),
        f"participant user\n' @lifeline panel: none\n{VISIT}",
    ],
    ids=["one trigger", "sent", "mostly unknown", "none"],
)
def test_no_guess_without_clear_evidence(read, visit):
    model = read({"door.puml": DOOR, "visit.puml": visit})
    assert (bindings(model), findings(model)) == ({}, [])


@pytest.mark.parametrize(
    ("more", "bound"), [("", {}), ("\nuser -> panel : lock", {"panel": "door?"})]
)
def test_a_far_machine_needs_more_evidence(read, more, bound):
    assert bindings(read({"a/b/door.puml": DOOR, "c/d/visit.puml": VISIT + more})) == bound


def test_a_far_namesake_that_shares_nothing_is_not_bound(read):
    assert bindings(read({"a/b/door.puml": DOOR, "c/d/visit.puml": "u -> door : paint"})) == {}


def test_a_namesake_that_shares_nothing_yields_to_a_guess(read):
    visit = "door -> agent : hello\nnote over agent : state=Closed\nnote over agent : state=Open"
    assert bindings(read({"door.puml": DOOR, "visit.puml": visit})) == {"agent": "door?"}


@pytest.mark.parametrize(("target", "machine"), [("door", "door"), ("motor", "door?")])
def test_a_lifeline_that_relays_triggers_is_not_the_machine(read, target, machine):
    visit = "".join(f"user -> api : {m}\napi -> {target} : {m}\n" for m in ("open", "close"))
    assert bindings(read({"door.puml": DOOR, "visit.puml": visit})) == {target: machine}


def test_only_a_guess_reads_reordered_words_and_phrases_in_brackets(read):
    machine = "[*] --> A\nA --> B : Command start\nB --> A : Cable found"
    visit = "u -> agent : Start command\nu -> agent : Plugged in (cable found)"
    guessed = read({"m.puml": machine, "visit.puml": visit})
    assert [m.received_as for m in statements(guessed, Message)] == ["Command start", "Cable found"]
    stated = read({"b.inv": "bind agent = m"})
    assert [m.received_as for m in statements(stated, Message)] == ["", ""]


def test_a_bind_may_name_its_scenario_or_no_machine(read):
    files = {"door.puml": DOOR, "visit.puml": VISIT, "night.puml": VISIT}
    model = read({**files, "b.inv": "bind night.panel = none\nbind Panel = door"})
    assert (bindings(model), bindings(model, "night")) == ({"panel": "door"}, {})


def test_an_idle_bind_or_alias_is_reported(read):
    sidecar = "bind pannel = door\nbind panel = door\nalias push = opne"
    model = read({"door.puml": DOOR, "visit.puml": VISIT, "b.inv": sidecar})
    assert [(f.rule, f.help) for f in model.findings] == [
        ("input", "did you mean `panel`?"),
        ("not-understood", "did you mean `open`?"),
    ]


def test_a_scenario_takes_the_bindings_of_those_that_it_refers_to(read):
    visit = "participant user\nparticipant panel\nref over user, panel : entering"
    model = read({"door.puml": DOOR, "entering.puml": VISIT, "visit.puml": visit})
    assert [m.received_as for m in statements(model, Message)] == ["open", "close"]


def test_a_machine_labelled_in_sentences_is_checked_by_its_marks(read):
    machine = "[*] --> New\nNew --> Paid : the customer pays by card"
    visit = "u -> order : POST /pay\nnote over order : state=Paid"
    order = read({"order.puml": machine, "visit.puml": visit}).scenarios["visit"].lifelines[1]
    assert (order.guessed, order.unseen) == (False, ("the customer pays by card",))


NESTED = """
[*] --> Off
state On {
  [*] --> Idle
  Idle --> Busy : work
}
state c <<choice>>
Off --> c : power
c --> On : [ok]
c --> Broken : [else]
On --> Off : power
"""


def marked(read, note):
    return read({"lamp.puml": NESTED, "visit.puml": f"u -> lamp : power\nnote over lamp : {note}"})


@pytest.mark.parametrize(
    "note", ["Idle", "state=IDLE", "State: **kIdle**", "state=Lamp::STATE_IDLE", "state=On.Idle"]
)
def test_a_mark_is_a_given(read, note):
    model = marked(read, note)
    (given,) = statements(model, Given)
    state = model.machines["lamp"].vertex[given.formula.term.name.removeprefix("lamp.@")]
    assert (state.name, findings(model)) == ("Idle", [])


@pytest.mark.parametrize(
    "note", ["Sleeping", "red -> green", "Off -> Idle -> Busy -> Off", "Off -> c -> On -> Off"]
)
def test_notes_that_only_describe(read, note):
    model = marked(read, note)
    assert (statements(model, Given), findings(model)) == ([], [])


@pytest.mark.parametrize(
    ("note", "message"),
    [
        ("state=Idel", "lamp has no state `Idel`"),
        ("state=c", "lamp has no state `c`"),
        ("state=Off.Idle", "lamp has no state `Off.Idle`"),
        ("Idle -> Busy -> Done", "lamp has no state `Done`"),
        ("Off -> Busy", "lamp has no transition from `Off` to `Busy`"),
        ("Idle -> Busy -> Idle", "lamp has no transition from `Busy` to `Idle`"),
    ],
)
def test_marks_that_are_wrong(read, note, message):
    (found,) = marked(read, note).findings
    assert (found.rule, found.severity, found.message) == ("unknown-state", "error", message)


def test_a_wrong_mark_on_a_guess_is_a_warning(read):
    model = read({"door.puml": DOOR, "visit.puml": f"{VISIT}\nnote over panel : state=Shut"})
    assert findings(model) == [("guessed-binding", "warning"), ("unknown-state", "warning")]


def test_a_misspelt_machine_in_an_annotation_is_reported(read):
    model = read({"door.puml": DOOR, "visit.puml": "u -> d : hello\n' @lifeline d: Dor"})
    assert [(f.rule, f.help) for f in model.findings] == [
        ("not-understood", "did you mean `door`?")
    ]


def test_a_lifeline_that_hears_triggers_in_replies_is_not_the_machine(read):
    visit = f"{VISIT}\npanel --> user : lock\npanel --> user : unlock"
    assert bindings(read({"door.puml": DOOR, "visit.puml": visit})) == {"panel": "door?"}


@pytest.mark.parametrize(
    ("note", "rule"),
    [("{orderId}", "not-understood"), ("{label=Bob}", "not-understood"), ("{x > 1}", "input")],
)
def test_braces_on_a_lifeline_with_no_machine(read, note, rule):
    model = read({"visit.puml": f"u -> api : get\nnote over api : {note}"})
    assert [found.rule for found in model.findings] == [rule]


def test_a_formula_may_use_the_name_in_a_lifeline_s_box(read):
    visit = 'u -> "front : Door" : open\nopt front.Open\nu -> v : wave\nend'
    opt = read({"door.puml": DOOR, "visit.puml": visit}).scenarios["visit"].body[1]
    assert opt.operands[0].guard.term.name == "front : Door.@Open"


@pytest.mark.parametrize(
    ("name", "more", "free"),
    [
        ("timer_ms", "", True),
        ("timer_ms", "\nA --> A : tick / timer_ms++", False),
        ("n", "", False),
    ],
)
def test_a_clock_that_is_only_reset_runs_by_itself(read, name, more, free):
    machine = f"[*] --> A\nA : entry / {name} = 0\nA --> B : [{name} > 50]{more}"
    assert (name in read({"m.puml": machine}).machines["m"].free) == free


@pytest.mark.parametrize(
    ("triggers", "label", "meant"),
    [
        ("📤 Submit", "Submit", "📤 Submit"),
        ("Submit", "👩🏽‍💻 submit ✔️", "Submit"),
        ("✅ paid, ❌ paid", "❌ paid", "❌ paid"),
        ("✅ paid, ❌ paid", "paid", ""),
        ("✅ paid", "❌ paid", ""),
        ("rcv SYN", "SYN", "rcv SYN"),
        ("rcv SYN, SYN", "SYN", "SYN"),
        ("recv(SYN), recv(ACK)", "send ACK", "recv ACK"),
        ("?SYN", "!SYN", "?SYN"),
        ("onClick", "click", "onClick"),
        ("SYN received", "SYN", "SYN received"),
        ("order", "order received", ""),
        ("online", "line", ""),
        ("lock", "await door.lock(key)", "lock"),
        ("lock", "call lock()", "lock"),
        ("lock", "1.1: *[i=1..n] lock()", "lock"),
    ],
)
def test_decoration_and_verbs_are_no_part_of_a_name(read, triggers, label, meant):
    machine = f"[*] --> A\nA --> A : {triggers}"
    model = read({"door.puml": machine, "visit.puml": f"u -> door : {label}"})
    assert [message.received_as for message in statements(model, Message)] == [meant]


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ("x=1, y: 2", ["1", "2"]),
        ("y=2, x=1", ["1", "2"]),
        ("y=2", [None, "2"]),
        ("across=1, down=2", ["1", "2"]),
        ("speed=1", [None]),
        ("x: int, y: int", [None, None]),
    ],
)
def test_named_arguments(read, arguments, values):
    machine = "[*] --> A\nA --> A : move(x, y) [x < y]"
    model = read({"pen.puml": machine, "visit.puml": f"u -> pen : move({arguments})"})
    [message] = statements(model, Message)
    assert [
        getattr(arg, "text", None) or getattr(arg, "name", "") or None for arg in message.args
    ] == values
