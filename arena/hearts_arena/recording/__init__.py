"""Playing games in order to keep their records."""
