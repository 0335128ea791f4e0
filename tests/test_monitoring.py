"""Recording messages from Python, and the pytest plugin."""

import asyncio
import enum
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import pytest

from invcheck.monitoring import Recorder
from tests.logs import scenario

ROOT = Path(__file__).parent.parent


class Relay:
    def __init__(self, onward=None):
        self.onward = onward

    def send(self, value, times=1):
        return self.onward.send(value + 1) if self.onward else 10 // value

    async def wait(self, value):
        await asyncio.sleep(0)
        return self.onward.send(value)


def recorded(recorder):
    return [tuple(json.loads(line).values()) for line in recorder.lines]


def test_a_spy_knows_who_calls():
    recorder = Recorder()
    first = recorder.spy(Relay(), "a", caller="user")
    first.onward = recorder.spy(Relay(), "b", replies=True)
    assert first.send(times=3, value=1) == 5
    with pytest.raises(ZeroDivisionError):
        first.send(-1)
    first.onward.send(10)
    assert recorded(recorder) == [
        ("user", "a", "send", [1, 3]),
        ("a", "b", "send", [2, 1]),
        ("b", "a", "send", [5]),
        ("user", "a", "send", [-1, 1]),
        ("a", "b", "send", [0, 1]),
        (None, "b", "send", [10, 1]),
        ("b", None, "send", [1]),
    ]


def test_tasks_that_overlap_keep_their_own_callers():
    recorder = Recorder()
    last = recorder.spy(Relay(), "c")
    first, second = (recorder.spy(Relay(last), name) for name in "ab")

    async def both():
        return await asyncio.gather(first.wait(1), second.wait(2))

    assert asyncio.run(both()) == [10, 5]
    assert [row[:2] for row in recorded(recorder)[2:]] == [("a", "c"), ("b", "c")]


def test_python_values_become_the_scenario_s(tmp_path):
    body = 'a -> b : x(0.1, 1 / 3, 2.5, eco, "[", ?kept); b -> a : y(kept)'
    (tmp_path / "s.inv").write_text(scenario(body, before="enum Mode { eco, boost }"))
    recorder, kept = Recorder(tmp_path), [{(1, 2): 3}]
    mode = enum.IntEnum("Mode", "eco boost").eco
    recorder.record("a", "b", "x", 0.1, Fraction(1, 3), Decimal("2.50"), mode, "[", kept)
    with pytest.raises(AssertionError, match="the log ends on line 1, before S is complete"):
        recorder.assert_matches("s.inv")
    recorder.record("b", "a", "y", kept)
    kept.clear()
    recorder.assert_matches("s.inv")


def test_what_is_undecided_fails_the_test(tmp_path):
    (tmp_path / "s.inv").write_text(scenario("a -> b : x(?n); invariant n > 0"))
    recorder = Recorder(tmp_path)
    recorder.record("a", "b", "x", None)
    with pytest.raises(AssertionError, match="cannot tell whether `n > 0` holds"):
        recorder.assert_matches("s.inv")


def test_the_example_passes_with_the_plugin(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    options = ["-p", "invcheck.pytest_plugin", "-p", "no:cacheprovider", "-o", "addopts="]
    command = [sys.executable, "-B", "-m", "pytest", *options, "specs/checkout"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, "4 passed" in done.stdout) == (0, True), done.stdout


def test_the_plugin_imports_nothing_else_of_ours():
    code = "import sys, invcheck.pytest_plugin; print(*[m for m in sys.modules if 'invcheck' in m])"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert sorted(loaded.split()) == ["invcheck", "invcheck.pytest_plugin", "invcheck.version"]


class Shop:
    def __init__(self, bank):
        self.bank = bank

    def __enter__(self):
        self.bank.send("open")
        return self

    def __exit__(self, *_):
        return None

    def in_a_thread(self):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self.bank.send, 1).result()

    def lazily(self):
        try:
            self.bank.send((yield))
            yield
        finally:
            self.bank.send("closed")


def shop_and_routes(recorder):
    def routes():
        return [(row["from"], row["name"]) for row in map(json.loads, recorder.lines)]

    return recorder.spy(Shop(recorder.spy(Mock(), "bank")), "shop", caller="user"), routes


def test_a_worker_thread_calls_for_the_method_that_waits():
    shop, routes = shop_and_routes(Recorder())
    shop.in_a_thread()
    assert routes() == [("user", "in_a_thread"), ("shop", "send")]


def test_a_generator_calls_for_its_lifeline():
    shop, routes = shop_and_routes(Recorder())
    steps = shop.lazily()
    next(steps)
    steps.send(2)
    steps.close()
    assert routes() == [("user", "lazily"), ("shop", "send"), ("shop", "send")]


def test_special_methods_work_and_are_no_messages():
    recorder = Recorder()
    shop, routes = shop_and_routes(recorder)
    basket = recorder.spy([4, 5], "basket")
    with shop as opened:
        opened.lazily()
    assert (len(basket), basket[0], list(basket), callable(basket)) == (2, 4, [4, 5], False)
    assert routes() == [("shop", "send"), ("user", "lazily")]
