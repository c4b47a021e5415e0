"""Tells whether two sentences say the same or opposite things, with no model."""
