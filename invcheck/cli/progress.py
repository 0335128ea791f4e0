"""A progress bar on standard error, for checks that keep a person waiting."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY = 1.0
"""In seconds. A shorter check shows no bar, and does not pay for importing one."""

_REDRAW = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Give the function to call with the work done and the total, if there is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    latest: list[tuple[int, int | None]] = [(0, None)]
    finished = threading.Event()

    def report(done: int, total: int) -> None:
        latest[0] = done, total

    def draw() -> None:
        if finished.wait(DELAY):
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = "checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
            task = bar.add_task("", total=None)
            while not finished.wait(_REDRAW):
                done, total = latest[0]
                bar.update(task, completed=done, total=total, refresh=True)

    painter = threading.Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield report
    finally:
        finished.set()
        painter.join()
