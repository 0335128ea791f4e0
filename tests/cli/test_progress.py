import io
import os
import sys

import pytest

from invcheck.cli import progress


@pytest.fixture
def terminal():
    """The stream that a program writes to, and a function that reads up to a given text."""
    screen, device = pytest.importorskip("pty").openpty()

    def read_to(end):
        shown = ""
        while not shown.endswith(end):
            shown += os.read(screen, 1).decode()
        return shown

    with os.fdopen(device, "w") as stream:
        yield stream, read_to
    os.close(screen)


def shown_during_a_check(terminal, monkeypatch, delay, awaited):
    stream, read_to = terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "DELAY", delay)
    with progress.progress_bar() as report:
        report(3, 4)
        shown = read_to(awaited)
    print("END", end="", file=stream, flush=True)
    return shown + read_to("END")


def test_a_long_check_shows_a_bar_and_wipes_it(terminal, monkeypatch):
    *_, bar, wiped, after = shown_during_a_check(terminal, monkeypatch, 0, "3/4").split("\r")
    assert bar.startswith("checking [###############.....] 3/4")
    assert (wiped, after) == (" " * len(bar), "END")


def test_a_short_check_shows_nothing(terminal, monkeypatch):
    assert shown_during_a_check(terminal, monkeypatch, 3600, "") == "END"


def test_a_pipe_gets_no_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with progress.progress_bar() as report:
        assert report is None
