"""The sizes past which input is refused."""

MOST_FILE_BYTES = 64 * 2**20
MOST_NESTING = 250
MOST_EXPANDED = 200_000
"""Vertices in a machine with its submachines, or statements in a scenario with its `ref`s."""
