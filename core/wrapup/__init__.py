"""Ends a session: drafts the journal entry, updates the status, and rebuilds past entries."""
