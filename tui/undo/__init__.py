"""Undo, redo and the history screen."""
