"""Opens and lists projects, and attaches stored data to them."""
