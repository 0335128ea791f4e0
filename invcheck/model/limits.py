"""The sizes past which input is refused, and the budget past which a check gives up."""

MOST_FILE_BYTES = 64 * 2**20
MOST_NESTING = 250
MOST_EXPANDED = 200_000
"""Vertices in a machine with its submachines, or statements in a scenario with its `ref`s."""

DEFAULT_EFFORT = 2_000_000
"""The solver's budget for one question, in its own steps. Search budgets grow with it."""
