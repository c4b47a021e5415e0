"""The work on each branch: where its last session stopped, and what waits for a wrap-up."""
