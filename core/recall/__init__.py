"""Recall with each prompt: the few lessons, facts and decisions that bear on it, or nothing."""
