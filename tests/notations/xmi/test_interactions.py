import pytest

from invcheck.model.source import Else, Prose
from tests.notations.xmi.support import (
    a_class,
    arrow,
    attribute,
    constraint,
    element,
    end,
    ends,
    fragment,
    interaction,
    invariant,
    lifeline,
    load,
    machine,
    message,
    messages_of,
    on,
    region,
    shown_body,
    state,
)

HOT = element("subvertex", "State", "hot", name="Very Hot")
STATES = region(state("Cold"), HOT, arrow("Cold", "hot", on("heat")), start="Cold")
OVEN = a_class("Oven", attribute("x", "Real"), machine(STATES))


def story(folder, *parts, beside="", **options):
    body = interaction(lifeline("a"), lifeline("b", "Oven"), lifeline("c"), *parts)
    model = load(folder, OVEN + body + beside, **options)
    assert not messages_of(model, "input")
    return model, model.scenarios["Story"]


def test_a_lifeline_has_the_machine_of_its_type_or_of_a_parent_of_it(tmp_path):
    grill = a_class("Grill", '<generalization general="Oven"/>')
    _, scenario = story(tmp_path, lifeline("d", "Grill"), beside=grill)
    assert [(each.name, each.machine) for each in scenario.lifelines] == [
        ("a", ""),
        ("b", "Oven"),
        ("c", ""),
        ("d", "Oven"),
    ]


def test_messages_follow_the_order_on_each_lifeline(tmp_path):
    fragments = end("one?", "b"), ends("two", "b", "c"), end("one!", "a")
    _, scenario = story(tmp_path, *fragments, message("two"), message("one"))
    assert shown_body(scenario.body) == "a>b:one b>c:two"


def test_messages_that_cross_are_reported(tmp_path):
    fragments = end("one!", "a"), end("two!", "a"), end("two?", "b"), end("one?", "b")
    model, scenario = story(tmp_path, *fragments, message("one"), message("two"))
    assert shown_body(scenario.body) == "a>b:one a>b:two"
    assert messages_of(model, "not-understood") == ["this message crosses or overtakes another"]


def test_lost_found_and_gate_messages_lack_an_end(tmp_path):
    gate = element("formalGate", "Gate", "gated!")
    lost, found = message("lost", receiveEvent=""), message("found", sendEvent="")
    fragments = end("lost!", "a"), end("found?", "b"), end("gated?", "c")
    _, scenario = story(tmp_path, gate, *fragments, lost, found, message("gated"))
    assert shown_body(scenario.body) == "a>:lost >b:found >c:gated"


def test_a_message_is_named_by_its_signature_and_has_its_arguments(tmp_path):
    heat = element("packagedElement", "Signal", "heat", name="heat")
    argument = element("argument", "LiteralInteger", "", value="3")
    sent = message("m", argument, name="Message1", signature="heat", messageSort="asynchSignal")
    _, scenario = story(tmp_path, ends("m", "a", "b"), sent, beside=heat)
    (read,) = scenario.body
    assert (read.received_as, read.kind, [arg.text for arg in read.args]) == (
        "heat",
        "signal",
        ["3"],
    )


def test_creation_and_destruction(tmp_path):
    cross = element("fragment", "DestructionOccurrenceSpecification", "kill?", covered="b")
    made = message("make", name="Message1", messageSort="createMessage")
    killed = message("kill", name="close", messageSort="deleteMessage")
    _, scenario = story(tmp_path, ends("make", "a", "b"), end("kill!", "a"), cross, made, killed)
    assert shown_body(scenario.body) == "create b a>b:close destroy b"


def test_an_operand_reads_the_attribute_of_the_one_lifeline_that_has_it(tmp_path):
    guards = [constraint("guard", text) for text in ("x > 3", "it rains", "else")]
    choice = fragment("alt", guards[0] + ends("m", "a", "b"), *guards[1:])
    _, scenario = story(tmp_path, choice, message("m"))
    first, second, third = (each.guard for each in scenario.body[0].operands)
    assert (str(first.term), type(second), type(third)) == ("b.x > 3", Prose, Else)
    assert shown_body(scenario.body) == "alt{a>b:m}{}{}"


