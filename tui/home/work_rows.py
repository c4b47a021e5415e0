"""The words of the Work pane: a row for each branch, and where the selected one stopped."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from lamina.core import clock
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.sessions.agents import CLAUDE
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.display import one_line
from lamina.core.text.regex import regex
from lamina.core.text.words import shorten
from lamina.core.work.last_words import last_words
from lamina.core.work.rows import BranchRow
from lamina.tui.widgets import paint
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import Row

_STATES = {
    "live": ("◉", "success", to_translate("live")),
    "draft": ("●", "accent", to_translate("draft waits")),
    "unwrapped": ("●", "warning", to_translate("not wrapped up")),
    "wrapped": ("○", "muted", to_translate("wrapped up")),
}
_WIDEST_NAME, _FILES_NAMED = 26, 8
_PULL_REQUEST = regex(r".*/(?:pull|merge_requests|pull-requests)/(\d+).*")


def name_of(branch: BranchRow) -> str:
    return one_line(branch.branch) or tr("This folder")


def listed(branches: Sequence[BranchRow], *, briefly: bool) -> list[Row[BranchRow]]:
    """Return a row for each branch. Unless `briefly`, a second line has its state and what it left open."""
    names = [fit_path(name_of(each), _WIDEST_NAME) for each in branches]
    width, now, rows = max(map(cell_len, names), default=0), clock.now(), []
    for branch, name in zip(branches, names, strict=True):
        mark, style, _ = _STATES[branch.state]
        gap = " " * (width - cell_len(name) + 2)
        left = paint.text((f"{mark} ", style), (name, "bold"), gap, one_line(branch.ending.goal))
        below = None if briefly else paint.text("  ", paint.muted(" · ").join(_remarks(branch)))
        rows.append(Row(left, branch, paint.muted(tr("{time} ago", time=elapsed(branch.updated, now))), below))
    return rows


def _remarks(branch: BranchRow) -> Iterator[Text]:
    yield paint.muted(tr(_STATES[branch.state][2]))
    if branch.latest.summary.agent is not CLAUDE:
        yield paint.muted(branch.ending.agent)
    if branch.ending.failing:
        yield paint.text((f"✗ {shorten(one_line(branch.ending.failing), 32)}", "error"))
    if branch.uncommitted:
        yield paint.muted(tr("{number:,} uncommitted", number=len(branch.uncommitted)))
    yield from (paint.muted(_PULL_REQUEST.sub(r"PR \1", one_line(link))) for link in branch.ending.links[-1:])


def summary(branches: Sequence[BranchRow]) -> Text:
    """Return the figures for the pane's title."""
    waiting = sum(each.state != "wrapped" for each in branches)
    count = paint.muted(tr_count("{count:,} branch", "{count:,} branches", len(branches)))
    return paint.text(count, (tr(" · {waiting:,} to wrap up", waiting=waiting) if waiting else "", "warning"))


def where_it_stopped(branch: BranchRow) -> list[Row[None]]:
    """Return the last words of a branch's latest session, and then the facts."""
    ending, more = branch.ending, len(branch.uncommitted) - _FILES_NAMED
    said = {tr("You:"): shorten(" ".join(ending.last_prompt.split()), 160), f"{ending.agent}:": last_words(ending, 400)}
    facts = {
        tr("Left out:"): tr_count(
            "its last {count:,} exchange, as secret", "its last {count:,} exchanges, as secret", ending.held_back
        )
        if ending.held_back
        else "",
        tr("Failing:"): ending.failing + f" ({ending.error})" * bool(ending.error),
        tr("To do:"): "; ".join(ending.to_dos),
        tr("Uncommitted:"): ", ".join(branch.uncommitted[:_FILES_NAMED])
        + tr(", and {more:,} more", more=more) * (more > 0),
        tr("Links:"): " ".join(ending.links),
        tr("To wrap up:"): tr_count("{count:,} session", "{count:,} sessions", len(branch.sessions))
        if len(branch.sessions) > 1
        else "",
        tr("Worktree:"): fit_path(str(branch.worktree), 200) if branch.worktree else tr("none has it checked out"),
    }
    return [
        *(Row(paint.text((f"{who} ", "muted"), inline(one_line(words)))) for who, words in said.items() if words),
        *(Row(paint.text((f"{label} ", "muted"), one_line(text))) for label, text in facts.items() if text),
    ]
