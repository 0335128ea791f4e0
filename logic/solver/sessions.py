"""Places to run SMT-LIB: a Z3 context in this process, or one in a process that can be killed."""

import json
import subprocess
import sys
import threading
from pathlib import Path


class SolverError(RuntimeError):
    """Z3 refused a script, or ran out of memory."""


class Context:
    """One Z3 context. It must stay on one thread."""

    def __init__(self) -> None:
        from z3 import z3core

        self._z3 = z3core
        self._budget = ""
        self._context = z3core.Z3_mk_context_rc(None)
        self._handler = z3core.Z3_set_error_handler(self._context, lambda *_: None)
        # Otherwise Z3 takes Ctrl-C for itself, and answers `unknown`.
        z3core.Z3_global_param_set("ctrl_c", "false")

    def limit(self, budget: str) -> None:
        """Run the command that sets the budget, unless it was the last to be set."""
        if budget != self._budget:
            self.run(budget)
            self._budget = budget

    def run(self, script: str) -> str:
        try:
            answer: str = self._z3.Z3_eval_smtlib2_string(self._context, script)
        except self._z3.Z3Exception as error:
            raise SolverError(str(error)) from None
        return answer

    def __del__(self) -> None:
        if not sys.is_finalizing():
            self._z3.Z3_del_context(self._context)


class Subprocess:
    """Z3 in another process, for the goals on which it may ignore its budget."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def run(self, script: str, seconds: float, *, fresh: bool = True) -> str:
        """Z3's answer, or `unknown` if it takes longer than `seconds`."""
        process = self._process = self._process or _started()
        assert process.stdin and process.stdout
        watchdog = threading.Timer(seconds, process.kill)
        watchdog.daemon = True
        watchdog.start()
        line = ""
        try:
            print(json.dumps([script, fresh]), file=process.stdin, flush=True)
            line = process.stdout.readline()
        except BrokenPipeError:
            pass
        finally:
            watchdog.cancel()
            if not line:
                self.close()
        answer: str = json.loads(line) if line else "unknown"
        return answer

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def __del__(self) -> None:
        self.close()


def _started() -> "subprocess.Popen[str]":
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path.append({root!r}); import logic.solver.worker as w; w.serve()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
