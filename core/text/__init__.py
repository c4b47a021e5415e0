"""Decoding, Markdown structure, splices, merges, dates and token estimates."""
