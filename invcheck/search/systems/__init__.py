"""Exploring a system of objects.

`locals` memoises one object's steps, `stations` adds its queue, and `graph` searches over all of
them, packed into one integer. The other files read the answers off that graph.
"""
