from textwrap import dedent

import pytest

from invcheck.cli.main import run

DOOR = """machine Door {
  state Shut, Open
  [*] -> Shut
  Shut -> Open : open
  Open -> Shut : close
}"""


@pytest.fixture
def zones(tmp_path, capsys):
    def drawn(name, text, notation):
        (tmp_path / "door.inv").write_text(DOOR)
        (tmp_path / name).write_text(text)
        run(["zones", str(tmp_path), "--format", notation])
        return capsys.readouterr().out

    return drawn


def without_additions(text):
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("+"))


def with_additions(text):
    return "".join(line.removeprefix("+") for line in text.splitlines(keepends=True))


def test_plantuml_keeps_every_line(zones):
    text = dedent("""\
        ' A notice above the diagram
        @startuml
        skinparam monochrome true
        actor Visitor as v
        participant Door #red
        +hnote over Door : zone: Shut
        opt it is warm
            v -[#blue]> Door : open
            activate Door
            note right
              end of the hall
            end note
        +    hnote over Door : zone: Open
            Door --> v : creak
        end
        +hnote over Door : zone: Open | Shut
        @enduml
        """)
    drawn = zones("visit.puml", without_additions(text), "plantuml")
    assert drawn.replace("Shut | Open", "Open | Shut") == with_additions(text)


def test_a_block_in_markdown_keeps_its_columns(zones):
    text = dedent("""\
        ---
        title: Visit
        ---
        sequenceDiagram
        +  participant Front desk
        +  participant Door
        +  Note over Door: zone: Shut
          Front desk->>+Door: open
        +  Note over Door: zone: Open
        """)
    block = ["```mermaid", *without_additions(text).splitlines(), "```"]
    page = "# Notes\n\n" + "".join(f"> {line}\n" for line in block) + "\nMore text.\n"
    assert zones("visit.md", page, "mermaid") == with_additions(text)


def test_another_notation_is_written_out(zones):
    drawn = zones("visit.mmd", "sequenceDiagram\nv->>Door: open\nv->>Door: close", "plantuml")
    assert drawn.splitlines()[-6:] == [
        "hnote over Door : zone: Shut",
        "v -> Door : open",
        "hnote over Door : zone: Open",
        "v -> Door : close",
        "hnote over Door : zone: Shut",
        "@enduml",
    ]
