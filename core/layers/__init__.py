"""One module per layer: how to read it, and how to word an edit to it."""
