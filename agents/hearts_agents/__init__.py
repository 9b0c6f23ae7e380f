"""Players. Get one by its spec with `hearts_env.make_agent`."""

__all__: list[str] = []
