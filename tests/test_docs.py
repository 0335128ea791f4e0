"""The examples in the README and the docs run.

In a `console` block, the lines after a command must appear in its output in that order.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import invcheck
from invcheck.cli.main import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```$", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(found[1], id=f"{page.stem}:{text.count(chr(10), 0, found.start()) + 1}")
        for page in PAGES
        for text in [page.read_text(encoding="utf-8")]
        for found in fence.finditer(text)
    ]


@pytest.fixture(autouse=True)
def _beside_a_copy_of_the_specs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "specs", tmp_path / "specs")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_is_shown(block, capsys):
    sessions = re.findall(r"^\$ invcheck (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert sessions
    for command, shown in sessions:
        status = run(shlex.split(command))
        printed = capsys.readouterr()
        lines = iter(line.rstrip() for line in (printed.out + printed.err).splitlines())
        for line in shown.splitlines():
            assert line.strip() == "..." or line.rstrip() in lines, (line, printed)
        assert shown or status != 2, printed.err


@pytest.mark.parametrize("block", blocks("python"))
def test_python_runs(block):
    exec(block, {"__name__": "example"})


@pytest.mark.parametrize("block", blocks("inv"))
def test_models_are_read(block):
    Path("example.inv").write_text(block, encoding="utf-8")
    findings = invcheck.load("example.inv", tolerant=True).findings
    assert [found.message for found in findings if found.rule == "input"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
