"""`invcheck explore`."""

import json

from tests.report.support import invcheck
from tests.search.systems.support import CASES, MODELS, written

CLIENT = """\
@startuml Client
[*] --> Idle
Idle --> Waiting : click / request
Waiting --> Idle : Response
@enduml
"""
SERVER = """\
---
title: Server
---
stateDiagram-v2
[*] --> Ready
Ready --> Working : request
Working --> Ready : done / response
Working --> Ready : crash
"""
CALL = """\
@startuml Call
User -> Client : click
Client -> Server : request
Server -> Client : response
@enduml
"""


def explored(folder, *args):
    status, text, _ = invcheck(folder, "explore", *args, "--format", "json")
    (system,) = json.loads(text)["systems"]
    return status, system, {each["name"]: each for each in system["objects"]}


def test_bounds_and_liveness_of_a_sound_system():
    _, system, objects = explored(CASES, "philosophers.inv", "--system", "Ordered")
    assert (system["complete"], system["reversible"], system["capacity"]) == (True, True, 4)
    assert {name: each["queue"] for name, each in objects.items()} == {
        "a": 1,
        "b": 1,
        "f": 3,
        "g": 2,
    }
    assert all(len(each["live"]) == each["transitions"] for each in objects.values())
    assert not any(each["dead"] or each["can_starve"] for each in objects.values())


def test_after_a_deadlock_only_the_clock_is_live():
    status, system, objects = explored(CASES, "bystander.inv")
    assert (status, system["states"], system["transitions"]) == (1, 4, 8)
    assert system["reversible"] is False
    assert objects["a"]["dead"] == ["Waiting -> Idle : go (line 6)"]
    assert (objects["a"]["live"], objects["a"]["can_starve"]) == ([], True)
    assert objects["clock"]["live"] == ["Ticking -> Ticking : tick (line 12)"]
    assert [found["rule"] for found in system["findings"]] == ["deadlock"]


def test_an_object_can_starve_without_a_deadlock():
    status, _, objects = explored(MODELS, "rules.inv", "--system", "ASetConstant")
    assert (status, objects["once"]["can_starve"], objects["gate"]["can_starve"]) == (
        0,
        True,
        False,
    )


def test_a_value_that_was_open_at_the_start_does_not_spoil_reversibility(tmp_path):
    machine = "machine M {\nconst c: bool\nstate A, B\n[*] -> A\nA -> B : go [c]\nB -> A : back\n}"
    written(tmp_path, f"{machine}\nsystem S {{\nobject m: M\n}}")
    assert explored(tmp_path, ".")[1]["reversible"] is True


def test_a_remembered_sender_does_not_spoil_reversibility(tmp_path):
    asker = "machine A {\nstate I, W\n[*] -> I\nI -> W : go / send b.ask\nW -> I : told\n}"
    teller = "machine B {\nstate I, D\n[*] -> I\nI -> D : ask\nD -> I : / send sender.told\n}"
    written(tmp_path, f"{asker}\n{teller}\nsystem S {{\nobject a: A\nobject b: B\n}}")
    assert explored(tmp_path, ".")[1]["reversible"] is True


def test_a_seat_that_is_never_filled_is_left_out():
    _, _, objects = explored(CASES, "agents.inv")
    assert {name: each["dead"] for name, each in objects.items()} == {"user": [], "InfoAgent#1": []}


def test_the_queue_option_overrides_the_system():
    _, system, objects = explored(CASES, "overflow.inv", "--queue", "7")
    assert (system["states"], objects["sink"]["queue"]) == (8, 7)


def test_a_search_that_was_cut_short_claims_nothing():
    args = "features.inv", "--system", "Buffered", "--max-states", "5"
    status, system, objects = explored(MODELS, *args)
    assert (status, system["complete"], system["reversible"]) == (3, False, None)
    assert (objects["buffer"]["live"], objects["buffer"]["can_starve"]) == (None, None)
    text = invcheck(MODELS, "explore", *args)[1]
    assert "cut short" in text and "at least" in text and "not seen" in text and "dead " not in text


def test_a_lack_of_seats_cuts_the_search_short():
    status, system, _ = explored(MODELS, "rules.inv", "--system", "TooManyByDefault")
    assert (status, system["reversible"]) == (3, None)
    assert system["cut"] == "`new` can make more of Idler than `instances` has room for"


def test_the_lifelines_of_a_drawn_scenario_are_a_system(tmp_path):
    for name, text in (("client.puml", CLIENT), ("server.mmd", SERVER), ("call.puml", CALL)):
        written(tmp_path, text, name)
    status, system, objects = explored(tmp_path, ".")
    assert objects["Client"]["from_outside"] == ["click"]
    assert objects["Server"]["from_outside"] == ["crash", "done"]
    assert (status, [found["rule"] for found in system["findings"]]) == (1, ["deadlock"])
    assert invcheck(tmp_path, "export", "--to", "cpn", ".")[0] == 0


def test_machines_alone_are_no_system(tmp_path):
    written(tmp_path, CLIENT, "client.puml")
    status, _, said = invcheck(tmp_path, "explore", ".")
    assert status == 2 and "found no system" in said


def test_proofs_do_not_make_a_listing_that_was_cut_short_pass():
    status, text, _ = invcheck(CASES, "explore", "counted_lock.inv", "--max-states", "5000")
    assert status == 3
    assert "cut short" in text and text.count("proved by run") == 2
