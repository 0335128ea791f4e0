"""A million log rows against a scenario, and counting traces."""

import json
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

ROWS = 1_000_000

_MACHINE = """
machine Server {
  state Idle, Looking, Loading
  [*] -> Idle
  Idle -> Looking : get / send cache.find
  Looking -> Idle : hit / send answer
  Looking -> Loading : miss / send store.load
  Loading -> Idle : loaded / send answer
}
"""
_SCENARIO = """
complete scenario Serving {
  lifeline client, cache, store
  lifeline server%s
  loop {
    client -> server : get(?id)
    invariant id >= 0
    server -> cache : find
    alt {
      cache --> server : hit
    } else {
      cache --> server : miss
      server -> store : load
      store --> server : loaded
    }
    server --> client : answer(id)
  }
}
"""


def build(folder: Path) -> list[str]:
    """Every request has an id of its own, so no two turns of the loop are alike."""
    return _monitoring(folder, _SCENARIO % "")


def build_with_machine(folder: Path) -> list[str]:
    return _monitoring(folder, _MACHINE + _SCENARIO % ": Server")


def build_count(folder: Path) -> list[str]:
    """The traces of a sender that may run any number of messages ahead."""
    scenario = folder / "stream.inv"
    scenario.write_text("scenario Stream {\nlifeline a, b\nloop (200) {\na ->> b : m\n}\n}\n")
    return ["traces", str(scenario), "--count"]


def _monitoring(folder: Path, model: str) -> list[str]:
    scenario, log = folder / "serving.inv", folder / "serving.jsonl"
    scenario.write_text(model)
    with log.open("w") as stream:
        stream.writelines(f"{json.dumps(row)}\n" for row in _rows())
    return ["monitor", str(scenario), str(log)]


def _rows() -> Iterator[dict[str, object]]:
    dice, written = random.Random(1), 0
    hit = ["cache server hit"]
    miss = ["cache server miss", "server store load", "store server loaded"]
    for request in count():
        middle = dice.choice((hit, miss))
        for route in ["client server get", "server cache find", *middle, "server client answer"]:
            sender, receiver, name = route.split()
            written += 1
            args = [request] if "client" in route else []
            yield {"from": sender, "to": receiver, "name": name, "args": args, "at": written / 1000}
        if written >= ROWS:
            return
