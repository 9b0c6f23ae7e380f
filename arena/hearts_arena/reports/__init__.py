"""A tournament's results for people: text, CSV files and an HTML page."""
