"""The command line: each module parses, calls core and prints."""

INTERRUPTED = 130
"""The exit code after Ctrl+C, as shells give it."""
COMPLETING = "_LAMINA_COMPLETE"
"""The variable that click's scripts set when Tab is pressed."""
