"""Finds what is ready to become permanent."""
