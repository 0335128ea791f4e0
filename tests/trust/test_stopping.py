"""Work that would go on for ever ends: at its budget, or at Ctrl-C, with no process left."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import invcheck

CUBES = "x * x * x + y * y * y + z * z * z != 33"
HARD = f"""
machine Cubes {{
  var x, y, z: int
  state Any
  [*] -> Any
}}
scenario Sum {{
  lifeline cubes: Cubes
  invariant cubes: {CUBES}
}}
"""
PIGEONS = [f"p{i}" for i in range(16)]
CROWDED = " or ".join(f"{a} == {b}" for at, a in enumerate(PIGEONS) for b in PIGEONS[:at])
COUNTERS = """
machine Counter {
  var n: int = 0
  state Up
  [*] -> Up
  Up -> Up : tick [n < 100000] / n += 1
}
system Counters {
  object a, b, c: Counter
  invariant a.n + b.n + c.n >= 0
}
"""
ENDLESS = ["--effort", "2000000000"]
PATIENCE = 20
"""Seconds that only a hang uses up."""


def test_a_hard_nonlinear_goal_is_undecided(tmp_path):
    (path := tmp_path / "cubes.inv").write_text(HARD)
    report = invcheck.check(path, effort=20_000)
    assert [found.rule for found in report.findings] == ["undecided"]
    assert (report.status, report.invariants[0].verdict) == (3, "unknown")


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("arguments", "children"),
    [
        (["prove", CROWDED, "--var", f"{', '.join(PIGEONS)}: int in 1..15", *ENDLESS], 0),
        (["prove", CUBES, "--var", "x, y, z: int", *ENDLESS], 1),
        (["check", "cubes.inv", "again.inv", "--jobs", "2", *ENDLESS], 3),
        (["check", "cubes.inv", "again.inv", "--jobs", "2", *ENDLESS], 6),
        (["explore", "counters.inv"], 0),
    ],
    ids=["inside Z3", "Z3 in a process", "processes starting", "with their own Z3", "a search"],
)
def test_ctrl_c_stops_a_command_and_all_that_it_started(tmp_path, arguments, children):
    for name, text in {"cubes": HARD, "again": HARD, "counters": COUNTERS}.items():
        (tmp_path / f"{name}.inv").write_text(text)
    command = psutil.Popen(
        [sys.executable, "-m", "invcheck", *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell that runs the tests in the background has them ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        until(lambda: len(command.children(recursive=True)) >= children)
        until(lambda: children or command.cpu_times().user > 0.6)
        started = command.children(recursive=True)
        os.killpg(command.pid, signal.SIGINT)
        _, said = command.communicate(timeout=PATIENCE)
        assert (command.returncode, said) == (130, b"interrupted\n")
        until(lambda: not any(map(is_alive, started)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(command.pid, signal.SIGKILL)
