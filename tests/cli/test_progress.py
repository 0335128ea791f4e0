import io
import sys
import threading

from invcheck.cli import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.counted = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "3/7" in text:
            self.counted.set()
        return super().write(text)


def test_a_long_check_shows_its_count(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar() as report:
        report(3, 7)
        assert terminal.counted.wait(60)


def test_a_short_check_shows_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "DELAY", 3600)
    with progress.progress_bar() as report:
        report(3, 7)
    assert terminal.getvalue() == ""


def test_a_pipe_gets_no_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with progress.progress_bar() as report:
        assert report is None
