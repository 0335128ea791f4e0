"""Faults planted in a few examples. For all of them, see `mutants.py`."""

from collections import Counter

import pytest

from tests.trust.examples import ROOT
from tests.trust.mutants import fates, mutants


def test_each_kind_of_fault_is_planted():
    planted = dict(mutants((ROOT / "specs/window.inv").read_text(encoding="utf-8")))
    assert "ack [not (flying > 0)]" in planted["line 9: flip the guard"]
    assert "state Open where true" in planted["line 6: weaken the predicate"]
    assert "peer ->> window : put" in planted["line 18: rename it put"]
    assert "peer ->> window" not in planted["line 18: drop the message"]


@pytest.mark.parametrize("example", ["specs/dhcp.inv", "tests/cases/core/zone_boundaries.inv"])
def test_a_planted_fault_is_reported_or_harmless(example):
    found = dict(fates(ROOT / example))
    counts = Counter(found.values())
    assert set(counts) == {"reported", "consistent"}, found
    assert counts["reported"] > counts["consistent"]
