"""One file for each phase or mechanism, written once in the dialect for every back end."""
