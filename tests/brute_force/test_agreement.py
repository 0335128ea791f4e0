"""The product against the enumeration. For more seeds, see `compare.py`."""

import pytest

from tests.brute_force.compare import annotated, disagreements
from tests.brute_force.random_models import random_model


@pytest.mark.parametrize("seed", range(60))
def test_findings_and_verdicts_agree(seed):
    text = random_model(seed)
    found = disagreements(text)
    assert not found, annotated(text, found)
