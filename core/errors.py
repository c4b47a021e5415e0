"""The errors and notices that Lamina shows to the user."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

Check = Literal[
    "budget", "duplicate", "similar", "contradiction", "superseded", "stale", "ghost", "drift", "secret",
    "personal-data", "frontmatter", "link", "sensitivity", "registry", "conflict", "unreadable", "setup",
    "unsupported", "open-item",
]  # fmt: skip

T = TypeVar("T")


class UserError(Exception):
    """An error for the user to solve. The message says what happened and where, and `hint` what to do next."""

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
    """A UserError with several causes, each a notice with its file and line."""

    def __init__(self, message: str, notices: list[Notice], *, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.notices = notices


def listed(opening: str, notices: list[Notice], most: int = 30) -> str:
    """Format a refusal: the opening, a line for each notice, then that nothing was written."""
    lines = [f"  {each.path}:{each.line}: {each.message}" for each in notices[:most]]
    if len(notices) > most:
        lines.append(f"  and {len(notices) - most:,} more")
    return "\n".join([opening, *lines, "Nothing was written."])


def by_id(name: str, known: Iterable[tuple[str, T]], noun: str, command: str) -> T:
    """Return the item with this ID, or the only one whose ID starts so. Otherwise raise, pointing to `command`."""
    starting = [(each_id, each) for each_id, each in known if name and each_id.startswith(name)]
    matching = [each for each_id, each in starting if each_id == name] or [each for _, each in starting]
    if len(matching) != 1:
        problem = f"More than one {noun} starts with" if matching else f"No {noun} is called"
        raise UserError(f"{problem} {name!r}.", hint=f"`lamina {command}` lists them.")
    return matching[0]


def cause(error: OSError) -> str:
    """Return the reason of an OSError in lower case, such as "permission denied"."""
    return (error.strerror or str(error)).rstrip(".").lower()


def explain(error: OSError) -> str:
    """Describe an OSError in one sentence, with its file's name."""
    return f"{error.filename}: {cause(error)}." if error.filename else f"{cause(error).capitalize()}."
