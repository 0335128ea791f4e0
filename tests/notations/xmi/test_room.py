import json
from pathlib import Path

import invcheck

SPECS = Path(__file__).parents[3] / "specs"


def verdicts(name):
    listed = json.loads(invcheck.check(SPECS / name).to_json())["invariants"]
    return {each["formula"]: (each["verdict"], each["by"], each["zones"]) for each in listed}


def violation(name):
    (found,) = (
        f
        for f in invcheck.check(SPECS / name).findings
        if f.zone and str(f.zone.goal).endswith("x > 30")
    )
    return found


def test_the_room_has_the_verdicts_of_its_twin():
    xmi, twin = verdicts("room.uml"), verdicts("room.inv")
    assert [each[:2] for each in xmi.values()] == [("proved", "zone"), ("violated", None)]
    assert xmi == {formula: twin[formula] for formula in xmi}


def test_the_room_fails_where_its_twin_does_and_names_the_element():
    xmi, twin = violation("room.uml"), violation("room.inv")
    assert xmi.zone.fails_when is twin.zone.fails_when
    assert xmi.counter_model["room.x"] <= 10
    assert xmi.span.element == "Climate::Summer::hot"
