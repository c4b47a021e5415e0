"""Mines instincts: the ways of working that recur in sessions."""
