from xml.sax.saxutils import escape

import pytest

from invcheck.model.source import Prose
from logic.evaluation import evaluate
from tests.notations.scxml.support import load
from tests.notations.xmi.support import messages_of, shown_actions


def guard(folder, cond, **data):
    model = load(
        folder, f'<state id="a"><transition event="e" cond="{escape(cond)}"/></state>', **data
    )
    return model, model.machines["chart"].transitions[-1].guard


def entry(folder, content, before="", **data):
    model = load(folder, f'{before}<state id="a"><onentry>{content}</onentry></state>', **data)
    assert not messages_of(model, "input")
    return model, shown_actions(model.machines["chart"].vertex["a"].entry)


@pytest.mark.parametrize(
    ("cond", "holds"),
    [
        ("-7 % 3 === -1 && 7 % -3 === 1", True),
        ("7 / 2 == 3.5", True),
        ("1 + 2 * 3 - 4 - 1 === 2", True),
        ("!0 == true", True),
        ("'' || 0", False),
        ("'a' && 2", True),
        ("true || false && false", True),
        ("(false ? 1 : true ? 2 : 3) === 2", True),
        ("Math.pow(2, 3) + Math.max(1, .5) === Math.abs(-9)", True),
        ("In('nowhere')", False),
    ],
)
def test_expressions_mean_what_they_do_in_ecmascript(tmp_path, cond, holds):
    model, read = guard(tmp_path, cond)
    assert (evaluate(read.term, {}), model.findings) == (holds, ())


@pytest.mark.parametrize(
    "cond",
    ["3 > 2 > 1", "n == '1'", "n = 1", "cart.size > 0", "valid(n)", "n === null", "010 == 8"],
)
def test_any_other_condition_is_reported_and_may_go_either_way(tmp_path, cond):
    model, read = guard(tmp_path, cond, n="0")
    assert isinstance(read, Prose)
    assert messages_of(model, "not-understood") == [f"cannot read `{cond}`"]


def test_a_malformed_condition_never_holds(tmp_path):
    model, read = guard(tmp_path, "(n > 1", n="0")
    assert str(read.term) == "false"
    assert messages_of(model, "not-understood") == ["`(n > 1` is no expression"]


def test_types_come_from_values_and_then_from_use(tmp_path):
    content = """<assign location="half" expr="n / 2"/><assign location="late" expr="half"/>
        <assign location="read" expr="sensor()"/><if cond="ready &amp;&amp; _event.data.k > 1"/>"""
    data = {
        "n": "1",
        "half": "0",
        "late": "",
        "read": "0",
        "ready": "",
        "name": "'a'",
        "list": "[]",
    }
    chart = entry(tmp_path, content, **data)[0].machines["chart"]
    assert {v.name: v.sort.kind for v in chart.variables} == {
        "n": "int",
        "half": "real",
        "late": "real",
        "read": "real",
        "name": "string",
        "ready": "bool",
        "_event.data.k": "real",
    }
    assert chart.free == {"ready", "_event.data.k"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "<script>var k = 2; n += k; if (n > 2) m--</script>",
            "k := 2; n := n + k; if n > 2 {m := m - 1} {}",
        ),
        (
            '<if cond="n"><raise event="a"/><elseif cond="m"/><else/><raise event="b"/></if>',
            "if n != 0 {raise a} {if m != 0 {} {raise b}}",
        ),
        ('<send event="a"/><send eventexpr="\'b\'" target="#_internal"/>', "queue a; raise b"),
        ('<send event="a" target="#_parent"/><log expr="n"/>', "send a"),
    ],
)
def test_content_that_is_read(tmp_path, content, expected):
    model, actions = entry(tmp_path, content, n="0", m="0")
    assert (actions, model.findings) == (expected, ())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<script>while (m > n) n++</script>", "forget n"),
        ('<script src="other.js"/>', "forget n m"),
        ('<assign location="n" expr="[1].length"/>', "forget n"),
        (
            '<foreach array="list" item="m"><raise event="a"/></foreach>',
            "forget m; if ? {raise a} {}",
        ),
        ('<x:reset xmlns:x="urn:x" what="m"/>', "call reset; forget m"),
        ('<assign location="typo" expr="1"/><raise event="a"/>', "raise error.execution"),
        (
            '<if cond="n"><assign location="n" expr="n +"/></if><raise event="a"/>',
            "if n != 0 {raise error.execution} {}; if ? {raise a} {}",
        ),
    ],
)
def test_other_content_is_reported_and_leaves_what_it_touches_unknown(tmp_path, content, expected):
    model, actions = entry(tmp_path, content, n="0", m="0")
    assert actions == expected
    assert len(messages_of(model, "not-understood")) == 1


