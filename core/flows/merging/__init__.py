"""Merging what two machines or two people wrote."""
