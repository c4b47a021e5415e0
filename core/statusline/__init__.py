"""The line that Claude Code shows below its prompt."""
