"""Loads, queues, finishes and clears the one active exercise."""
