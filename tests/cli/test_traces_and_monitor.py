"""`invcheck traces` and `invcheck monitor`."""

import io
import json
import sys

import pytest

from invcheck.cli.main import run
from tests.logs import rows, scenario

PLANTUML = """@startuml
participant "Web shop" as shop
user -> shop : 1. Place order
shop --> user
@enduml
"""
MERMAID = """sequenceDiagram
participant shop as Web shop
user->>shop: Place order
shop-->>user: done
"""


@pytest.fixture
def invcheck(tmp_path, monkeypatch, capsys):
    """Writes the files, whose names have `_` for `.`, and runs a command line."""
    monkeypatch.chdir(tmp_path)

    def command(line, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        return run(line.split()), *capsys.readouterr()

    return command


def log(text):
    return b"\n".join(rows(text)).decode()


def test_traces_name_the_other_end_only_where_it_is_needed(invcheck):
    text = scenario('opt { a -> b : x(0.5, ...); a -> c : x; -> d : "two words"("hi") }')
    status, out, _ = invcheck("traces s.inv", s_inv=text)
    lines = out.splitlines()
    assert (status, len(lines), lines[0]) == (0, 16, "(empty)")
    assert lines[1] == 'a!x(0.5, ...)→b b?x a!x→c c?x d?"two words"("hi")'
    assert invcheck("traces s.inv --count")[:2] == (0, "16\n")
    assert invcheck("traces s.inv --whole")[1].splitlines()[1].startswith("a→b:x(0.5, ...) a→c:x ")


def test_a_cut_is_never_silent(invcheck):
    status, out, err = invcheck("traces s.inv --turns 3", s_inv=scenario("loop { a -> : x }"))
    assert (status, out) == (0, "(empty)\na!x\na!x a!x\na!x a!x a!x\n")
    assert "the loop at s.inv:4:1 has no upper bound, and is cut at --turns 3" in err
    status, out, err = invcheck("traces s.inv --limit 2")
    assert (status, out) == (3, "(empty)\na!x\n")
    assert "more than 2 traces" in err


def test_a_count_may_have_any_number_of_digits(invcheck):
    text = scenario("loop (15000) { alt { a -> : x } else { a -> : y } }")
    out = invcheck("traces s.inv --count", s_inv=text)[1]
    assert (len(out.strip()), int(out[-6:])) == (4516, pow(2, 15000, 10**5))


def test_traces_as_json_are_logs_that_match(invcheck):
    text = scenario("a -> b : x(1 / 3, ...); a -> c : y")
    traces = invcheck("traces s.inv --format json", s_inv=text)[1].splitlines()
    assert len(traces) == 3
    for trace in traces:
        lines = "\n".join(map(json.dumps, json.loads(trace)))
        assert invcheck("monitor s.inv log", log=lines)[0] == 0


@pytest.mark.parametrize("command", ["traces s.inv", "monitor s.inv log"])
def test_one_of_several_scenarios_must_be_named(invcheck, command):
    text = scenario("a -> b : x") + scenario("a -> b : y").replace(" S ", " Other ")
    status, _, err = invcheck(command, s_inv=text, log=log("a>b:y"))
    assert (status, "there are S, Other" in err) == (2, True)
    assert "did you mean `Other`?" in invcheck(f"{command} --scenario Otter")[2]
    assert invcheck(f"{command} --scenario Other")[0] == 0


@pytest.mark.parametrize("diagram", [{"s_puml": PLANTUML}, {"s_mmd": MERMAID}])
def test_diagrams_match_by_label_and_loosely(invcheck, diagram):
    order = '{"from": "User", "to": "web shop", "name": "placeOrder"}\n'
    assert invcheck("monitor . log", log=order + log("shop>user:done"), **diagram)[0] == 0
    assert invcheck("monitor . log", log=order)[0] == 1


def test_a_machine_that_is_only_a_guess_fails_no_log(invcheck):
    life = "@startuml\n[*] --> Shut\nShut --> Ajar : open it\nAjar --> Shut : shut it\n@enduml"
    use = "@startuml\nu -> door : open it\nu -> door : shut it\n@enduml"
    twice = log("u>door:openIt u>door:shut_it u>door:shut_it")
    status, out, _ = invcheck("monitor . log", life_puml=life, use_puml=use, log=twice)
    assert (status, "warning[message-order]" in out) == (0, True)
    assert invcheck("monitor . log --bind door=life")[0] == 1


def test_a_failure_from_standard_input_as_json(invcheck, monkeypatch):
    stream = io.BytesIO(log("a>b:x a>b:z").encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    text = scenario("a -> b : x; b -> a : y")
    status, out, _ = invcheck("monitor s.inv - --format json", s_inv=text)
    (found,) = json.loads(out)["findings"]
    assert (status, found["rule"], found["line"]) == (1, "message-order", 2)


def test_the_report_has_the_line_the_longest_match_and_what_was_expected(invcheck):
    text = scenario("a -> b : x; b -> a : y")
    status, out, _ = invcheck("monitor s.inv log", s_inv=text, log=log("a>b:x a>b:z"))
    assert status == 1
    for part in ("log:2", "longest match", "line 1: a -> b : x", "expected", "b -> a : y"):
        assert part in out


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"s_inv": scenario("a -> b : x")}, "cannot read the log: No such file"),
        ({"s_inv": scenario("a -> b : x"), "log": log("a>b:x") + "\n{"}, "log:2"),
        ({"s_inv": scenario("a -> e : x"), "log": ""}, "unknown lifeline `e`"),
        ({"s_puml": "@startuml\na -> b : x\nref over a : Gone\n@enduml", "log": ""}, "`Gone`"),
    ],
)
def test_bad_input_is_status_2(invcheck, files, cause):
    status, out, _ = invcheck("monitor . log", **files)
    assert (status, cause in out) == (2, True)
