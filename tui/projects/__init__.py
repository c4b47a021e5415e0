"""The board of all projects, and attaching stored data."""
