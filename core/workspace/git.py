"""Questions to git about a project's commits, files and ignore rules. A failure is an empty answer."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.dates.parse import parse_moment
from lamina.core.workspace.checkout import checkout_top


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


class Departure(NamedTuple):
    """A file's deletion or renaming. One that is not committed has no hash or day."""

    sha: str
    day: str
    new_name: str


class Touch(NamedTuple):
    """A commit that changed some file."""

    sha: str
    day: date
    is_first: bool
    later: int
    """How many later commits changed any of the files that were asked about."""


class IgnoreRule(NamedTuple):
    source: str
    """The file that has it, from the top of the checkout."""
    ignores: bool
    """False for an exception, which starts with `!`."""


def head(root: Path, branch: str = "") -> str | None:
    """Return the short hash of the checked-out commit, or of a branch's last. None if there is none."""
    name = f"refs/heads/{branch}" if branch else "HEAD"
    return (_git(root, "rev-parse", "--verify", "--short=12", name) or "").strip() or None


def current_branch(root: Path) -> str:
    """Return the checked-out branch: "HEAD" if there is none, and "" outside a repository. It seldom runs git."""
    if (top := checkout_top(root)) is None:
        return ""
    with suppress(OSError):
        own = top / ".git"
        folder = own if own.is_dir() else top / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        text = (folder / "HEAD").read_bytes().decode("utf-8", "replace").strip()
        if not text.endswith("/.invalid"):  # which says that the references are in a reftable
            return text.removeprefix("ref: refs/heads/") if text.startswith("ref: ") else "HEAD"
    return (_git(root, "symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD").strip()


def branches_of_commits(root: Path) -> dict[str, str]:
    """Return the branch on which each recent commit of this checkout was made, even one that is gone.

    A commit is there by its hash as `head` gives it, and by its `mark_of`, which outlasts a rebase.
    """
    branch, found = current_branch(root), dict[str, str]()
    log = _git(root, "log", "--walk-reflogs", "--max-count=2000", "--format=%H%x1f%at%x1f%gs%x1f%s") or ""
    for sha, authored, step, subject in (fields for line in log.split("\n") if len(fields := line.split("\x1f")) == 4):
        if step.startswith("checkout: moving from "):
            branch = step.split()[3]
        elif step.startswith(("commit", "merge", "pull:", "rebase (pick)", "rebase (continue)")):
            found[sha[:12]] = branch
            found |= {f"{authored} {subject}": branch} if step.startswith("commit") else {}
    return found


def mark_of(commit: Commit) -> str:
    return f"{int(commit.authored.timestamp())} {commit.subject}"


def is_ancestor(root: Path, sha: str, of: str = "HEAD") -> bool:
    """True if this commit is in the history of the checked-out one, or of another."""
    return sha.isalnum() and _git(root, "merge-base", "--is-ancestor", sha, of) is not None


def commits(
    root: Path, *, after: str | None = None, since: datetime | None = None, limit: int, tip: str = "HEAD"
) -> list[Commit]:
    """Return the newest commits that touch this folder, oldest first."""
    options = ["--no-merges", "--no-renames", "--no-ext-diff", "--no-textconv", "--name-only", "--relative", "-z"]
    options += [f"--max-count={limit}", "--format=%x1e%h%x1f%cI%x1f%aI%x1f%an%x1f%ae%x1f%s%x1f%b%x1f"]
    options += [f"--since={since.isoformat(timespec='seconds')}"] if since else []
    only_here = [] if os.path.exists(root / ".git") else ["."]
    output = _git(root, "log", *options, f"{after}..{tip}" if after else tip, "--", *only_here)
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
    """Return the user's names and addresses, from git's config and the commits made in this clone."""
    settings = (_git(root, "config", "-z", "--get-regexp", r"^(user|author)\.(name|email)$") or "").split("\0")
    made_here = _git(root, "log", "--walk-reflogs", "--grep-reflog=^commit", "--max-count=500", "--format=%gn%n%ge")
    return {*(setting.partition("\n")[2] for setting in settings), *(made_here or "").split("\n")} - {""}


def added_lines(
    root: Path, names: Sequence[str], *, since: datetime | None, limit: int
) -> Iterator[tuple[Author, list[str]]]:
    """Yield the author and the added lines of each of the newest commits to these files."""
    options = ["--no-merges", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--patch", "--unified=0"]
    options += [f"--max-count={limit}", "--format=%x00%an%n%ae"]
    options += [f"--since={since.isoformat(timespec='seconds')}"] if since else []
    for record in (_git(root, "log", *options, "--", *names) or "").split("\0"):
        if len(lines := record.split("\n")) > 2:
            yield Author(*lines[:2]), [line[1:] for line in lines[2:] if line.startswith("+")]


def last_commit_time(root: Path, name: str) -> datetime | None:
    return parse_moment((_git(root, "log", "-1", "--format=%cI", "--", name) or "").strip())


def last_change_to_lines(root: Path, name: str, start: int, stop: int) -> date | None:
    """Return the day on which the newest of these lines was written. An uncommitted one is of today."""
    output = _git(root, "blame", "--porcelain", "--no-textconv", f"-L{start + 1},{stop}", "--", name, filters=True)
    times = [int(line.split()[1]) for line in (output or "").split("\n") if line.startswith("author-time ")]
    with suppress(ValueError, OverflowError, OSError):
        return date.fromtimestamp(max(times))
    return None


def commits_after(root: Path, sha: str, most_subjects: int) -> tuple[int, list[str]]:
    """Count the commits to this folder after this one, and return the newest subjects. With no `sha`, only those."""
    only_here = [] if os.path.exists(root / ".git") else ["."]
    span = f"{sha}..HEAD" if sha else f"--max-count={most_subjects}"
    subjects = (_git(root, "log", "--no-merges", "-z", "--format=%s", span, "--", *only_here) or "").split("\0")[:-1]
    return len(subjects), subjects[:most_subjects]


def text_before(root: Path, name: str, sha: str, commits: int) -> str:
    """Return a file as it was so many of this folder's commits before this one. Empty if it was not there."""
    only_here = [] if os.path.exists(root / ".git") else ["."]
    earlier = (_git(root, "rev-list", "--no-merges", f"--skip={commits}", "-1", sha, "--", *only_here) or "").strip()
    return (earlier and _git(root, "cat-file", "blob", f"{earlier}:./{name}")) or ""


def commits_touching(root: Path, names: Sequence[str], limit: int = 400) -> dict[str, list[Touch]]:
    """Return the newest commits that changed each of these files, newest first."""
    asked = names if len(names) < 100 else sorted({name.partition("/")[0] for name in names})[:500]
    options = ["--no-merges", "--no-renames", "--name-only", "--relative", "-z", "--format=%x1e%h %aI %p%x1f"]
    output = _git(root, "log", *options, f"--max-count={limit + len(names)}", "--", *asked)
    found: dict[str, list[Touch]] = {}
    for later, record in enumerate((output or "").split("\x1e")[1:]):
        heading, _, files = record.partition("\x1f")
        sha, moment, *parents = heading.split()
        if time := parse_moment(moment):
            for name in filter(str.strip, files.split("\0")):
                found.setdefault(name.lstrip("\n"), []).append(Touch(sha, time.date(), not parents, later))
    return found


def uncommitted_files(root: Path, among: Sequence[str] = ()) -> list[str]:
    """Return the files that are new or differ from the last commit: all, or at least those `among` these."""
    options = ["--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=all"]
    output = _git(root, "status", *options, "--", *(among if 0 < len(among) < 100 else ["."]), filters=True)
    prefix = "" if os.path.exists(root / ".git") else (_git(root, "rev-parse", "--show-prefix") or "").rstrip("\n")
    return [entry[3:].removeprefix(prefix) for entry in (output or "").split("\0") if entry]


def tracked_files(root: Path) -> list[str]:
    return [name for name in (_git(root, "ls-files", "-z") or "").split("\0") if name]


def ignored(root: Path, names: Sequence[str]) -> set[str]:
    """Return the names that git would ignore, whether they exist or not."""
    # For one name in a submodule, beyond a link or outside, git would answer for none.
    inside = [name for name in names if _is_plainly_inside(root, name)]
    patterns = _last_patterns(root, [each for name in inside for each in (name, f"{name}/")])
    # A blank line of a .gitignore with Windows line ends matches any name that ends in a slash. Ask what is within.
    within = _last_patterns(root, [f"{name}_" for name, pattern in patterns.items() if not pattern])
    patterns |= {name.removesuffix("_"): pattern for name, pattern in within.items()}
    return {name.rstrip("/") for name, pattern in patterns.items() if pattern and not pattern.startswith("!")}


def _last_patterns(root: Path, names: Sequence[str]) -> dict[str, str]:
    """Return the last ignore pattern that matches each name, if one does."""
    asked = "".join(f"./{name}\0" for name in names)  # `./` keeps a `:` plain
    output = asked and _git(root, "check-ignore", "--no-index", "-v", "--stdin", "-z", given=asked, literal=False)
    fields = (output or "").split("\0")
    return {name.removeprefix("./"): pattern for pattern, name in zip(fields[2::4], fields[3::4], strict=False)}


def _is_plainly_inside(root: Path, name: str) -> bool:
    """True if the name is in this folder and passes no link."""
    if "\0" in name or os.path.isabs(name):
        return False
    real = os.path.realpath(root / name)
    return real == os.path.normpath(root / name) and Path(real).is_relative_to(root)


def departed_files(root: Path, limit: int) -> dict[str, Departure]:
    """Return the latest departure of each file that the last commits deleted or renamed."""
    options = ["--diff-filter=DR", "--find-renames", "--name-status", "--relative", "-z", "--no-ext-diff"]
    output = _git(root, "log", *options, "--format=%x1e%h %as%x1f", f"--max-count={limit}") or ""
    found: dict[str, Departure] = {}
    for heading, _, changes in (record.partition("\x1f") for record in output.split("\x1e")[1:]):
        (sha, _, day), fields = heading.partition(" "), iter(changes.lstrip("\0\n").split("\0"))
        for status in fields:
            if name := next(fields, ""):
                found.setdefault(name, Departure(sha, day, next(fields, "") if status.startswith("R") else ""))
    return found


def found_in_code(root: Path, words: Sequence[str]) -> set[str]:
    """Return those of the words that some tracked file other than Markdown has."""
    options = ["--fixed-strings", "--only-matching", "-I", "-h", "--no-line-number", "--no-column", "--no-color"]
    asked = "".join(f"{word}\n" for word in words)
    output = asked and _git(root, "grep", *options, "-f", "-", "--", ":!*.md", given=asked, literal=False)
    return set((output or "").splitlines())


def deciding_rules(root: Path, names: Sequence[str], *, alone: bool = False) -> dict[str, IgnoreRule] | None:
    """Return the rule that decides each name which one matches, or None if git fails. No name may pass a link.

    With `alone`, the folder is taken for a new repository, so only the .gitignore files in it and the user's own count.
    """
    from lamina.core.workspace.git_process import checkout_at, new_repository_at

    arguments = ("check-ignore", "--no-index", "--verbose", "--non-matching", "--stdin", "-z")
    given, output = b"".join(b"./%s\0" % os.fsencode(name) for name in names), None
    with suppress(OSError), new_repository_at(root) if alone else nullcontext(checkout_at(root, False)) as git:
        output = git.read(*arguments, given=given, literal=False, fine=(0, 1)) if git else None
    if not output or len(fields := os.fsdecode(output).split("\0")[:-1]) != 4 * len(names):
        return None
    answers = zip(names, fields[::4], fields[2::4], strict=True)
    return {name: IgnoreRule(source, not pattern.startswith("!")) for name, source, pattern in answers if pattern}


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
    """True if git ignores this file. A tracked file never is."""
    return _git(root, "check-ignore", "--quiet", "--", name, literal=False) is not None


def would_ignore(root: Path, name: str) -> bool:
    """True if an ignore pattern matches this file, even if it is tracked."""
    return _git(root, "check-ignore", "--quiet", "--no-index", "--", name, literal=False) is not None


def _git(root: Path, *arguments: str, given: str = "", literal: bool = True, filters: bool = False) -> str | None:
    """Return git's output, or None if git is missing or fails. `filters` is for a command that would run them."""
    if checkout_top(root) is None:
        return None
    from lamina.core.workspace.git_process import checkout_at  # a start hook seldom runs git, and has no time to spare

    git = checkout_at(root, has_filters=filters)
    output = git.read(*arguments, given=given.encode("utf-8", "replace"), literal=literal) if git else None
    return None if output is None else output.decode("utf-8", "replace")
