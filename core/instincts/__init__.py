"""Mines instincts, the habits that sessions show."""
