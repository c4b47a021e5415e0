"""Reading one file, with its links."""
