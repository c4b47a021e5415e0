"""The instincts screen."""
