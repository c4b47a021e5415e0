"""The screens that list, show and import sessions."""
