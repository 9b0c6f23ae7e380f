"""The subcommands. Each module has `add_to`, and imports what is heavy only when it runs."""
