"""The example workspace: a learner seven weeks into a Python course. Its dates follow today's."""

import os
import re
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.layers.starter_files import read_bundle
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.workspace.programs import installed

NAME = "python-course"
_BUNDLES = ("memory.txt", "skill.txt", "journal.txt", "exercises.txt", "notes.txt")
_PLACEHOLDER = regex(r"<<(date|time) -(\d+)>>")
_EVENING = 19


def write_demo(folder: Path) -> Path:
    """Write the demo project into a new or empty folder. It is a scratch copy, so no change set is involved."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            tr("{folder} is not an empty folder.", folder=folder), hint=tr("The demo needs one of its own.")
        )
    for bundle in _BUNDLES:
        for label, text in read_bundle(f"setup/demo_files/{bundle}").items():
            name, _, days = label.partition(" | ")
            _write_with_time(folder / _fill_in_dates(name), _fill_in_dates(text), days_ago(int(days)))
    _commit(folder, "Course so far", days_ago(1) - timedelta(hours=1))
    for position, (label, text) in enumerate(read_bundle("setup/demo_files/today.txt").items()):
        name, _, subject = label.partition(" | ")
        moment = clock.now() - timedelta(minutes=40 - 15 * position)
        _write_with_time(folder / name, text, moment)
        _commit(folder, subject, moment)
    return folder


def days_ago(days: int) -> datetime:
    """Return the evening of the day that was this many days ago."""
    return clock.now().replace(hour=_EVENING, minute=0, second=0, microsecond=0) - timedelta(days=days)


def _fill_in_dates(text: str) -> str:
    def value(match: re.Match[str]) -> str:
        moment = days_ago(int(match[2]))
        return (moment.date() if match[1] == "date" else moment).isoformat()

    return _PLACEHOLDER.sub(value, text)


def _write_with_time(path: Path, text: str, moment: datetime) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    os.utime(path, (moment.timestamp(), moment.timestamp()))


def _commit(folder: Path, subject: str, moment: datetime) -> None:
    """Commit the demo's files at this time, for the wrap-up to draft from. Without git, do nothing."""
    if not (git := installed("git")):
        return
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "Learner", f"GIT_{role}_EMAIL": "learner@example.com"}
        environment[f"GIT_{role}_DATE"] = moment.isoformat(timespec="seconds")
    on_main = ["symbolic-ref", "HEAD", "refs/heads/main"]  # the branch that the demo's sessions name
    for arguments in (["init", "--quiet"], on_main, ["add", "--all"], ["commit", "--quiet", "--message", subject]):
        subprocess.run([git, *arguments], cwd=folder, env=environment, capture_output=True, check=False)
