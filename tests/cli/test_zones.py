import json
from pathlib import Path

from invcheck.cli.main import run

CASES = Path(__file__).parents[1] / "cases"


def zones_of(case, scenario, capsys):
    assert run(["zones", str(CASES / case), "--format", "json"]) == 0
    scenarios = json.loads(capsys.readouterr().out)["scenarios"]
    (lifeline,) = next(each for each in scenarios if each["name"] == scenario)["lifelines"]
    return [(zone["after"], zone["states"]) for zone in lifeline["zones"]]


def test_a_machine_rests_before_an_output_that_it_owes(capsys):
    zones = zones_of("core/zone_boundaries.inv", "RestsBeforeItsOutput", capsys)
    assert zones == [(None, [["Idle"]]), (11, [["Busy"]]), (13, [["Done"]])]


def test_the_next_output_narrows_a_zone_and_a_later_trigger_does_not(capsys):
    case = "core/zone_boundaries.inv"
    assert zones_of(case, "TheReplyPicksTheRun", capsys)[1] == (29, [["In"]])
    assert zones_of(case, "ALaterTriggerDoesNot", capsys)[1] == (37, [["Out"], ["In"]])


def test_a_scenario_without_a_machine_is_no_pass(tmp_path, capsys):
    (tmp_path / "a.inv").write_text("scenario S {\n lifeline a, b\n a -> b : m\n}")
    assert run(["zones", str(tmp_path)]) == 3
    assert "no lifeline has a machine" in capsys.readouterr().out


def test_a_scenario_referred_to_twice_shows_each_lifeline_its_own_message(tmp_path, capsys):
    (tmp_path / "jobs.inv").write_text(
        "machine Job {\nstate A, B\n[*] -> A\nA -> B : run\n}\n"
        "scenario One {\nlifeline u\nlifeline j: Job\nu -> j : run\n}\n"
        "scenario Two {\nlifeline u\nlifeline a: Job\nlifeline b: Job\n"
        "ref One with j = a\nref One with j = b\n}\n"
    )
    assert run(["zones", str(tmp_path / "jobs.inv")]) == 0
    assert capsys.readouterr().out.count("u → run") == 2
