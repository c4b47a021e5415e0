"""Turning course material into Markdown."""
