"""The product against the enumeration. For more seeds, see `compare.py`."""

import pytest

from tests.brute_force.compare import annotated, disagreements
from tests.brute_force.random_models import random_model

TOO_LARGE = {43, 46}  # they defer events without end
# A division in two regions, a guard on a refused lifeline, and
# messages that cross in a loop, in `neg`, `ignore` and `par`.
CORNERS = [22589, 24098, 24127, 25529, 25533, 40666]


@pytest.mark.parametrize("seed", [*sorted(set(range(80)) - TOO_LARGE), *CORNERS])
def test_findings_and_verdicts_agree(seed):
    text = random_model(seed)
    found = disagreements(text)
    assert not found, annotated(text, found)
