"""The doctor: one module for each audit, and `examination`, which runs them all."""
