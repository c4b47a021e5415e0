"""The names of the cache files that quote a user's text, which must go when that text becomes restricted."""

BRIEFING_CACHE = "briefing.json"
EVIDENCE_CACHE = "evidence-7.json"  # raise the number when the weighing of evidence changes
ENDINGS_CACHE = "sessions-endings-1.json"
JUDGED_CACHE = "judged.json"
RECALL_INDEX = "recall-4.sqlite"  # raise the number when its terms or weights change
RECALL_FAILURE = "recall-failure.txt"
QUOTING_CACHES = (BRIEFING_CACHE, JUDGED_CACHE, "recall-*", "evidence-*", "sessions-endings-*")
"""Patterns for all of them, in any version. The search indexes are apart, since not every change wipes the same."""
RECALL_OF_EVERY_PROJECT = "../*/recall-*"
"""A pattern for the indexes that quote the global lessons."""
