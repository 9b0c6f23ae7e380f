"""Running a user's Python file, with the modules beside it, apart from all other imports."""
