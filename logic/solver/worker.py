"""The other end of `apart.Subprocess`: scripts in, answers out, one JSON line each."""

import json
import os
import sys
import threading
from queue import SimpleQueue

from logic.solver.sessions import Context, SolverError


def serve() -> None:
    """Read on the main thread, so that the process ends with its parent even while Z3 is busy."""
    requests: SimpleQueue[str] = SimpleQueue()
    threading.stack_size(64 * 2**20)
    threading.Thread(target=_answer, args=(requests,), daemon=True).start()
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)


def _answer(requests: SimpleQueue[str]) -> None:
    context = None
    while True:
        script, fresh = json.loads(requests.get())
        context = Context() if fresh or not context else context
        try:
            answer = context.run(script)
        except SolverError:
            answer = "unknown"
        print(json.dumps(answer), flush=True)
