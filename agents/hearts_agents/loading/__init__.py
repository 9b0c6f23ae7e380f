"""Agents from specs that are not names: checkpoints, Python files and outside bots."""
