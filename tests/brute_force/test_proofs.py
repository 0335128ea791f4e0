"""The arguments for unbounded data, held against the enumeration.

Small models never need them, so the searches are starved and every number is taken as unbounded.
For more seeds: `python -m tests.brute_force.test_proofs FIRST LAST`.
"""

import sys

import pytest

import invcheck
from invcheck.search import abstraction, reach
from invcheck.search.matching import matcher
from tests.brute_force.compare import annotated, differences
from tests.brute_force.random_models import on_file, random_model, resolved
from tests.brute_force.values import TooLarge
from tests.brute_force.verdicts import decide

ONLY_IF_PROVED = {"unreachable-state", "dead-operand", "unreached-invariant", "unreached"}
PROOFS = {"proved-by-zone", "proved-by-run"}


def starve(patch):
    patch.setattr(reach, "SHORT_SEARCH", 1)
    patch.setattr(reach, "LONG_SEARCH", 1)
    patch.setattr(abstraction, "SMALL", 2)
    patch.setattr(matcher, "_ROUNDS", ((200, 10),))
    patch.setattr(matcher.Matcher, "_is_small", lambda *_: False)
    patch.setattr(matcher, "_WORK_A_NODE", 1)


def false_claims(text):
    """What the product says and is not so, and the errors that it passes over in silence."""
    answers, report = decide(resolved(text)), on_file(invcheck.check, text)
    doubts = any(found.rule == "undecided" for found in report.findings)
    broken = {line for verdict, line in answers.verdicts if verdict == "violated"}

    def is_false(side, what, line):
        if side == "enumeration":
            return not (doubts or what in ONLY_IF_PROVED or what in PROOFS)
        if what in PROOFS:
            return line in broken and not doubts
        return what not in ("undecided", "unknown") and not (doubts and what in ONLY_IF_PROVED)

    return [each for each in differences(answers, report) if is_false(*each)]


@pytest.mark.parametrize("seed", range(12))
def test_nothing_false_is_claimed(seed, monkeypatch):
    starve(monkeypatch)
    text = random_model(seed)
    found = false_claims(text)
    assert not found, annotated(text, found)


if __name__ == "__main__":
    starve(pytest.MonkeyPatch())
    for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        try:
            print(number, false_claims(random_model(number)), flush=True)
        except TooLarge:
            print(number, "too large to enumerate")
