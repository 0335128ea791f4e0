"""SCXML's rules, as the one step function carries them out."""

from pathlib import Path

import pytest

import invcheck
from tests.notations.scxml.support import saved, simulated

KETTLE = Path(__file__).parents[3] / "specs" / "kettle.scxml"


def states(capsys, path, events=""):
    return [" ".join(sorted(step["states"])) for step in simulated(capsys, path, events)]


def go(event, target, more=""):
    return f'<transition event="{event}" target="{target}" {more}/>'


def digit(n):
    return f'<assign location="trail" expr="trail * 10 + {n}"/>'


def test_the_kettle(capsys):
    events = "press,lid.open,press,lid.close" + ",press,boiled" * 3
    run = states(capsys, KETTLE, events)
    assert run[:5] == ["Closed Idle", "Closed Heating", "Idle Open", "Idle Open", "Closed Idle"]
    assert run[-1] == "Closed Scaled"
    assert not invcheck.check(KETTLE).findings


@pytest.mark.parametrize(("event", "end"), [("a.b.c", "one"), ("a.bc", "two"), ("ab", "three")])
def test_the_first_transition_whose_name_is_a_prefix_wins(tmp_path, capsys, event, end):
    arrows = go("a.b.*", "one") + go("x a", "two") + go("*", "three")
    body = f'<state id="s">{arrows}</state><state id="one"/><state id="two"/><state id="three"/>'
    assert states(capsys, saved(tmp_path, body), event) == ["s", end]


@pytest.mark.parametrize(("kind", "trail"), [("external", 12315), ("internal", 135)])
def test_an_internal_transition_stays_in_its_source(tmp_path, capsys, kind, trail):
    body = f"""<state id="outer"><onentry>{digit(1)}</onentry><onexit>{digit(2)}</onexit>
        <transition event="e" target="b" type="{kind}">{digit(3)}</transition>
        <state id="a"/><state id="b"><onentry>{digit(5)}</onentry></state></state>"""
    assert simulated(capsys, saved(tmp_path, body, trail="0"), "e")[-1]["values"] == {
        "trail": trail
    }


def test_the_history_of_a_parallel_state_spans_its_regions(tmp_path, capsys):
    body = f"""<state id="out">{go("in", "h")}</state>
        <parallel id="p">{go("out", "out")}
          <history id="h" type="deep"><transition target="b2"/></history>
          <state id="a"><state id="a1">{go("step", "a2")}</state><state id="a2"/></state>
          <state id="b"><state id="b1"/><state id="b2"/></state>
        </parallel>"""
    run = states(capsys, saved(tmp_path, body), "in,step,out,in")
    assert run == ["out", "a1 b2", "a2 b2", "out", "a2 b2"]


def test_history_remembers_a_final_state(tmp_path, capsys):
    body = f"""<state id="job">{go("pause", "paused")}
          <history id="h"><transition target="busy"/></history>
          <state id="busy">{go("end", "over")}</state><final id="over"/>
        </state><state id="paused">{go("resume", "h")}</state>"""
    assert states(capsys, saved(tmp_path, body), "end,pause,resume")[-1] == "over"


def test_raised_events_go_before_those_sent_and_a_final_state_is_announced(tmp_path, capsys):
    body = f"""<state id="job">{go("done.state.job", "waiting")}
          <state id="a"><onentry><send event="late"/><raise event="early"/></onentry>
            {go("early", "end")}{go("late", "wrong")}</state><final id="end"/></state>
        <state id="waiting">{go("late", "right")}</state><state id="wrong"/><state id="right"/>"""
    assert states(capsys, saved(tmp_path, body)) == ["right"]


def test_late_data_get_their_value_at_the_first_entry_only(tmp_path, capsys):
    body = f"""<state id="a"><datamodel><data id="trail" expr="7"/></datamodel>
        <onentry>{digit(1)}</onentry>{go("again", "a")}</state>"""
    steps = simulated(capsys, saved(tmp_path, body, 'binding="late"'), "again")
    assert [step["values"]["trail"] for step in steps] == [71, 711]


def test_a_transition_of_the_whole_chart_is_tried_last(tmp_path, capsys):
    body = f'{go("e", "a")}<state id="a">{go("e", "b")}</state><state id="b"/>'
    assert states(capsys, saved(tmp_path, body), "e,e") == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("between", "rules"), [("", []), ("user -> lamp : hold", ["message-order"])]
)
def test_a_delayed_send_is_a_timer_that_can_be_cancelled(tmp_path, between, rules):
    body = f"""<state id="On"><onentry><send id="t" event="off" delay="5s"/></onentry>
        <transition event="hold"><cancel sendid="t"/></transition>{go("off", "Off")}</state>
        <state id="Off"/>"""
    story = f"lifeline user\nlifeline lamp: chart\n{between}\nwait lamp\ninvariant lamp: Off"
    (tmp_path / "story.inv").write_text(f"scenario S {{\n{story}\n}}")
    report = invcheck.check(saved(tmp_path, body), tmp_path / "story.inv")
    assert [found.rule for found in report.findings] == rules


@pytest.mark.parametrize(
    "trial",
    [
        '<transition cond="1 +" target="wrong"/><transition target="next"/>',
        '<onentry><if cond="1 +"/></onentry><transition target="next"/>',
    ],
)
def test_a_malformed_condition_raises_an_error(tmp_path, capsys, trial):
    body = f"""<state id="a">{trial}</state><state id="next">{go("error", "right")}</state>
        <state id="wrong"/><state id="right"/>"""
    assert states(capsys, saved(tmp_path, body)) == ["right"]


def test_there_is_no_event_at_the_start_and_one_in_a_transition_that_takes_it(tmp_path, capsys):
    body = f"""<state id="a"><onentry><if cond="_event">{digit(1)}<else/>{digit(2)}</if></onentry>
        <transition event="f" cond="!_event">{digit(3)}</transition>
        <transition event="e" cond="_event">{digit(4)}</transition></state>"""
    steps = simulated(capsys, saved(tmp_path, body, trail="0"), "f,e")
    assert [step["values"]["trail"] for step in steps] == [2, 2, 24]


def test_a_state_with_children_leaves_as_soon_as_its_condition_holds(tmp_path, capsys):
    body = f"""<state id="outer"><transition cond="trail == 11" target="done"/>
        <state id="a"><transition event="e">{digit(1)}</transition></state></state>
        <state id="done"/>"""
    assert states(capsys, saved(tmp_path, body, trail="0"), "e,e") == ["a", "a", "done"]
