"""Hands text to the clipboard and the editor."""
