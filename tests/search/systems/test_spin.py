"""Our verdicts against SPIN's, on Promela models that were written apart from the `.inv` ones."""

import shutil
import subprocess
from pathlib import Path

import pytest

from benchmarks.cases.systems import ring
from invcheck.api import check
from tests.search.systems.support import CASES, MODELS, written

pytestmark = pytest.mark.skipif(
    not (shutil.which("spin") and shutil.which("gcc")), reason="needs spin and gcc"
)

PROMELA = Path(__file__).parent / "promela"
SIGNS = {
    "deadlock": "invalid end state (at depth",
    "queue-overflow": "assertion violated  !(overflow)",
    "lost-message": "assertion violated  !(lost)",
    "state-invariant": "assertion violated  !(broken)",
}


def by_spin(folder, model, *macros):
    def run(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        return done.stdout

    run("spin", *(f"-D{macro}" for macro in macros), "-a", PROMELA / model)
    run("gcc", "-w", "-DSAFETY", "-o", "pan", "pan.c")
    said = run("./pan", "-c0", "-w16", "-m100000")
    assert "max search depth too small" not in said and "states, stored" in said
    return {rule for rule, sign in SIGNS.items() if sign in said}


def by_us(path, system):
    return {found.rule for found in check(path).findings if found.scenario == system}


@pytest.mark.parametrize(
    ("path", "system", "expected"),
    [
        (CASES / "agents.inv", "Agents", {"deadlock", "lost-message"}),
        (CASES / "overflow.inv", "Flood", {"queue-overflow"}),
        (MODELS / "features.inv", "Buffered", set()),
    ],
)
def test_small_systems(path, system, expected, tmp_path):
    assert by_spin(tmp_path, f"{system.lower()}.pml") == by_us(path, system) == expected


@pytest.mark.parametrize(
    ("count", "ordered", "other", "expected"),
    [
        (2, False, "Eating", {"deadlock"}),
        (4, True, "Eating", set()),
        (3, True, "WantsFirst", {"state-invariant"}),
    ],
)
def test_philosophers(count, ordered, other, expected, tmp_path):
    invariant = f"invariant not (p0.Eating and p1.{other})\n}}"
    path = written(tmp_path, ring(count, ordered=ordered).removesuffix("}\n") + invariant)
    macros = f"COUNT={count}", f"ORDERED={int(ordered)}", f"NOT_MEANWHILE={other}"
    assert by_spin(tmp_path, "philosophers.pml", *macros) == by_us(path, "Table") == expected
