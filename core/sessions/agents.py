"""The agents whose sessions Lamina follows."""

from typing import NamedTuple


class Agent(NamedTuple):
    name: str
    """Who speaks in its sessions."""
    client: str
    program: str
    resume: str
    """What goes between the program and a session's ID to resume that."""


CLAUDE = Agent("Claude", "Claude Code", "claude", "--resume")
CODEX = Agent("Codex", "Codex", "codex", "resume")
AGENTS = {"claude-code": CLAUDE, "codex": CODEX}
"""By a session's origin. An imported chat's is not here."""
