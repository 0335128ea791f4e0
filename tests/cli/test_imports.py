"""Most of a small check's time is imports, and one annotation can undo a lazy one."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COSTLY = {"sympy", "rich", "lxml", "pathspec", "multiprocessing", "invcheck.search.proof"}
PROGRAM = """
import sys
from invcheck.cli.main import run
run(["check", "--isolated", "--jobs", "1", sys.argv[1]])
print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize("model", ["specs/room.inv", "tests/cases/systems/philosophers.inv"])
def test_a_small_check_loads_nothing_costly(model):
    done = subprocess.run([sys.executable, "-c", PROGRAM, model], cwd=ROOT, capture_output=True)
    loaded = set(done.stderr.decode().split())
    assert "invcheck.checks.everything" in loaded
    assert not loaded & COSTLY
