"""Drafting a journal entry from what happened, with no model."""
