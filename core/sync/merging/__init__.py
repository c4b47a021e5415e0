"""Merges what two machines or two people wrote."""
