"""Mining habits from what happened in sessions, and evolving them into skills, commands and agents."""
