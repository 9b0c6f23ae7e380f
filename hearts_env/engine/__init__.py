"""The rules of play, stated once and run by three back ends.

`dialect` explains the style in which they are written. Nothing here is public: use `Tables`.
"""
