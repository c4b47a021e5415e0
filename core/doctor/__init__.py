"""Audits the memory. `run` calls one module for each check."""
