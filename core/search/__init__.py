"""The index, the query and the ranking."""
