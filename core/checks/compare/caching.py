"""Keeping what was worked out about a sentence."""

from functools import lru_cache

# An audit goes through all sentences several times, so a cache that cannot hold them all would never hit.
once_per_sentence = lru_cache(maxsize=1_000_000)
