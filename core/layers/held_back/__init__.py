"""Takes restricted text and names out of what a command prints."""
