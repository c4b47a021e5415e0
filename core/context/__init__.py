"""Builds the text that starts the next session."""
