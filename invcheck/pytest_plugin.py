"""The `messages` fixture. pytest imports this in every run, so the rest waits until it is used."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from invcheck.monitoring import Recorder


@pytest.fixture
def messages(request: pytest.FixtureRequest) -> "Recorder":
    """Record messages with `record` or `spy`; `assert_matches` checks them against a diagram.

    A diagram's path starts at the folder of the test.
    """
    from invcheck.monitoring import Recorder

    return Recorder(request.path.parent)
