"""Writes and commits an example's files, with dates that follow today's. They are scratch, so need no change set."""

import os
import re
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.workspace.programs import installed

_PLACEHOLDER = regex(r"<<(date|time) -(\d+)>>")
_EVENING = 19


def require_empty(folder: Path) -> None:
    """Raise UserError unless the folder is new or empty."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            tr("{folder} is not an empty folder.", folder=folder), hint=tr("The demo needs one of its own.")
        )


def days_ago(days: int) -> datetime:
    """Return the evening of the day that was this many days ago."""
    return clock.now().replace(hour=_EVENING, minute=0, second=0, microsecond=0) - timedelta(days=days)


def write_dated(folder: Path, name: str, text: str, moment: datetime) -> None:
    """Write a file as if at this moment, with the dates in its name and text filled in."""
    path = folder / _fill_in_dates(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_fill_in_dates(text), encoding="utf-8", newline="\n")
    os.utime(path, (moment.timestamp(), moment.timestamp()))


def commit_all(folder: Path, subject: str, moment: datetime, author: str) -> None:
    """Commit every file at this time. The first commit starts the repository, on `main`."""
    if not (folder / ".git").exists():
        run_git(folder, "init", "--quiet")
        run_git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    signature = {"NAME": author, "EMAIL": f"{author.lower()}@example.com", "DATE": moment.isoformat(timespec="seconds")}
    variables = {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in signature.items()}
    run_git(folder, "add", "--all")
    run_git(folder, "commit", "--quiet", "--message", subject, **variables)


def run_git(folder: Path, *arguments: str, **variables: str) -> None:
    """Run git with none of the user's settings, and never on a repository above the folder. Without git, do nothing."""
    if git := installed("git"):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": ".git", **variables}
        subprocess.run([git, *arguments], cwd=folder, env=environment, capture_output=True, check=False)


def _fill_in_dates(text: str) -> str:
    def value(match: re.Match[str]) -> str:
        moment = days_ago(int(match[2]))
        return (moment.date() if match[1] == "date" else moment).isoformat()

    return _PLACEHOLDER.sub(value, text)
