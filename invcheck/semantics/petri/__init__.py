"""A system as Bokhari and Poehlman's object coloured Petri net.

`steps` runs a machine's step function on symbols, `classes` draws those steps as a class net,
`channel` carries the messages between the class nets, and `net` puts the pages together.
"""
