"""Players that follow written rules of thumb."""
