"""The same input gives the same bytes, however the work is spread."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import invcheck
import logic
from tests.trust.examples import CASES, ROOT

MODELS = [case for case in CASES if case.parent.name in ("core", "diagrams", "systems")]


def output(*options, seed=0):
    command = [sys.executable, "-m", "invcheck", "check", "--isolated", *MODELS, *options]
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    return subprocess.run(command, capture_output=True, env=environment, check=False).stdout


@pytest.fixture(scope="module")
def alone():
    report = invcheck.check(*MODELS).to_json()
    assert report.count('"counter_model": {') > 10
    return report


@pytest.mark.parametrize(("jobs", "seed"), [(1, 1), (3, 2)])
def test_any_jobs_and_any_hash_seed(alone, jobs, seed):
    assert output("--format", "json", "--jobs", str(jobs), seed=seed).decode() == alone


def test_the_terminal_report_too():
    assert b"error[state-invariant]" in (text := output("--jobs", "1", seed=3))
    assert output("--jobs", "2", seed=4) == text


def test_a_dask_cluster(alone):
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=2, **local) as client:
        assert invcheck.check(*MODELS, executor=client.get_executor()).to_json() == alone


def answers(number):
    """Linear, quantified and nonlinear questions, and whole checks, partly the same for all."""
    goals = [f"x + y > {number + i}" for i in range(20)]
    goals += [f"exists k in int: n == {number + 2} * k", f"x * y > {number}"]
    results = [logic.implies("x > 9 and y > x - 9 and n mod 2 == 0", goal) for goal in goals]
    reports = [invcheck.check(ROOT / "specs" / name) for name in ("room.inv", "dhcp.inv")]
    return [(each.status, each.counter_model) for each in results], [*map(str, reports)]


def test_eight_threads_at_once():
    together, interval = Barrier(8), sys.getswitchinterval()

    def work(number):
        together.wait()
        return answers(number)

    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(8) as pool:
            threaded = list(pool.map(work, range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert threaded == [answers(number) for number in range(8)]
    assert {status for status, _ in threaded[0][0]} == {"valid", "invalid"}
