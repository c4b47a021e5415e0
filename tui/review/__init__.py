"""Reviewing candidates, and remembering one thing."""
