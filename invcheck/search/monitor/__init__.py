"""Following a log through a scenario, row by row.

`hearing` says what a row is to the scenario, `moves` what a match can do with it, and `matching`
keeps all the matches that are still possible.
Beside them `observing` keeps what formulas read, with the machines in `replaying` and `following`.
"""
