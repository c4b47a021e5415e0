"""Mining habits from what happened in sessions."""
