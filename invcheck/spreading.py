"""Running independent tasks here, in other processes, or on the caller's executor."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any
lazy import pickle
lazy import signal
lazy import threading
lazy from concurrent.futures import Executor, Future, ProcessPoolExecutor
lazy from multiprocessing import parent_process

from invcheck.checks.everything import Task
from logic.limits import MOST_DEPTH, make_room

_PAYS_AFTER_SECONDS = 0.4
_BATCHES_A_JOB = 8
_MOST_BATCHES = 256


def spread(
    tasks: Sequence[Task],
    jobs: int | None,
    executor: Executor | None,
    progress: Callable[[int, int], None] | None,
) -> Iterator[Any]:
    """The tasks' results in order, which is all that the caller sees of how they were run."""
    if executor:
        results = _collected(_submitted(executor, tasks, _MOST_BATCHES))
    else:
        results = _here_or_apart(tasks, jobs)
    for done, result in enumerate(results, start=1):
        if progress:
            progress(done, len(tasks))
        yield result


def _here_or_apart(tasks: Sequence[Task], jobs: int | None) -> Iterator[Any]:
    """Left to choose, start here, and go on in processes if what is left looks long enough."""
    began = monotonic()
    workers = jobs or os.process_cpu_count() or 1
    for done, task in enumerate(tasks):
        left = len(tasks) - done
        spent = monotonic() - began
        pays = jobs is not None or min(spent, spent / max(done, 1) * left) > _PAYS_AFTER_SECONDS
        if workers > 1 and left > 1 and pays:
            with ProcessPoolExecutor(min(workers, left), initializer=_end_with_parent) as pool:
                with _ctrl_c_held_back():
                    futures = _submitted(pool, tasks[done:], workers * _BATCHES_A_JOB)
                yield from _collected(futures)
            return
        yield task.run()


def _submitted(executor: Executor, tasks: Sequence[Task], batches: int) -> list[Future[bytes]]:
    make_room(MOST_DEPTH)
    size = -(-len(tasks) // batches) or 1
    parcels = (pickle.dumps(tasks[at : at + size]) for at in range(0, len(tasks), size))
    return [executor.submit(_run, parcel) for parcel in parcels]


def _collected(futures: list[Future[bytes]]) -> Iterator[Any]:
    for future in futures:
        yield from pickle.loads(future.result())


def _run(parcel: bytes) -> bytes:
    """Tasks travel as bytes, since an executor may recurse into its arguments, as Dask does."""
    make_room(MOST_DEPTH)
    return pickle.dumps([task.run() for task in pickle.loads(parcel)])


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers inherit this, so that none is interrupted before it can choose not to be."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with_parent() -> None:
    """On Ctrl-C the parent exits at once, and a worker must neither outlive it nor complain."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
