"""The screen that copies the context."""
