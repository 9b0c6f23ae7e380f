"""The rules of play, stated once and run by two back ends.

`lanes` explains the style in which they are written. Nothing here is public: use `Tables`.
"""
