"""Where a project stands, for the board: its next steps, and what waits there. It is for a person's screen."""

from datetime import date
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from lamina.core.context.build import without_credentials
from lamina.core.context.status import Need, ordered_chunks
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import Status, status_in_use
from lamina.core.privacy.policy import Exit, release
from lamina.core.review.find import INSTINCTS_SECONDS, find_candidates
from lamina.core.sessions.library import Library
from lamina.core.text.placeholders import is_a_placeholder
from lamina.core.text.regex import regex
from lamina.core.text.words import plain, shorten
from lamina.core.work.rows import BranchRow, branch_rows
from lamina.core.workspace import git
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.workspace import Workspace

_STEPS, _LONGEST_STEP = 5, 240
_MARKER = regex(r"^[\s>#]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?")


class Standing(NamedTuple):
    status: str
    """The status's file. Empty if there is none."""
    status_day: date | None
    next_steps: list[str]
    is_withheld: bool
    """The status is SECRET, so none of its text is here."""
    unwrapped: list[BranchRow]
    reviews: int
    last_work: date | None
    """The day of the status, the latest session or the last commit, whichever is latest."""


def standing_of(root: Path, homes: Homes) -> Standing:
    """Read a project's standing. Nothing is written in it. Raises UserError if it cannot be opened."""
    memory = Memory(Workspace.at(root, homes))
    status, branches = status_in_use(memory), branch_rows(memory, Library(memory.workspace), Exit.SCREEN)
    steps = _next_steps(memory, status) if status else []
    moments = [*(each.updated for each in branches), git.last_commit_time(memory.root, ".")]
    days = [*(each.astimezone().date() for each in moments if each), *([status.day] if status else [])]
    return Standing(
        status.document.name if status else "",
        status.day if status else None,
        steps or [],
        steps is None,
        [each for each in branches if each.state != "wrapped"],
        len(find_candidates(memory, max_age=INSTINCTS_SECONDS)),
        max(days, default=None),
    )


def _next_steps(memory: Memory, status: Status) -> list[str] | None:
    """Return the first of the steps that the next session is told of, each on a line. None if they may not be shown."""
    document = status.document
    if release("", Exit.SCREEN, document.sensitivity) is None:
        return None
    chunks = [each for each in ordered_chunks(document, status.start, status.stop) if each.need == Need.NEXT]
    masked = without_credentials(memory, document)
    steps = (_on_one_line(masked(each.text)) for each in chunks if not each.text.startswith(("```", "~~~")))
    # A placeholder says that there is no step, and what follows it is about something else.
    with_words = takewhile(lambda step: not is_a_placeholder(step), filter(None, steps))
    return [shorten(step, _LONGEST_STEP) for step in islice(with_words, _STEPS)]


def _on_one_line(text: str) -> str:
    """Return an item without its marker. A table gives its first row."""
    if text.startswith("|"):
        rows = text.splitlines()
        return plain(" · ".join(filter(None, map(str.strip, rows[2 if len(rows) > 2 else 0].split("|")))))
    return plain(_MARKER.sub("", text, 1))
