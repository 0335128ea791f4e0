"""What may come next in a scenario, with sending and receiving kept apart.

`building` turns a scenario into a term of `remainders`. `steps` gives the events that such a term
can begin with, each with the term that then remains; `data` judges their values.
"""
