import re
import tomllib

import pytest

from invcheck.cli.configuration import KEYS, settings
from invcheck.notations.files import TEXT_READERS, XML_READERS
from tests.report.support import ROOM, ROOT, invcheck

DOCS = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")


def check(folder, files, *options, below="."):
    invcheck(folder, "--version", files={".git/HEAD": "", "specs/room.inv": ROOM, **files})
    return invcheck(folder / below, "check", "--format", "json", *options)


@pytest.mark.parametrize(
    "files",
    [
        {"invcheck.toml": 'ignore = ["state-invariant"]'},
        {"invcheck.toml": '\ufeffignore = ["state-invariant"]\r\n'},
        {"pyproject.toml": '[tool.invcheck]\nignore = ["state-invariant"]'},
        {"invcheck.toml": 'ignore = ["state-invariant"]', "pyproject.toml": "[tool.invcheck]\nx=1"},
        {"invcheck.toml": 'ignore = ["state-invariant"]', "specs/pyproject.toml": "[project"},
    ],
)
def test_the_nearest_file_is_read(files, tmp_path):
    assert check(tmp_path, files, below="specs").rules == ["unreachable-state", "unknown-message"]


def test_no_file_above_the_repository_is_read(tmp_path):
    (tmp_path / "invcheck.toml").write_text("nonsense = 1")
    (tmp_path / "repository").mkdir()
    assert check(tmp_path / "repository", {}).status == 1


def test_paths_are_relative_to_the_file(tmp_path):
    files = {"invcheck.toml": 'paths = ["specs"]', "other/broken.inv": "}"}
    found = check(tmp_path, files, below="other").json["findings"]
    assert {each["file"] for each in found} == {"../specs/room.inv"}


def test_options_beat_the_file(tmp_path):
    files = {"invcheck.toml": 'strict = true\nignore = ["state-invariant"]', "other.toml": ""}
    assert check(tmp_path, files).status == 1
    assert check(tmp_path, files, "--no-strict").status == 0
    assert check(tmp_path, files, "--ignore", "unreachable-state").rules == ["unknown-message"]
    assert check(tmp_path, files, "--select", "state-invariant").rules == ["state-invariant"]
    assert len(check(tmp_path, files, "--isolated").rules) == 3
    assert len(check(tmp_path, files, "--config", "other.toml").rules) == 3


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("stirct = true", "unknown key `stirct` (did you mean `strict`?)"),
        ("[tool.invcheck.lint]", "unknown key `lint`"),
        ('strict = "yes"', "`strict` is wrong: it must be true or false"),
        ('ignore = "input"', "it must be a list of strings"),
        ('select = ["dead-gaurd"]', "did you mean `dead-guard`?"),
        ("effort = 0", "not a whole number from 1"),
        ("jobs = true", "it must be a whole number"),
        ("min-coverage = 101", "not a percentage"),
        ("min-checked = nan", "not a percentage"),
        ('start = "late"', "one of initial, any"),
        ("bind = { a = 1 }", "the name of a machine"),
        ("strict = = 1", "this is not TOML"),
    ],
)
def test_a_mistake_is_refused_at_its_line(line, complaint, tmp_path):
    text = f"[tool.mypy]\nstrict = true\n[tool.invcheck]\n# strict = 1\n{line}\n"
    status, out, err = check(tmp_path, {"pyproject.toml": text})
    assert (status, out) == (2, "")
    assert err.startswith("error: pyproject.toml:5:")
    assert complaint in err


def test_the_docs_list_every_key_and_their_example_is_sound(tmp_path):
    assert re.findall(r"^\| `([\w-]+)` \| `(?:--|PATH)", DOCS, re.MULTILINE) == list(KEYS)
    example = re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]
    (tmp_path / "pyproject.toml").write_text(example)
    read = settings(tmp_path / "pyproject.toml")
    assert len(read) == len(tomllib.loads(example)["tool"]["invcheck"])
    assert read["bind"] == [("Living room", "Room")]


def test_the_hook_wakes_for_every_notation():
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    pattern = re.compile(re.search(r"^  files: (.*)", hooks, re.MULTILINE)[1])
    names = [f"docs/a{suffix}" for suffix in (*TEXT_READERS, *XML_READERS)]
    assert all(map(pattern.search, [*names, "invcheck.toml", "a/pyproject.toml"]))
    assert not pattern.search("main.py")
