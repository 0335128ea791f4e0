from xml.etree.ElementTree import fromstring

import pytest

from tests.report.support import NASTY, ROOM, nasty_model, report


def suites(folder, *options, **model):
    return fromstring(report(folder, "junit", *options, **model).out)


def outcomes(root):
    return [(int(c.get("line")), *[child.tag for child in c]) for c in root.iter("testcase")]


def test_errors_fail_and_proofs_pass(tmp_path):
    root = suites(tmp_path)
    assert root.attrib == {
        "name": "invcheck",
        "tests": "5",
        "failures": "1",
        "errors": "0",
        "skipped": "0",
    }
    assert outcomes(root) == [(1,), (6, "system-out"), (14,), (16, "failure"), (17, "system-out")]
    failure = root.find(".//failure")
    assert failure.get("type") == "state-invariant"
    assert "x ≤ 10" in failure.text


def test_strict_fails_warnings(tmp_path):
    assert (6, "failure") in outcomes(suites(tmp_path, "--strict"))


def test_bad_input_is_an_error(tmp_path):
    assert outcomes(suites(tmp_path, model=ROOM + "}")) == [(19, "error")]


def test_what_was_not_proved_does_not_pass(tmp_path):
    assert (16, "skipped") in outcomes(suites(tmp_path, "--ignore", "state-invariant"))
    unbound = "scenario S {\n lifeline a, b\n a -> b : m\n}"
    assert outcomes(suites(tmp_path, "--ignore=nothing-checked", model=unbound)) == [(1, "skipped")]


def test_no_two_cases_share_a_name(tmp_path):
    model = ROOM.replace("  sky -> room : look\n", "  invariant room: x > 30\n")
    names = [case.get("name") for case in suites(tmp_path, model=model).iter("testcase")]
    assert len(names) == len(set(names)) == 5


@pytest.mark.parametrize("name", NASTY)
def test_names_stay_text(name, tmp_path):
    failure = suites(tmp_path, model=nasty_model(name)).find(".//failure")
    assert name in failure.get("message")
    assert name in failure.text


def test_control_characters_leave_the_xml_well_formed(tmp_path):
    assert "a\\x01b" in suites(tmp_path, model=nasty_model("a\x01b")).find(".//failure").text