@pytest.mark.parametrize(
    ("content", "warnings"),
    [
        ('<send event="a" namelist="n"/>', 1),
        ('<send event="a" target="#_internal"><param name="p" expr="n"/></send>', 1),
        ('<send event="a" delay="1s"><content expr="n"/></send>', 1),
        ('<send event="a" target="#_parent" namelist="n"/>', 0),
    ],
)
def test_data_sent_to_the_chart_itself_is_reported(tmp_path, content, warnings):
    model, _ = entry(tmp_path, content, n="0")
    expected = ["data that the chart sends to itself is not followed"] * warnings
    assert messages_of(model, "not-understood") == expected


def test_done_data_is_reported_unless_it_leaves_the_chart(tmp_path):
    final = '<final id="f"><donedata><param name="p" expr="1"/></donedata></final>'
    assert len(messages_of(load(tmp_path, f'<state id="a">{final}</state>'), "not-understood")) == 1
    assert not load(tmp_path, final).findings


def test_a_call_may_change_what_any_function_assigns(tmp_path):
    functions = "<script>function bump() { m += 1 }</script>"
    assert entry(tmp_path, "<script>bump()</script>", functions, n="0", m="0")[1] == "forget m"


def test_a_variable_that_a_condition_changes_is_not_followed(tmp_path):
    arrows = '<transition event="e" cond="++n > 2"/><transition event="f" cond="n == 0"/>'
    chart = load(tmp_path, f'<state id="a">{arrows}</state>', n="0").machines["chart"]
    assert [type(arrow.guard) for arrow in chart.transitions[1:]] == [Prose, Prose]
    assert (chart.variables[0].name, chart.variables[0].initial) == ("n", None)


def test_an_unknown_attribute_is_reported(tmp_path):
    body = '<state id="a" xmlns:e="e" e:x="1"><transition name="t" event="e" taget="a"/></state>'
    assert [(found.message, found.help) for found in load(tmp_path, body).findings] == [
        ("`<transition>` has no attribute `taget`, so it is left out", "did you mean `target`?")
    ]


@pytest.mark.parametrize(
    ("body", "message", "element"),
    [
        (
            '<state id="a"><state id="b"><transition target="c"/></state></state>',
            "unknown state `c`",
            "a::b",
        ),
        ('<state id="a"/><final id="a"/>', "the id `a` is already used on line 3", "a"),
        ('<state id="a"><transiton/></state>', "`<transiton>` cannot stand in `<state>`", "a"),
        (
            '<state id="a" initial="c"><state id="b"/></state><state id="c"/>',
            "`c` is not inside `a`, so it cannot start it",
            "a",
        ),
        ('<state id="a"><onentry><raise/></onentry></state>', "`<raise>` needs an `event`", "a"),
    ],
)
def test_errors_have_their_line_and_element(tmp_path, body, message, element):
    model = load(tmp_path, body)
    assert [(f.rule, f.message, f.span.line, f.span.element) for f in model.findings] == [
        ("input", message, 3, element)
    ]
    assert not model.machines


def test_a_send_through_another_processor_with_no_target_is_reported(tmp_path):
    model, _ = entry(tmp_path, '<send event="a" type="pigeon"/>')
    assert messages_of(model, "not-understood") == ["cannot tell what is sent, or where to"]
