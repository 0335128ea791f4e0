import os

import pytest

from invcheck.notations.files import read_file, read_paths
from tests.notations.drawings import arrows_of, found, machine_of

MACHINE = "@startuml\n[*] --> Zu\nZu --> Geöffnet : öffnen\nnote left of Zu\nx\nend note\n@enduml\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def walked(folder, *paths):
    documents = read_paths([folder / path for path in paths or ["."]])
    return [os.path.relpath(document.file, folder) for document in documents]


def test_a_walk_leaves_out_what_is_ignored_hidden_or_installed(tmp_path):
    names = [
        *("b.puml", "a/z.PUML", "a/kept.gen.puml", "a/local.puml", "local.puml", "x.gen.puml"),
        *("build/x.puml", ".cache/x.puml", "web/node_modules/x.puml", "env/x.puml"),
    ]
    write(tmp_path, dict.fromkeys(names, MACHINE))
    ignores = {".gitignore": "build/\n*.gen.puml\n!\n", "a/.gitignore": "!kept*\n/local.puml"}
    write(tmp_path, {**ignores, "env/pyvenv.cfg": ""})
    assert walked(tmp_path) == ["a/kept.gen.puml", "a/z.PUML", "b.puml", "local.puml"]


def test_the_repository_around_a_folder_counts_unless_it_ignores_what_was_asked_for(tmp_path):
    names = ("docs/a.puml", "docs/old/b.puml", "docs/mine.puml", "build/c.puml")
    write(tmp_path, dict.fromkeys(names, MACHINE))
    write(tmp_path, {".gitignore": "/docs/old\nbuild/", ".git/info/exclude": "mine.puml"})
    assert walked(tmp_path, "docs", "build", "docs/mine.puml", "docs/a.puml") == [
        "docs/a.puml",
        "build/c.puml",
        "docs/mine.puml",
    ]


def test_links_and_pipes_cannot_trap_a_walk(tmp_path):
    write(tmp_path, {"a/real.puml": MACHINE})
    for name, target in {"a/up": "..", "same.puml": "a/real.puml", "me.puml": "me.puml"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.puml")
    assert walked(tmp_path) == ["a/real.puml"]


def test_a_walk_passes_over_files_that_hold_no_model(tmp_path):
    write(
        tmp_path,
        {
            "pom.xml": "<project><!-- <scxml> --><name>xmi StateMachine</name>",
            "classes.xmi": '<xmi:XMI xmlns:xmi="x"><packagedElement xmi:type="uml:Class"/>',
            "old.md": "café, UML and a sequenceDiagram".encode("latin-1"),
            "style.iuml": "alt half a frame",
            "sound.sd": b"\x00\xff",
            "flow.mmd": "flowchart LR",
            "plant.uml": MACHINE,
            "late.md": "words\n" * 200_000 + "```mermaid\nstateDiagram\nA --> B\n```",
        },
    )
    with (tmp_path / "huge.md").open("wb") as huge:
        huge.truncate(65 * 2**20)
    documents = read_paths([tmp_path])
    assert [(len(d.machines), d.findings) for d in documents] == [(1, []), (1, [])]


@pytest.mark.parametrize("name", ["d.puml", "d.md"])
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_diagram_that_is_not_utf8_is_reported(tmp_path, name, encoding):
    write(tmp_path, {name: MACHINE.encode(encoding)})
    [document] = read_paths([tmp_path])
    assert found(document) == [("input", 3 if encoding == "latin-1" else 1)]
    assert "not UTF-8" in document.findings[0].message


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MACHINE.replace("\n", "\r\n"),
        MACHINE.replace(" ", "\t"),
        MACHINE.replace("ö", "o\u0308"),
        MACHINE.replace("note left of", "NOTE LEFT OF").replace("end note", "END NOTE"),
    ],
)
def test_how_a_file_is_saved_changes_nothing(tmp_path, text):
    write(tmp_path, {"d.PlantUML": text})
    machine = machine_of(read_file(tmp_path / "d.PlantUML"))
    assert arrows_of(machine) == ["[initial] > Zu", "Zu > Geöffnet öffnen"]
