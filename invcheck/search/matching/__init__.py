"""Matching a scenario against its machines. Start at `matcher`.

`sets` follows all runs together along each path, which settles message order. `walks` follows one
run at a time, which settles invariants. Where the sets never repeat, `game` proves order instead.
"""
