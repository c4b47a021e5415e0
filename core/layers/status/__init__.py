"""Finds the status and its oldest parts."""
