"""The Sync and Publish screens."""
