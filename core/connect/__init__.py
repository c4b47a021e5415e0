"""Wires a project to Claude Code, and saves what its hooks capture."""
