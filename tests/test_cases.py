"""Models with their right answers marked.

`//~ rule, verdict {condition}` marks its own line; `'~` or `%%~` alone on a line marks the one
above. Every error, warning and verdict must be marked. A new test is a new file in `cases/`.
"""

import json
import re
import shlex
from pathlib import Path

import pytest

import logic
from invcheck.cli.main import run

CASES = sorted((Path(__file__).parent / "cases").glob("*/*"))
MARKED = re.compile(r"(?P<code>.*?)(?://|'|%%)~ (?P<marks>.+)")


def marks_in(case):
    marks, options = {}, []
    for file in sorted(case.iterdir()) if case.is_dir() else [case]:
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
            if found := MARKED.fullmatch(line):
                if found["marks"].startswith("args:"):
                    options += shlex.split(found["marks"])[1:]
                    continue
                for name, condition in re.findall(r"([\w-]+)(?: \{(.*?)\})?", found["marks"]):
                    marks[file.name, number - (not found["code"].strip()), name] = condition
    return marks, options


def reported(report):
    found = {
        (Path(each["file"]).name, each["line"], each["rule"]): each["counter_model"]
        for each in report["findings"]
        if each["severity"] != "note"
    }
    for each in report["invariants"]:
        if each["verdict"] in ("proved", "unreached"):
            name = f"proved-by-{each['by']}" if each["by"] else "unreached"
            found[Path(each["file"]).name, each["line"], name] = None
    return found


def holds(condition, counter_model):
    values = {
        name: logic.evaluate(value, {}) if isinstance(value, str) and "/" in value else value
        for full, value in counter_model.items()
        for name in (full, full.rpartition(".")[2])
    }
    if listed := re.fullmatch(r"(\S+) in \[(.*)\]", condition):
        condition = " or ".join(f"{listed[1]} == {each}" for each in listed[2].split(","))
    return logic.evaluate(condition, values)


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_findings_are_as_marked(case, capsys):
    marks, options = marks_in(case)
    run(["check", str(case), "--format", "json", "--isolated", "--jobs", "1", *options])
    found = reported(json.loads(capsys.readouterr().out))
    assert sorted(found) == sorted(marks)
    for place, condition in marks.items():
        assert not condition or holds(condition, found[place]), place
