"""Checks what the memory says of scripts, versions and libraries against the project's manifests."""
