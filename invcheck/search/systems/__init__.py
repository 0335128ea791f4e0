"""Exploring a system of objects. Start at `survey`.

`conduct` gives one object's steps, `locals` memoises them, `stations` adds its queue, and `graph`
searches over all objects, packed into one integer. Where data is too wide to list, `runs` hands the
same steps to the solver. The other files read the answers off those two.
"""
