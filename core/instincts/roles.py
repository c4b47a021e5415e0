"""The part that a move plays in the work, told from the name of its command."""

from enum import Enum, auto
from functools import lru_cache

from lamina.core.text.regex import regex
from lamina.core.text.words import word_set


class Role(Enum):
    EDIT = auto()
    HAND_IN = auto()
    """Commits, pushes or opens a pull request."""
    COMMON = auto()
    """Only asks, or is used alike in every project, as git and curl are."""
    LINT = auto()
    """Formats, lints or checks types."""
    TEST = auto()
    BUILD = auto()
    OWN = auto()
    """Any other command: a generator, a migration, a script."""


_HANDS_IN = ("git commit", "git push", "gh pr create")
_COMMON = word_set("git gh glab curl wget open kill pkill killall chmod ln tar unzip ssh scp cd export source . unset")
_FILE_CHORES = word_set("mkdir touch cp mv rm")
_ONLY_ASKS = word_set("list ls show view info status logs ps why outdated")
_TASK_RUNNERS = word_set("make just task mise npm pnpm yarn bun")
_PARTS = regex(r"[a-z]+")
_NAMED = {
    Role.LINT: word_set(
        "lint fmt format typecheck clippy vet tsc ruff black flake pylint isort mypy pyright eslint prettier biome "
        "gofmt rubocop shellcheck"
    ),
    Role.TEST: word_set("test tests check pytest unittest jest vitest mocha rspec nextest playwright tox nox"),
    Role.BUILD: word_set("build compile xcodebuild"),
}


@lru_cache(maxsize=50_000)
def role_of(verb: str, name: str) -> Role:
    """Return the role of an edit, or of a command with this name."""
    if verb == "edit":
        return Role.EDIT
    if name in _HANDS_IN:
        return Role.HAND_IN
    if name.partition(" ")[0] in _COMMON | _FILE_CHORES or name.rpartition(" ")[2] in _ONLY_ASKS:
        return Role.COMMON
    parts = set(_PARTS.findall(name))
    return next((role for role, known in _NAMED.items() if parts & known), Role.OWN)


def are_one_tool(a: str, b: str) -> bool:
    """True if two commands are subcommands of one tool, and not tasks that the project has defined."""
    tool = a.rpartition(" ")[0]
    return bool(tool) and tool == b.rpartition(" ")[0] and tool.split()[0] not in _TASK_RUNNERS
