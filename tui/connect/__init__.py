"""The Connect screen."""
