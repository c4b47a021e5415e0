"""The command line: each module parses, calls core and prints."""
