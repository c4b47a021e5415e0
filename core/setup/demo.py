"""The course's example: a learner seven weeks into a Python course."""

from datetime import timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.layers.starter_files import read_bundle
from lamina.core.setup.demo_writing import commit_all, days_ago, require_empty, write_dated

NAME = "python-course"
_BUNDLES = ("memory.txt", "skill.txt", "journal.txt", "exercises.txt", "notes.txt")


def write_demo(folder: Path) -> Path:
    """Write the course into a new or empty folder."""
    require_empty(folder)
    for bundle in _BUNDLES:
        for label, text in read_bundle(f"setup/demo_files/{bundle}").items():
            name, _, days = label.partition(" | ")
            write_dated(folder, name, text, days_ago(int(days)))
    commit_all(folder, "Course so far", days_ago(1) - timedelta(hours=1), author="Learner")
    for position, (label, text) in enumerate(read_bundle("setup/demo_files/today.txt").items()):
        name, _, subject = label.partition(" | ")
        moment = clock.now() - timedelta(minutes=40 - 15 * position)
        write_dated(folder, name, text, moment)
        commit_all(folder, subject, moment, author="Learner")
    return folder
