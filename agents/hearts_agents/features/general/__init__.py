"""Features that have the same size and meaning under any rules, for `rules-scorer`.

Suits come in order of what they cost, and seats in four groups, so that what is learnt in one
variant carries over to the others.
"""
