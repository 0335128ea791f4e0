"""Following a log through a scenario, row by row.

`hearing` says what a row is to the scenario, `moves` what a match can do with it, and `matching`
keeps all the matches that are still possible. `observing` replays the machines beside them.
"""
