"""Sets a project up, and writes the demo."""
