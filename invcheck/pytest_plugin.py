"""The `messages` fixture. pytest imports this in every run, so the rest waits until it is used."""

import pytest

lazy from invcheck.monitoring import Recorder


@pytest.fixture
def messages(request: pytest.FixtureRequest) -> Recorder:
    """Record messages with `record` or `spy`; `assert_matches` checks them against a diagram.

    A diagram's path starts at the folder of the test.
    """
    return Recorder(request.path.parent)
