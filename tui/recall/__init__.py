"""What prompts recalled, and what may be."""
