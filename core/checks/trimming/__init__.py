"""Trimming the rules: moving what Claude rarely needs to where it is read on demand."""
