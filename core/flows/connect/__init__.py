"""Wiring a project to Claude Code, and taking the wiring out."""
