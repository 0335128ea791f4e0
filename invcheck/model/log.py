"""Recorded messages."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Half = Literal["whole", "send", "receive"]
"""A `whole` message is received as soon as it is sent, or has only one end on a lifeline."""


class Row(NamedTuple):
    """One line of a log. A missing end is empty, and `args` that were not recorded are `None`.

    Arguments are JSON values, with each number exact.
    """

    line: int
    sender: str
    receiver: str
    name: str
    half: Half = "whole"
    args: Sequence[Any] | None = None
