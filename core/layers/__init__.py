"""One module per layer of the memory: how to read it, and how to edit it."""
