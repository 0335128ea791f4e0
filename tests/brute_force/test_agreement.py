"""The product against the enumeration. For more seeds, see `compare.py`."""

import pytest

from tests.brute_force.compare import annotated, disagreements
from tests.brute_force.random_models import random_model

TOO_LARGE = {43, 46}  # they defer events without end


@pytest.mark.parametrize("seed", [seed for seed in range(80) if seed not in TOO_LARGE])
def test_findings_and_verdicts_agree(seed):
    text = random_model(seed)
    found = disagreements(text)
    assert not found, annotated(text, found)
