"""The named players whose weights come with the package."""
