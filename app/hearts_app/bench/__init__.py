"""`hearts bench`: timed work for this project and for OpenSpiel, and how the two are compared."""
