"""Time whole processes, and check what they answer."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.job import Run


class Cost(NamedTuple):
    """Memory is the peak of the largest process."""

    wall: float
    cpu: float
    megabytes: float


class Failure(Exception):
    """A command gave the wrong answer, or none in time."""


class Stopwatch(NamedTuple):
    runs: int
    timeout: float
    peers: Path

    def script(self, run: Run, folder: Path) -> Path:
        """Write the command to a script, which is what is timed and what `--keep` leaves."""
        variables = {
            "OURS": Path(sys.executable).parent,
            "PEERS": self.peers.absolute().parent,
            "DRIVERS": Path(__file__).with_name("drivers"),
        }
        path = folder / f"{run.name.replace(' ', '')}.sh"
        settings = " ".join(f"{name}={shlex.quote(str(to))}" for name, to in variables.items())
        header = f'{settings} PATH="$OURS:$PATH"\ncd {shlex.quote(str(folder))}\n'
        path.write_text(f"{header}{run.command}\n", encoding="utf-8")
        return path

    def best(self, runs: list[Run], folder: Path) -> dict[str, Cost]:
        """The fastest round of ours, and of the peer's run that wins the first round.

        The two take turns, so that a busy spell hits them alike.
        """
        best = {run.name: self._once(run, folder) for run in runs}
        ours, *peers = runs
        finalists = [ours, *sorted(peers, key=lambda run: best[run.name])[:1]]
        for run in finalists * (self.runs - 1):
            best[run.name] = min(best[run.name], self._once(run, folder))
        return {run.name: best[run.name] for run in finalists}

    def _once(self, run: Run, folder: Path) -> Cost:
        # GNU time gives the peak: a direct child's would start at the size of this process.
        script = self.script(run, folder)
        output, usage = script.with_suffix(".out"), script.with_suffix(".usage")
        command = ["time", "--quiet", "--format=%U %S %M", f"--output={usage}", "sh", script]
        with output.open("wb") as stream:
            start = perf_counter()
            process = subprocess.Popen(
                command, stdout=stream, stderr=subprocess.PIPE, text=True, start_new_session=True
            )
            try:
                errors = process.communicate(timeout=self.timeout)[1]
            except subprocess.TimeoutExpired:
                raise Failure(f"{run.name} gave no answer in {self.timeout:g} s") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            wall = perf_counter() - start
        printed = output.read_text(encoding="utf-8")
        if process.returncode != run.status or "Traceback" in errors:
            last = (errors or printed).strip().rpartition("\n")[2]
            raise Failure(f"{run.name} ended with status {process.returncode}: {last:.100}")
        if (answer := run.read(printed)) != run.expected:
            raise Failure(f"{run.name} answered {answer!s:.60}, not {run.expected!s:.60}")
        user, system, kilobytes = map(float, usage.read_text().split())
        return Cost(wall, user + system, kilobytes / 1024)
