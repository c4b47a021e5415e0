"""Reads and writes note files and their index."""
