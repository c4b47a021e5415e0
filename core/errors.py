"""Problems that are the user's to solve, worded for them."""

from dataclasses import dataclass
from typing import Literal

Check = Literal[
    "budget", "duplicate", "similar", "contradiction", "superseded", "stale", "ghost", "drift", "secret",
    "personal-data", "frontmatter", "link", "sensitivity", "registry", "conflict", "unreadable", "setup",
]  # fmt: skip


class UserError(Exception):
    """Says what happened and where; `hint` says what to do next."""

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message
        self.hint = hint


@dataclass(frozen=True)
class Notice:
    """Something the user should know that does not stop the work."""

    check: Check
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class Refusal(UserError):
    """A refusal with several causes, each at its place."""

    def __init__(self, message: str, notices: list[Notice], *, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.notices = notices


def listed(opening: str, notices: list[Notice], most: int = 30) -> str:
    lines = [f"  {each.path}:{each.line}: {each.message}" for each in notices[:most]]
    lines += [f"  and {len(notices) - most:,} more"] * (len(notices) > most)
    return "\n".join([opening, *lines, "Nothing was written."])


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).rstrip(".").lower()


def explain(error: OSError) -> str:
    return f"{error.filename}: {cause(error)}." if error.filename else f"{cause(error).capitalize()}."
