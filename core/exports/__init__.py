"""Writes the memory for other tools."""
