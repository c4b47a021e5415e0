"""Lessons: what one is, finding them in Markdown, and adding one."""
