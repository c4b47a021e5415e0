"""The screens that load, finish and clear exercises."""
