"""Reads the journal's entries, and names new ones."""
