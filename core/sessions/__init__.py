"""Transcripts in, blocks out."""
