"""The developer's example: a small invoicing program, with unfinished work on two branches."""

from datetime import timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.layers.starter_files import read_bundle
from lamina.core.setup.demo_writing import commit_all, days_ago, require_empty, run_git, write_dated

NAME = "invoicer"
_HISTORY = (
    ("main", "Add up an invoice, with VAT", 9),
    ("main", "Write down the project's rules", 8),
    ("main", "Number invoices by year", 6),
    ("main", "Rename the check target to test", 4),
    ("main", "Note why totals are a cent out", 3),
    ("csv-export", "Write the month's invoices as CSV", 1),
    ("vat-rounding", "Round VAT once for each invoice", 0),
)
"""Each commit's branch, subject and age in days. A file's label in the bundle has the number of its commit."""
_BEFORE_THE_SESSION_ENDS = timedelta(minutes=15)


def write_developer_demo(folder: Path) -> Path:
    """Write the developer's project into a new or empty folder, with its last branch checked out."""
    require_empty(folder)
    for number, (branch, subject, days) in enumerate(_HISTORY, 1):
        moment = (days_ago(days) if days else clock.now()) - _BEFORE_THE_SESSION_ENDS
        if branch != "main":
            run_git(folder, "checkout", "--quiet", "-b", branch, "main")
        for name, text in _files_of(str(number)).items():
            write_dated(folder, name, text, moment)
        commit_all(folder, subject, moment, author="Developer")
    for name, text in _files_of("uncommitted").items():
        write_dated(folder, name, text, clock.now() - timedelta(minutes=8))
    return folder


def _files_of(step: str) -> dict[str, str]:
    files, ending = read_bundle("setup/demo_files/developer.txt"), f" | {step}"
    return {label.removesuffix(ending): text for label, text in files.items() if label.endswith(ending)}
