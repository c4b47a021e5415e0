"""Widgets that screens share. They show users' text as text, never as markup."""
