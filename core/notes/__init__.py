"""Edits, renames, retags, forgets and imports notes."""
