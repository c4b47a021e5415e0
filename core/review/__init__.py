"""Stores new text, and promotes lessons to a permanent layer."""
