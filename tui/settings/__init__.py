"""Themes, key names, help and the command palette."""
