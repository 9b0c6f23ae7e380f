"""An agent's margin from recorded games, with the luck taken out. docs/rating.md has the method."""
