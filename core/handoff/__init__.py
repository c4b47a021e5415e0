"""Handing text to other programs: the clipboard and the editor."""
