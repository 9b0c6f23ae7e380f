"""One run: its folder, what was decided for it, its budget, its logs and its machine."""
