"""How slow work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], object]
"""Takes how much is done, and of how much. It may raise to cancel the work."""
