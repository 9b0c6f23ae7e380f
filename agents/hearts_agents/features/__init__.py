"""What players and networks read from a table, written in the compiled dialect."""
