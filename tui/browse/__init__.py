"""The screen that lists every layer's files."""