@pytest.mark.parametrize(
    ("guard", "turns"),
    [
        ('<minint xmi:type="uml:LiteralInteger"/><maxint value="-1"/>', (0, None)),
        ('<minint value="2"/><maxint value="5"/>', (2, 5)),
        ('<maxint value="*"/>', (0, None)),
        ('<specification value="1..3"/>', (1, 3)),
        ("", None),
    ],
)
def test_loop_bounds(tmp_path, guard, turns):
    (loop,) = story(tmp_path, fragment("loop", f"<guard>{guard}</guard>"))[1].body
    assert (loop.turns, loop.operands[0].guard) == (turns, None)


def test_state_invariants(tmp_path):
    after = [invariant("b", text) for text in ("{self.x > 30}", "Very Hot", "all is well")]
    model, scenario = story(
        tmp_path, invariant("b", "Cold"), ends("heat", "a", "b"), *after, message("heat")
    )
    assert (
        shown_body(scenario.body)
        == 'given b."@Cold" a>b:heat invariant b.x > 30 invariant b."@Very Hot"'
    )
    assert ["all is well" in each for each in messages_of(model, "not-understood")] == [True]


@pytest.mark.parametrize("text", ["self.oclIsInState(Cold)", "oclInState(Cold)", "self.Cold"])
def test_a_state_alone_in_ocl_is_an_invariant(tmp_path, text):
    model, scenario = story(tmp_path, invariant("b", text))
    assert (shown_body(scenario.body), model.findings) == ('invariant b."@Cold"', ())


def test_an_interaction_use_joins_lifelines_that_represent_the_same_part(tmp_path):
    other = element("lifeline", "Lifeline", "inner", name="oven", represents="part-b")
    used = interaction(other, end("m?", "inner"), message("m", sendEvent=""), name="Used")
    use = element("fragment", "InteractionUse", "", refersTo="Used", covered="b")
    _, scenario = story(tmp_path, use, beside=used)
    assert shown_body(scenario.body) == "ref{>b:m}"


def test_enterprise_architect_diagrams_are_told_apart_and_put_in_drawn_order(tmp_path):
    def connector(key, diagram, height):
        place = f'diagram="{diagram}" sequence_points="PtStartX=1;PtStartY=-{height};"'
        return f'<connector xmi:idref="{key}"><extendedProperties {place}/></connector>'

    connectors = (
        connector("one", "d1", 100) + connector("two", "d1", 300) + connector("other", "d2", 100)
    )
    shape = '<elements><element subject="box" geometry="Left=1;Top=200;"/></elements>'
    diagram = f'<diagram xmi:id="d1">{shape}</diagram>'
    drawn = f"<connectors>{connectors}</connectors><diagrams>{diagram}</diagrams>"
    parts = [ends(name, "a", "c") + message(name) for name in ("one", "other", "two")]
    _, scenario = story(tmp_path, fragment("opt", "", key="box"), *parts, extension=drawn)
    assert shown_body(scenario.body) == "alt{a>c:one opt{} a>c:two}{a>c:other}"


def test_staruml_does_not_say_where_an_invariant_stands(tmp_path):
    model, scenario = story(tmp_path, invariant("b", "x > 0"), tool="StarUML")
    assert scenario.body == ()
    assert "StarUML" in messages_of(model, "not-understood")[0]


@pytest.mark.parametrize(("written", "name"), [("left : Oven", "left"), (":Oven", "Oven")])
def test_a_lifeline_may_have_its_type_in_its_name(tmp_path, written, name):
    _, scenario = story(tmp_path, element("lifeline", "Lifeline", "d", name=written))
    assert (scenario.lifelines[-1].name, scenario.lifelines[-1].machine) == (name, "Oven")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("1.2: heat()", "a>b:heat"),
        ("ok = heat(3)", "a>b:heat"),
        ("*[each tray] heat", "loop{a>b:heat}"),
    ],
)
def test_a_message_name_is_read_as_in_a_diagram(tmp_path, name, expected):
    _, scenario = story(tmp_path, ends("m", "a", "b"), message("m", name=name))
    assert shown_body(scenario.body) == expected


@pytest.mark.parametrize(
    ("guard", "expected"), [("x > 3", "par{opt{a>b:m}}{}"), ("worker", "par{a>b:m}{}")]
)
def test_a_test_guards_an_operand_of_any_operator(tmp_path, guard, expected):
    both = fragment("par", constraint("guard", guard) + ends("m", "a", "b"), "")
    assert shown_body(story(tmp_path, both, message("m"))[1].body) == expected
