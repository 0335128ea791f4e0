"""MontiArc's sequence diagrams: how they are read, and its verdicts on them."""

import io

import pytest

import invcheck
from invcheck.model.document import Document
from invcheck.model.source import InputError
from invcheck.monitoring import monitor
from invcheck.notations.files import read_file
from invcheck.notations.montiarc.reader import read
from tests.logs import model_of, monitored, rows, traces_of, verdict

FLIPPED = {"ON": "OFF", "OFF": "ON"}


def diagram(steps, head="", parts="p:Flip; q:Flip;"):
    return f"{head} sequencediagram S {{\n{parts}\n{steps}\n}}"


def drawn(route, values):
    return " ".join(f"{route} Switch.{value};" for value in values.split())


def run_of(inputs, *, chain):
    """What one component that flips its inputs does, or two in a chain."""
    log = [f'>p:i("{value}")' for value in inputs.split()]
    for value in inputs.split():
        log.append(f'p>{"q" * chain}:o("{FLIPPED[value]}")')
        log += [f'q>:o("{value}")'] * chain
    return " ".join(log)


@pytest.mark.parametrize(
    ("head", "second", "inputs", "route", "stated", "expected"),
    [
        ("complete", "", "ON OFF", "p.o -> :", "OFF", "pass"),
        ("complete", "", "ON OFF", "p.o -> :", "ON", "message-order 3"),
        ("complete", "", "ON OFF ON", "p.o -> :", "OFF OFF", "message-order 5"),
        ("visible", "", "ON OFF ON", "p.o -> q.i :", "OFF ON OFF", "pass"),
        ("", "complete", "ON OFF ON", "p.o -> q.i :", "OFF OFF", "message-order 5"),
        ("", "visible", "ON OFF ON", "p.o -> q.i :", "OFF OFF", "message-order 6"),
        ("", "", "ON OFF ON", "p.o -> q.i :", "OFF OFF", "pass"),
        ("(c)", "", "ON OFF ON", "p.o -> q.i :", "OFF ON OFF", "message-order 5"),
    ],
)
def test_the_known_verdicts(head, second, inputs, route, stated, expected):
    steps = drawn("-> p.i : trigger", inputs) + drawn(route, stated)
    text = diagram(steps, head, f"p:Flip; {second} q:Flip;")
    assert verdict(text, run_of(inputs, chain="q" in route)) == expected


FOUR_TICKS = diagram(
    """
    Tick { -> p.i : trigger Switch.ON; p.o -> : Switch.OFF; }
    Tick { p.o -> : Switch.OFF; }
    Tick { -> p.i : trigger Switch.OFF; p.o -> : Switch.ON; }
    Tick { p.o -> : Switch.ON; }
    """,
    "complete",
)


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ("iON oOFF|iON oOFF|iOFF oON|iOFF oON", "pass"),
        ("iON oOFF|oOFF|iOFF oON|oON", "pass"),
        ("oOFF iON|oOFF|iOFF oON|oON|iOFF oON", "pass"),
        ("iON oOFF|iOFF oOFF|iOFF oON|oON", "message-order 4"),
        ("iON oOFF|oOFF|oOFF|iOFF oON|oON", "message-order 6"),
        ("iON oOFF oOFF|iOFF oON|oON", "message-order 3"),
    ],
)
def test_an_input_keeps_its_value_from_tick_to_tick(ticks, expected):
    routes = {"i": ">p:i", "o": "p>:o"}
    words = f"{ticks}|".replace("|", " Tick ").split()
    log = [">:Tick" if word == "Tick" else f'{routes[word[0]]}("{word[1:]}")' for word in words]
    assert verdict(FOUR_TICKS, " ".join(log)) == expected


# The four kinds of example in MontiArc's guide, on gates of our own.
OPEN_VALUE = diagram(
    """
    source.out -> and.x : true;
    -> and.y : ...;
    and.out -> : false;
    assert (source.out && and.y) == and.out;
    """,
    parts="source; and:Gate;",
)
ONE_TICK = "package logic.gates;\n" + diagram(
    "-> and.x : true; -> and.y : false; and.out -> : false;", "<<ticks=1>> complete", "and:Gate;"
)
KEPT_VALUE = diagram(
    """
    -> and.x : true; -> and.y : true;
    and.out -> : ...;  // any value
    var boolean first = and.out;
    -> and.x : first; -> and.y : and.out;
    and.out -> : ...;
    assert and.out;
    """,
    "complete",
    "and:Gate;",
)
EMBEDDED = diagram(
    """
    -> left.x : trigger true ;
    left.out -> nor.x : false ;
    nor.out -> : ... ;
    assert (left.x && right.y) == nor.out;
    """,
    '<<montiarc="gates/Both.arc">>',
    "visible left; right; nor:Nor;",
)
BOTH = ">and:x(true) >and:y(true) and>:out(true)"


