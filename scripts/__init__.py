"""Generators for the files in docs/ that must follow the code. `make docs` runs them."""
