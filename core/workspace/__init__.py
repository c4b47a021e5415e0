"""Where a project's memory is: its root, its config and its files."""
