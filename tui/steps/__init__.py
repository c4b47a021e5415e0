"""The steps of the wrap-up that have no screen of their own."""
