"""Change sets: the only code that writes a user's file."""
