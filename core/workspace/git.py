"""Reading git, in a way that lets no repository's config run a program."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.dates.parse import parse_moment
from lamina.core.workspace.git_settings import LIST_FILTERS, RUNS_NOTHING, checkout_top, overriding, without_filters
from lamina.core.workspace.programs import full_path

_TIMEOUT = 20
_DISARMED = {
    **RUNS_NOTHING,
    "log.mailmap": "false",
    "log.showRoot": "true",
    "protocol.allow": "never",
    "i18n.logOutputEncoding": "UTF-8",
}


class Author(NamedTuple):
    name: str
    email: str


class Commit(NamedTuple):
    sha: str
    time: datetime
    subject: str
    files: tuple[str, ...]
    author: Author
    authored: datetime
    """Unlike `time`, a rebase leaves this as it was."""
    body: str


class Modification(NamedTuple):
    name: str
    time: datetime


class IgnoreRule(NamedTuple):
    source: str
    """The file that has it, from the top of the checkout."""
    ignores: bool
    """False for an exception, which starts with `!`."""


def head(root: Path) -> str | None:
    return (_git(root, "rev-parse", "--verify", "--short=12", "HEAD") or "").strip() or None


def is_ancestor(root: Path, sha: str) -> bool:
    return sha.isalnum() and _git(root, "merge-base", "--is-ancestor", sha, "HEAD") is not None


def commits(root: Path, *, after: str | None = None, since: datetime | None = None, limit: int) -> list[Commit]:
    """The newest commits that touch this folder, oldest first."""
    options = ["--no-merges", "--no-renames", "--no-ext-diff", "--no-textconv", "--name-only", "--relative", "-z"]
    options += [f"--max-count={limit}", "--format=%x1e%h%x1f%cI%x1f%aI%x1f%an%x1f%ae%x1f%s%x1f%b%x1f"]
    options += [f"--since={since.isoformat(timespec='seconds')}"] if since else []
    only_here = [] if os.path.exists(root / ".git") else ["."]
    output = _git(root, "log", *options, f"{after}..HEAD" if after else "HEAD", "--", *only_here)
    found = []
    for record in (output or "").split("\x1e"):
        if len(fields := record.split("\x1f")) == 8:
            sha, committed, authored, name, email, subject, body, names = fields
            files = tuple(name.lstrip("\n") for name in names.split("\0") if name.strip())
            if time := parse_moment(committed):
                found.append(
                    Commit(sha, time, subject, files, Author(name, email), parse_moment(authored) or time, body)
                )
    return found[::-1]


def own_names(root: Path) -> set[str]:
    """The user's names and addresses: those in git's config, and those under which commits were made in this clone."""
    settings = (_git(root, "config", "-z", "--get-regexp", r"^(user|author)\.(name|email)$") or "").split("\0")
    made_here = _git(root, "log", "--walk-reflogs", "--grep-reflog=^commit", "--max-count=500", "--format=%gn%n%ge")
    return {*(setting.partition("\n")[2] for setting in settings), *(made_here or "").split("\n")} - {""}


def added_lines(
    root: Path, names: Sequence[str], *, since: datetime | None, limit: int
) -> Iterator[tuple[Author, list[str]]]:
    """For each of the newest commits to these files, the lines that it put in."""
    options = ["--no-merges", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--patch", "--unified=0"]
    options += [f"--max-count={limit}", "--format=%x00%an%n%ae"]
    options += [f"--since={since.isoformat(timespec='seconds')}"] if since else []
    for record in (_git(root, "log", *options, "--", *names) or "").split("\0"):
        if len(lines := record.split("\n")) > 2:
            yield Author(*lines[:2]), [line[1:] for line in lines[2:] if line.startswith("+")]


def last_commit_time(root: Path, name: str) -> datetime | None:
    return parse_moment((_git(root, "log", "-1", "--format=%cI", "--", name) or "").strip())


def uncommitted_files(root: Path) -> list[str]:
    no_filters = without_filters(_git(root, *LIST_FILTERS))
    options = ["--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=all"]
    output = _git(root, "status", *options, "--", ".", settings=no_filters)
    prefix = (_git(root, "rev-parse", "--show-prefix") or "").rstrip("\n")
    return [entry[3:].removeprefix(prefix) for entry in (output or "").split("\0") if entry]


def tracked_files(root: Path) -> list[str]:
    return [name for name in (_git(root, "ls-files", "-z") or "").split("\0") if name]


def ignored(root: Path, names: Sequence[str]) -> set[str]:
    """Those that git would ignore, whether they exist or not."""
    # For one name in a submodule, beyond a link or outside, git would answer for none. `./` keeps a `:` plain.
    asked = "".join(f"./{name}\0./{name}/\0" for name in names if _is_plainly_inside(root, name))
    output = asked and _git(root, "check-ignore", "--no-index", "--stdin", "-z", given=asked, literal=False)
    return {name.removeprefix("./").rstrip("/") for name in (output or "").split("\0") if name}


def _is_plainly_inside(root: Path, name: str) -> bool:
    if "\0" in name or os.path.isabs(name):
        return False
    real = os.path.realpath(root / name)
    return real == os.path.normpath(root / name) and Path(real).is_relative_to(root)


def departed_files(root: Path, limit: int) -> dict[str, str]:
    """Each file that the last commits deleted or renamed, with its new name if it has one."""
    options = ["--diff-filter=DR", "--find-renames", "--name-status", "--relative", "-z", "--format=", "--no-ext-diff"]
    fields = iter((_git(root, "log", *options, f"--max-count={limit}") or "").split("\0"))
    found: dict[str, str] = {}
    for status in fields:
        if name := next(fields, ""):
            found.setdefault(name, next(fields, "") if status.strip().startswith("R") else "")
    return found


def modifications(root: Path, folders: Sequence[str], limit: int) -> list[Modification]:
    """Changes to files that were already there, newest first."""
    options = ["--diff-filter=M", "--no-renames", "--numstat", "--relative", "-z", "--no-ext-diff", "--no-textconv"]
    output = _git(root, "log", *options, "--format=%x1e%aI%x1f", f"--max-count={limit}", "--", *folders)
    found = []
    for moment, _, rest in (record.partition("\x1f") for record in (output or "").split("\x1e")):
        for fields in (entry.strip("\n").split("\t", 2) for entry in rest.split("\0")):
            if len(fields) == 3 and fields[1].isdigit() and (time := parse_moment(moment)):
                found.append(Modification(fields[2], time))
    return found


def deciding_rules(root: Path, names: Sequence[str], *, alone: bool = False) -> dict[str, IgnoreRule] | None:
    """Return the rule that decides each name which one matches, or None if git fails. No name may pass a link.

    With `alone`, the folder is taken for a new repository, so only the .gitignore files in it and the user's own count.
    """
    arguments = ("check-ignore", "--no-index", "--verbose", "--non-matching", "--stdin", "-z")
    given = b"".join(b"./%s\0" % os.fsencode(name) for name in names)
    if alone:
        output = _run_without_a_repository(root, arguments, given)
    else:
        top = checkout_top(root)
        output = _run(root, top, arguments, given=given, literal=False, fine=(0, 1)) if top else None
    if not output or len(fields := os.fsdecode(output).split("\0")[:-1]) != 4 * len(names):
        return None
    answers = zip(names, fields[::4], fields[2::4], strict=True)
    return {name: IgnoreRule(source, not pattern.startswith("!")) for name, source, pattern in answers if pattern}


def _run_without_a_repository(root: Path, arguments: Sequence[str], given: bytes) -> bytes | None:
    import tempfile

    with suppress(OSError), tempfile.TemporaryDirectory() as empty:
        for name in ("objects", "refs"):
            Path(empty, name).mkdir()
        Path(empty, "HEAD").write_bytes(b"ref: refs/heads/main\n")
        return _run(root, root, (f"--git-dir={empty}", *arguments), given=given, literal=False, fine=(0, 1))
    return None


def ignore_settings(root: Path) -> list[str]:
    """List the files, other than each .gitignore, that decide what git ignores. Some may not exist."""
    own = [each for name in ("info/exclude", "config", "index") for each in ("--git-path", name)]
    in_the_repository = (_git(root, "rev-parse", *own) or "").splitlines()
    origins = (_git(root, "config", "-z", "--list", "--name-only", "--show-origin") or "").split("\0")[::2]
    named = [*(origin[5:] for origin in origins if origin.startswith("file:"))]
    named += (_git(root, "config", "--path", "core.excludesFile") or "").splitlines()
    users = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    named += [os.path.expanduser("~/.gitconfig"), f"{users}/git/config", f"{users}/git/ignore"]
    top = checkout_top(root) or root
    return sorted({*(str(root / name) for name in in_the_repository), *(str(top / name) for name in named)})


def ignores(root: Path, name: str) -> bool:
    """False for a tracked file, whatever .gitignore says."""
    return _git(root, "check-ignore", "--quiet", "--", name, literal=False) is not None


def would_ignore(root: Path, name: str) -> bool:
    """Whether a pattern matches it, even if it is tracked."""
    return _git(root, "check-ignore", "--quiet", "--no-index", "--", name, literal=False) is not None


def _git(
    root: Path, *arguments: str, settings: dict[str, str] | None = None, given: str = "", literal: bool = True
) -> str | None:
    """The output, or None if git is missing or fails."""
    if (top := checkout_top(root)) is None:
        return None
    output = _run(root, top, arguments, settings=settings, given=given.encode("utf-8", "replace"), literal=literal)
    return None if output is None else output.decode("utf-8", "replace")


def _run(
    root: Path,
    top: Path,
    arguments: Sequence[str],
    *,
    settings: dict[str, str] | None = None,
    given: bytes,
    literal: bool,
    fine: tuple[int, ...] = (0,),
) -> bytes | None:
    import subprocess  # a session's start hook seldom runs git, and has no time to load this

    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    overrides, values = overriding({**_DISARMED, **(settings or {})})
    environment |= values | {
        "GIT_OPTIONAL_LOCKS": "0",  # or `status` would rewrite the index
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LITERAL_PATHSPECS": str(int(literal)),
    }
    try:
        command = [full_path("git"), "--no-pager", *overrides, f"--work-tree={top}", *arguments]
        result = subprocess.run(
            command,
            cwd=root,
            env=environment,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return result.stdout if result.returncode in fine else None
