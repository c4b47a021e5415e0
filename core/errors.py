"""The errors and notices that Lamina shows to the user."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from lamina.core.messages import to_translate, tr

Check = Literal[
    "budget", "duplicate", "similar", "contradiction", "superseded", "stale", "ghost", "drift", "secret",
    "personal-data", "frontmatter", "link", "sensitivity", "registry", "conflict", "unreadable", "setup",
    "unsupported", "open-item",
]  # fmt: skip

T = TypeVar("T")
# The system words its errors in English, so the common ones are listed for the catalogue.
_CAUSES = (
    to_translate("permission denied"),
    to_translate("operation not permitted"),
    to_translate("no such file or directory"),
    to_translate("is a directory"),
    to_translate("not a directory"),
    to_translate("no space left on device"),
    to_translate("read-only file system"),
    to_translate("file name too long"),
)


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
        lines.append("  " + tr("and {number:,} more", number=len(notices) - most))
    return "\n".join([opening, *lines, tr("Nothing was written.")])


def by_id(name: str, known: Iterable[tuple[str, T]], noun: str, command: str) -> T:
    """Return the item with this ID, or the only one whose ID starts so. Otherwise raise, pointing to `command`."""
    starting = [(each_id, each) for each_id, each in known if name and each_id.startswith(name)]
    matching = [each for each_id, each in starting if each_id == name] or [each for _, each in starting]
    if len(matching) != 1:
        problem = tr("More than one {noun} starts with {name!r}.") if matching else tr("No {noun} is called {name!r}.")
        hint = tr("`lamina {command}` lists them.", command=command)
        raise UserError(problem.format(noun=noun, name=name), hint=hint)
    return matching[0]


def cause(error: OSError) -> str:
    """Return the reason of an OSError in lower case, such as "permission denied"."""
    return tr((error.strerror or str(error)).rstrip(".").lower())


def explain(error: OSError) -> str:
    """Describe an OSError in one sentence, with its file's name."""
    return f"{error.filename}: {cause(error)}." if error.filename else f"{cause(error).capitalize()}."