@pytest.mark.parametrize(
    ("text", "log", "expected"),
    [
        (OPEN_VALUE, "source>and:out(true) >and:y(false) and>:out(false)", "pass"),
        (OPEN_VALUE, "source>and:x(true) >and:y(false) and>:out(false)", "pass"),
        (OPEN_VALUE, "source>and:out(true) >and:y(true) and>:out(false)", "state-invariant"),
        (OPEN_VALUE, "source>and:x(true) >and:y(true) >and:y(false) and>:out(false)", "pass"),
        (ONE_TICK, ">and:x(true) >and:y(false) and>:out(false) >:Tick", "pass"),
        (ONE_TICK, ">and:x(true) >and:y(false) and>:out(true)", "message-order 3"),
        (ONE_TICK, ">and:x(true) >and:y(false) >:Tick and>:out(false)", "message-order 3"),
        (KEPT_VALUE, f"{BOTH} {BOTH}", "pass"),
        (KEPT_VALUE, f"{BOTH} >and:x(false)", "message-order 4"),
        (KEPT_VALUE, f"{BOTH} >and:x(true) >and:y(true) and>:out(false)", "state-invariant"),
        (EMBEDDED, ">left:x(true) >right:y(true) left>nor:out(false) nor>:out(true)", "pass"),
        (
            EMBEDDED,
            ">left:x(true) >right:y(false) left>nor:x(false) nor>:out(true)",
            "state-invariant",
        ),
        (EMBEDDED, ">left:x(true) left>nor:out(false) nor>:out(true)", "undecided"),
    ],
)
def test_the_examples_of_the_guide(text, log, expected):
    assert verdict(text, log) == expected


def test_a_port_gets_its_type_from_use():
    text = diagram("p.o -> q.i : ...; assert p.o % 2 == 1 && q.i > 0;")
    assert [verdict(text, f"p>q:o({n})") for n in (3, 4)] == ["pass", "state-invariant"]


def test_a_failed_assert_shows_the_ports():
    log = "source>and:out(true) >and:y(true) and>:out(false)"
    (found,) = monitored(OPEN_VALUE, log).findings
    assert found.message == "`(source.out && and.y) == and.out` does not hold on line 3 of log"
    assert found.details[0] == ("values", "source.out = true, and.y = true, and.out = false")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("7 / -2", -3),
        ("-7 % 2", -1),
        ("7.0 / 2 == 3.5f", True),
        ("n / 2 + 10L", 13),
        ("1 + 2 * 3 - 4 - 1", 2),
        ("!true || 1 < 2 == true", True),
        ("n > 5 ? 1 : 2", 1),
        ("if n <= 5 then 1 else 2", 2),
        ("true ^ false <=> false implies false", True),
        ("'x'", "x"),
        (r'"a\"b\n // c"', 'a"b\n // c'),
        ("a.b.Switch.ON", "ON"),
    ],
)
def test_expressions_have_java_s_values(expression, value):
    ((event,),) = traces_of(diagram(f"let int n = 7; -> p.i : {expression};"))
    assert event.args == (value,)


def test_the_parts_of_a_diagram():
    text = """/* before */ package a.b; import a.b.C; import d.*;
    <<ticks="20", exception=java.lang.AssertionError.class, oracle>>
    ... sequencediagram Parts {
      <<kind=1>> (c) free: a.b.Delay<Integer, List<X>>(1, f(2), ");");
      visible complete;
      visible;
      -> free.in : trigger 1 { free.out -> complete.in : ... { } }
      let Switch on = Switch.ON;
      Tick; Tick { }
    }"""
    (scenario,) = model_of(text).scenarios.values()
    assert (scenario.name, scenario.mode, scenario.ticks) == ("Parts", "free", 20)
    assert scenario.counts == (3, 2)
    modes = [(line.name, line.mode) for line in scenario.lifelines]
    assert modes == [("free", "complete"), ("complete", "visible"), ("visible", None)]
    assert verdict(text, ">free:in(1) free>complete:out(0) >:Tick >:Tick") == "pass"


