"""A skill's life: starting it, keeping it small, and its copies for Claude Code and for upload."""
