"""What is known of one piece of work when its wrap-up begins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lamina.core.drafting.line import DraftLine
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry
from lamina.core.messages import tr, tr_count
from lamina.core.work.ending import Ending
from lamina.core.work.waiting import Work
from lamina.core.workspace import git
from lamina.core.wrapup.journal import entry_as_draft
from lamina.core.wrapup.open_items import OpenItem, with_suggestions


class Prefill(NamedTuple):
    """The lines that a wrap-up starts from, and the material that they were made of."""

    work: Work
    scope: str
    """For the entry's stamp."""
    commits: Sequence[git.Commit]
    ending: Ending
    files: Sequence[str]
    """Edited, and not committed."""
    lines: Sequence[DraftLine]
    """Those that are not supported too."""
    items: Sequence[OpenItem]
    adopted: JournalEntry | None = None
    author: str = ""
    """The model that wrote the lines, in a few words, if one did."""
    rest: Draft | None = None
    """That model's title, and its text under other headings."""
    state_label: str = ""

    @property
    def draft(self) -> Draft:
        """The draft of someone who changes nothing."""
        draft = entry_as_draft(self.adopted) if self.adopted else Draft()
        draft.branches, draft.state_label = [self.work.branch], self.state_label
        if self.rest:
            draft.title, draft.other = self.rest.title, dict(self.rest.other)
        for line in self.lines:
            if line.supported is not False:
                draft.add(line.topic, line.text)
        return draft

    def items_after(self, draft: Draft) -> list[OpenItem]:
        """Return the status's open items with their verdicts, given the draft as it stands."""
        # A commit may tell of a step in other words than the to-do that Claude ticked off for it.
        ticked = [task.text for each in self.work.exchanges for task in each.block.tasks if task.done]
        draft = replace(draft, shipped=[*draft.shipped, *ticked])
        return with_suggestions(self.items, draft, [commit.subject for commit in self.commits])

    @property
    def source(self) -> str:
        """Where the draft came from, such as "2 sessions and 3 commits"."""
        sessions = len({exchange.session for exchange in self.work.exchanges})
        sources = [
            tr(self.author),
            tr("today's entry in {name}", name=self.adopted.document.name) if self.adopted else "",
            tr_count("{count:,} session", "{count:,} sessions", sessions) if sessions and not self.author else "",
            tr_count("{count:,} commit", "{count:,} commits", len(self.commits))
            if self.commits and not self.author
            else "",
            tr_count("{count:,} uncommitted file", "{count:,} uncommitted files", len(self.files))
            if self.files and self.work.branch and not self.author
            else "",
        ]
        *first, last = [source for source in sources if source] or [""]
        return tr("{first} and {last}", first=", ".join(first), last=last) if first else last

    @property
    def remark(self) -> str:
        """The line that says how many exchanges were left out as private, or ""."""
        return (
            tr_count(
                "Left out as private: {count:,} exchange.",
                "Left out as private: {count:,} exchanges.",
                self.work.held_back,
            )
            if self.work.held_back
            else ""
        )
