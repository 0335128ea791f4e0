import io
import json

import pytest

from invcheck.cli.main import run

KETTLE = """\
machine Kettle {
  var t: real
  var cups: int in 0..3 = 0
  event fill(n: int in 1..3)
  state Off
  state Heating where t < 95 { defer fill }
  state Ready
  [*] -> Off
  Off -> Off : fill(n) / cups += n
  Off -> Heating : start [cups > 0]
  Heating -> Ready : when(t >= 95) / send panel.beep(cups)
  Heating -> Off : stop [t < 50]
  Ready -> Off : after(5s) / cups := 0
  Ready -> Ready : share / cups := 3 div (cups - 1)
}
"""


@pytest.fixture
def simulate(tmp_path, capsys):
    (tmp_path / "kettle.inv").write_text(KETTLE)

    def simulated(*options):
        status = run(["simulate", str(tmp_path / "kettle.inv"), *options])
        return status, *capsys.readouterr()

    return simulated


def steps_of(simulate, events):
    return json.loads(simulate("--events", events, "--format", "json")[1])["steps"]


def test_each_step_has_its_states_values_and_outputs(simulate):
    steps = steps_of(simulate, "fill(2),start,when")
    assert [(s["event"], s["states"], s["values"]["cups"], s["outputs"]) for s in steps] == [
        (None, ["Off"], 0, []),
        ("fill(2)", ["Off"], 2, []),
        ("start", ["Heating"], 2, []),
        ("when", ["Ready"], 2, ["panel.beep(2)"]),
    ]


def test_events_that_fire_nothing_say_what_became_of_them(simulate):
    steps = steps_of(simulate, "start,jump,fill(1),start,fill(1),stop")
    results = ["fired", "lost", "unknown", "fired", "fired", "deferred", "fired"]
    assert [step["result"] for step in steps] == results
    assert steps[-1]["values"]["cups"] == 2


def test_an_open_variable_stays_open_until_it_is_fixed(simulate):
    assert steps_of(simulate, "fill(1),start,stop")[-1]["states"] == ["Off"]
    steps = steps_of(simulate, "fill(1),start,t=60,stop")
    assert [step["values"]["t"] for step in steps[-3:]] == [None, 60, 60]
    assert steps[-1]["states"] == ["Heating"]


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ("fill(2),fill(2)", "out-of-range"),
        ("fill(1),start,when,share", "division-by-zero"),
        ("fill(1),start,t=99", "`t` cannot be 99"),
    ],
)
def test_a_fault_ends_the_run(simulate, events, cause):
    status, out, _ = simulate("--events", events)
    assert status == 1
    assert cause in out.splitlines()[-1]


@pytest.mark.parametrize("events", ["fill(7)", "fill(yes)", "fill(1 +)", "heat=3"])
def test_a_wrong_input_is_a_usage_error(simulate, events):
    status, out, err = simulate("--events", f"fill(1),{events},start")
    assert (status, out) == (2, "")
    assert err.startswith(f"error: in `{events}`: ")


def test_states_stand_in_one_column(simulate):
    lines = simulate("--events", "fill(1 + 1 + 0 + 0),stop")[1].splitlines()
    assert [line.index("Off") for line in lines] == [20, 20, 20]


def test_without_events_it_reads_lines(simulate, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("fill(1)\n\nstart, when\nafter\n"))
    lines = simulate()[1].splitlines()
    assert [line.split()[1] for line in lines] == ["Off", "Off", "Heating", "Ready", "Off"]


def test_repeated_steps_give_what_the_step_function_gives(tmp_path, capsys):
    (tmp_path / "m.inv").write_text(
        "machine M {\n var n: int = 0\n state A\n [*] -> A\n"
        " A -> A : e [n mod 3 != 2] / n += 1\n A -> A : e [else] / n *= 2; send twice(n)\n}"
    )
    run(["simulate", str(tmp_path / "m.inv"), "--events", "e,e,e,e,e", "--format", "json"])
    steps = json.loads(capsys.readouterr().out)["steps"]
    assert [step["values"]["n"] for step in steps] == [0, 1, 2, 4, 5, 10]
    assert steps[-1]["outputs"] == ["twice(10)"]


def test_a_number_too_long_for_json_readers_is_a_string(tmp_path, capsys):
    (tmp_path / "m.inv").write_text(
        "machine M {\n var n: int = 10\n var r: real = 0\n state A\n [*] -> A\n"
        " A -> A : e / n *= n; r := 1 / n\n}"
    )
    run(["simulate", str(tmp_path / "m.inv"), "--events", "e," * 13, "--format", "json"])
    *_, before, last = (step["values"] for step in json.loads(capsys.readouterr().out)["steps"])
    assert before["n"] == 10**4096
    assert last == {"n": "1" + "0" * 8192, "r": "1/1" + "0" * 8192}
