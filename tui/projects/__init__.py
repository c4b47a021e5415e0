"""Switching to another project."""