def test_initial_is_reported():
    read(document := Document("s.sd", diagram("", "initial")))
    assert [found.rule for found in document.findings] == ["not-understood"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "the file has no `sequencediagram`"),
        ("sequencediagram S {\n p;", 2, "the file ends too soon"),
        (diagram("-> p.i : 1"), 4, "unexpected `}`"),
        (diagram("-> p.i : make(1);"), 3, "unexpected `(`"),
        (diagram("/* never"), 3, "this comment is never closed"),
        (diagram("-> p.i : #;"), 3, "`#` has no meaning here"),
        (diagram("-> r.i : 1;"), 3, "unknown component `r`"),
        (diagram("-> : 1;"), 3, "a message needs a port at one end at least"),
        (diagram("-> p.i : on;"), 3, "unknown name `on`"),
        (diagram("p;"), 3, "`p` is already declared"),
        (diagram("var x = 1; var x = 2;"), 3, "`x` is already declared"),
        (diagram("Tick { r; }"), 3, "a component cannot be declared inside a block"),
        (diagram("", "compleet"), 1, "unknown match word `compleet`"),
        (diagram("", "<<ticks=0>>"), 1, "`ticks` takes a whole number from 1 up"),
        (diagram("-> p.i : 1; assert p.i;"), 3, "`p.i` is an int, where a condition is needed"),
        (diagram(f"assert {'!' * 5000}true;"), 3, "the expression is more than 300 operators deep"),
        (diagram(f"-> p.i : 9{' / 2' * 40};"), 3, "the expression has more than 10,000 parts"),
        (diagram("Tick {" * 999 + "}" * 999), 3, "blocks are nested more than 250 deep"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_mistakes_are_placed_and_explained(text, line, message):
    with pytest.raises(InputError) as caught:
        read(Document("s.sd", text))
    assert (caught.value.span.line, caught.value.message) == (line, message)


def test_windows_text_reads_the_same(tmp_path):
    path = tmp_path / "s.sd"
    path.write_text(KEPT_VALUE)
    plain = read_file(path).scenarios
    path.write_text(KEPT_VALUE, encoding="utf-8-sig", newline="\r\n")
    assert read_file(path).scenarios == plain != []


FLIP = """
enum Switch { ON, OFF }
machine Flip {
  event i(v: Switch)
  state Ready
  [*] -> Ready
  Ready -> Ready : i(v) [v == ON] / send o(OFF)
  Ready -> Ready : i(v) [v == OFF] / send o(ON)
}
"""
TWO_INPUTS = drawn("-> p.i : trigger", "ON OFF")
PASSED_ON = "-> p.i : Switch.ON; p.o -> : Switch.OFF; let Switch s = p.o; -> q.i : s;"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (diagram(TWO_INPUTS + drawn("p.o -> :", "OFF"), "complete"), []),
        (diagram(TWO_INPUTS + drawn("p.o -> :", "ON"), "complete"), ["message-order"]),
        (FOUR_TICKS, []),
        (FOUR_TICKS.replace("{ p.o -> : Switch.ON", "{ p.o -> : Switch.OFF"), ["message-order"]),
        (diagram(PASSED_ON + drawn("q.o -> :", "ON"), "complete"), []),
        (diagram(PASSED_ON + drawn("q.o -> :", "OFF"), "complete"), ["message-order"]),
        (diagram("-> p.i : ...; p.o -> : ...; assert p.o != p.i;", "complete"), []),
        (diagram("-> p.i : ...; p.o -> : ...; assert p.o == Switch.ON;"), ["state-invariant"]),
        (diagram("-> p.i : Switch.ON; assert q.o == Switch.ON;"), ["undecided"]),
        (KEPT_VALUE, ["nothing-checked", "undecided"]),
    ],
)
def test_check_against_a_machine(text, rules, tmp_path):
    (tmp_path / "flip.inv").write_text(FLIP)
    (tmp_path / "s.sd").write_text(text)
    assert [found.rule for found in invcheck.check(tmp_path).findings] == rules


def test_inputs_queue_up_for_a_replayed_machine(tmp_path):
    (tmp_path / "flip.inv").write_text(FLIP)
    (tmp_path / "s.sd").write_text(diagram(TWO_INPUTS + drawn("p.o -> :", "OFF"), "complete"))
    log = run_of("ON OFF", chain=False)
    for logged, status in ((log, 0), (log.replace('o("ON")', 'o("OFF")'), 1)):
        assert monitor(tmp_path, io.BytesIO(b"\n".join(rows(logged)))).status == status
