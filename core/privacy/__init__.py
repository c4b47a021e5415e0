"""Sensitivity tags, credentials, and the rule for what may go where."""
