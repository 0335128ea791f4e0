from pathlib import Path

import pytest
from rich.console import Console

import invcheck
from invcheck.cli.main import run
from invcheck.report.wording import assignments
from tests.report.support import report

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture(autouse=True)
def _in_the_cases(monkeypatch):
    monkeypatch.chdir(CASES)


@pytest.mark.parametrize("group", ["core", "machines", "scenarios"])
def test_no_line_is_wider_than_80_columns(group):
    lines = str(invcheck.check(*sorted(Path(group).iterdir()))).splitlines()
    assert len(lines) > 10
    assert [line for line in lines if len(line) > 80] == []


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("core/given.inv", "it would match after `open`, not drawn here, or if it began in Open"),
        ("core/dhcp.inv", "owes first `discover`"),
        ("core/dhcp.inv", "for its guard [free > 0]"),
        ("core/no_silent_pass.inv", "client sends `request`, which Client never does"),
        ("core/bad_name.inv", "did you mean `temp`?"),
        ("core/room.inv", "assuming room keeps"),
        ("machines/silent_steps.inv", "c takes after(30s) before line 26"),
        ("scenarios/unbounded_loops.inv", "… 996 more turns"),
    ],
)
def test_it_explains(case, words):
    assert words in " ".join(str(invcheck.check(case)).split())


def test_colour_is_for_terminals_that_want_it(monkeypatch, capsys):
    def coloured():
        run(["check", "core/room.inv"])
        return "\x1b[" in capsys.readouterr().out

    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert not coloured()
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert coloured()
    monkeypatch.setenv("NO_COLOR", "1")
    assert not coloured()


def test_rich_prints_the_same_words():
    report = invcheck.check("core/room.inv")
    console = Console(width=200)
    with console.capture() as printed:
        console.print(report)
    assert printed.get().split() == str(report).split()


def test_with_several_files_the_summary_says_in_which_a_line_is():
    words = " ".join(str(invcheck.check("core/room.inv", "machines/silent_steps.inv")).split())
    assert "before machines/silent_steps.inv:26" in words
    assert "violated, core/room.inv:" in words


def test_the_summary_says_how_to_see_unknown_messages(tmp_path):
    assert "1 unknown (see --verbose)" in " ".join(report(tmp_path, "text").out.split())
    assert "--verbose" not in report(tmp_path, "text", "--verbose").out


def test_values_lose_only_the_prefix_that_all_share():
    assert assignments({"a.sum": 1, "a.sub.n": 2}) == "sum = 1, sub.n = 2"
    assert assignments({"a.x": 1, "ab.x": 2}) == "a.x = 1, ab.x = 2"


def test_a_string_that_is_no_word_is_quoted(capsys):
    assert assignments({"a": "A#1", "t": "a, b", "m": "eco"}) == 'a = A#1, t = "a, b", m = eco'
    run(["prove", 's != "a"'])
    assert 'for example  s = "a"' in capsys.readouterr().out
