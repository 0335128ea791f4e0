"""Z3 in a process that can be killed."""

import json
import subprocess
import sys
import threading
from pathlib import Path


class Subprocess:
    """For the goals on which Z3 may ignore its budget."""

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


def _started() -> subprocess.Popen[str]:
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path.append({root!r}); import logic.solver.worker as w; w.serve()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
