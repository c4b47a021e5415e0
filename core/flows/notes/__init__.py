"""What is done to a note: editing, renaming, retagging, forgetting and importing."""
