import pytest

import invcheck
from invcheck.cli.main import run

MACHINE = """stateDiagram-v2
[*] --> Idle
Idle --> Loading : Command load
Loading --> Ready : finished loading
Ready --> Idle : reset
Ready --> Ready : show the next page
"""
SCENARIO = """sequenceDiagram
User->>Agent: Load command
User->>Agent: Next page please
User->>Agent: reset
"""


@pytest.fixture(autouse=True)
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for part in ("a", "b"):
        (tmp_path / "docs" / part).mkdir(parents=True)
        (tmp_path / "docs" / part / "states.mmd").write_text(MACHINE)
        (tmp_path / "docs" / part / f"use {part}.mmd").write_text(SCENARIO)
    return tmp_path / "docs"


def test_init_confirms_the_guesses(docs):
    assert run(["init", "docs"]) == 0
    lines = (docs / "bindings.inv").read_text().splitlines()
    assert lines[5:13] == [
        'bind "use a".Agent = "states (1)"',
        'alias "Load command" = "Command load"',
        '// alias "Next page please" = "show the next page"',
        'extend machine "states (1)" {',
        "  // No scenario draws these triggers, so they may happen at any time.",
        '  internal "finished loading"',
        '  internal "show the next page"',
        "}",
    ]
    report = invcheck.check("docs")
    assert [found for found in report.findings if found.severity != "note"] == []
    agents = [scenario.lifelines[1] for scenario in invcheck.load("docs").scenarios.values()]
    assert [(a.machine, a.guessed) for a in agents] == [("states", False), ("states (2)", False)]


def test_init_never_overwrites(docs, capsys):
    (docs / "bindings.inv").write_text("mine")
    assert run(["init", "docs"]) == 2
    assert "exists" in capsys.readouterr().err
    assert (docs / "bindings.inv").read_text() == "mine"


def test_init_writes_nothing_if_nothing_is_guessed(docs):
    assert run(["init", "docs/a/states.mmd"]) == 0
    assert not list(docs.rglob("*.inv"))
