"""Tells whether this process prints to a person, or to a program or an agent."""

import os
from typing import TextIO

# What agents set in the shells that they start. Settings that a person exports, such as CODEX_HOME, are not here.
AGENT_VARIABLES = (
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
)


def is_started_by_an_agent() -> bool:
    return any(os.environ.get(name) for name in AGENT_VARIABLES)


def is_a_terminal(stream: TextIO) -> bool:
    return stream.isatty()
