"""The `hearts` command."""

__all__: list[str] = []
