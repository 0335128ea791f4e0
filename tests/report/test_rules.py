import tomllib

import pytest

from invcheck.model.findings import SEVERITIES
from invcheck.report.rules import rules
from tests.report.support import ROOT, invcheck, report


def side(diff, sign):
    return "".join(f"{line[2:]}\n" for line in diff.splitlines() if line[0] in (" ", sign))


@pytest.mark.parametrize("rule", rules().values(), ids=rules())
def test_the_example_has_the_finding_and_its_mended_twin_has_none(rule, tmp_path):
    faulty, mended = (
        report(tmp_path, "json", *rule.options, model=side(rule.example, sign), file=rule.file)
        for sign in "-+"
    )
    assert (rule.name, rule.severity) in [
        (f["rule"], f["severity"]) for f in faulty.json["findings"]
    ]
    assert (mended.status, mended.rules) == (0, [])


def test_only_real_rules_are_explained():
    written = tomllib.loads((ROOT / "invcheck/report/rules.toml").read_text(encoding="utf-8"))
    assert written.keys() == SEVERITIES.keys()


def test_the_reference_is_current(tmp_path):
    made = invcheck(tmp_path, "explain", "--format", "markdown").out
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert page == made, "run `invcheck explain --format markdown > docs/rules.md`"


def test_explain(tmp_path):
    status, out, _ = invcheck(tmp_path, "explain", "dead-guard")
    assert (status, out.splitlines()[0]) == (0, "dead-guard (error)")
    assert "+   Heating -> Resting : when(x >= 20)" in out
    listed = invcheck(tmp_path, "explain").out.splitlines()
    assert [line.split()[0] for line in listed if line[0] != " "] == list(SEVERITIES)
    assert max(map(len, [*listed, *out.splitlines()])) <= 80


def test_explain_suggests_a_rule(tmp_path):
    status, _, err = invcheck(tmp_path, "explain", "deadguard")
    assert status == 2
    assert "did you mean `dead-guard`?" in err
