"""The frozen suite `hearts-v1`: what it plays, playing it, and its scores."""
