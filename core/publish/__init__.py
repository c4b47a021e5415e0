"""Keeps a separate repository with the PUBLIC files, and no trace of any other."""
