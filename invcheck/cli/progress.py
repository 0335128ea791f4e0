"""A progress bar on standard error, for checks that keep a person waiting."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

DELAY = 1.0
"""In seconds. A shorter check shows no bar."""

_REDRAW = 0.2
_CELLS = 20


@contextmanager
def progress_bar(title: str = "checking") -> Iterator[Callable[[int, int], None] | None]:
    """Give the function to call with the work done and the total, if there is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    terminal, began = sys.stderr.fileno(), monotonic()
    finished = threading.Event()
    latest = 0, 0

    def report(done: int, total: int) -> None:
        nonlocal latest
        latest = done, total

    def draw() -> None:
        line = ""
        while not finished.wait(_REDRAW if line else DELAY):
            line = _line(title, *latest, monotonic() - began)
            os.write(terminal, f"\r{line}".encode())
        if line:
            os.write(terminal, f"\r{' ' * len(line)}\r".encode())

    painter = threading.Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield report
    finally:
        finished.set()
        painter.join()


def _line(title: str, done: int, total: int, seconds: float) -> str:
    filled = "#" * (_CELLS * done // (total or 1))
    return f"{title} [{filled:.<{_CELLS}}] {done}/{total or '?'}, {seconds:.0f} s "
