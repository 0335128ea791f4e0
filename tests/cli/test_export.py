import pytest

from invcheck.cli.main import run

DOOR = "machine Door {\n  state Shut\n  [*] -> Shut\n}\n"


@pytest.fixture(autouse=True)
def door(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "door.inv").write_text(DOOR)


@pytest.mark.parametrize("copy", ["door.mmd", "door.md"])
def test_export_prints_or_writes(capsys, copy):
    assert run(["export", "door.inv", "--to", "mermaid", "-o", copy]) == 0
    assert run(["export", copy, "--to", "inv"]) == 0
    assert capsys.readouterr().out == DOOR


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["door.inv", "--to", "plantuml", "-o", "door.inv"], "is not written over"),
        (["door.inv", "--to", "inv", "--system", "S"], "--system goes with --to cpn"),
        (["missing.inv", "--to", "inv"], "cannot read the file"),
    ],
)
def test_wrong_use(tmp_path, capsys, arguments, message):
    assert run(["export", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert (tmp_path / "door.inv").read_text() == DOOR


def test_an_included_file_is_not_written_over(tmp_path, capsys):
    (tmp_path / "steps.iuml").write_text("a -> b : m")
    (tmp_path / "story.puml").write_text("@startuml\n!include steps.iuml\n@enduml")
    assert run(["export", "story.puml", "--to", "plantuml", "-o", "steps.iuml"]) == 2
    assert "is not written over" in capsys.readouterr().err
    assert (tmp_path / "steps.iuml").read_text() == "a -> b : m"
