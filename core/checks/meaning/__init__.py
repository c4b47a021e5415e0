"""Whether two sentences say the same thing or opposite things, with no model."""
