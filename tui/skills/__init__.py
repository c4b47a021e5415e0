"""The screens that check, distil and pack a skill."""
