import json

import pytest
from jsonschema import Draft202012Validator

from tests.report.support import NASTY, ROOM, ROOT, invcheck, nasty_model, report

TEXT = (ROOT / "invcheck/report/schema.json").read_text(encoding="utf-8")


def closed(part):
    """The published schema lets keys be added. Here one that it does not describe is a fault."""
    return part | {"additionalProperties": False} if "required" in part else part


VALIDATOR = Draft202012Validator(json.loads(TEXT, object_hook=closed))
LONG_RUN = (
    """machine M {\n var n: int in 0..500 = 0\n state A\n [*] -> A\n A -> A : up / n += 1\n}"""
)


def test_the_schema_is_one():
    Draft202012Validator.check_schema(json.loads(TEXT))


@pytest.mark.parametrize("model", [ROOM, ROOM + "}", LONG_RUN], ids=["room", "broken", "long"])
def test_reports_fit(model, tmp_path):
    VALIDATOR.validate(report(tmp_path, "json", "--coverage", model=model).json)


def test_a_report_on_xmi_fits():
    VALIDATOR.validate(invcheck(ROOT, "check", "specs/room.uml", "--format", "json").json)


def test_a_wrong_verdict_does_not_fit(tmp_path):
    content = report(tmp_path, "json").json
    content["invariants"][0]["verdict"] = "fine"
    assert not VALIDATOR.is_valid(content)


@pytest.mark.parametrize("name", NASTY)
def test_names_stay_text_in_json_and_the_terminal(name, tmp_path, monkeypatch):
    assert report(tmp_path, "json", model=nasty_model(name)).json["machines"][0]["name"] == name
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert (
        f"  {name} story: " in report(tmp_path, "text", "--coverage", model=nasty_model(name)).out
    )
