"""Following the session that is going on beside the app."""

from typing import NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.layers.sessions import window_fill
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Summary
from lamina.core.sessions.window_sizes import window_size
from lamina.core.text.dates.parse import elapsed, parse_moment
from lamina.core.text.tokens import compact
from lamina.core.work.closed import IDLE_SECONDS, has_closed
from lamina.core.work.waiting import end_of_session
from lamina.tui.widgets import paint

_NEARLY_FULL = 0.8


class Live(NamedTuple):
    """A session with Claude that is going on now."""

    summary: Summary
    modified: float
    fill: float | None

    @property
    def is_over(self) -> bool:
        """True if the session has been idle for too long to count as live."""
        return clock.now().timestamp() - self.modified > IDLE_SECONDS

    def drawn(self, roomy: int) -> Text:
        """Return the session's age and fill, for the header. `roomy` is 1 in a crowded header, and otherwise 2."""
        now, fill, compactions = clock.now(), self.fill, self.summary.compactions
        age = elapsed(parse_moment(self.summary.started) or now, now)
        compacted = (
            tr_count("{count:,} compaction", "{count:,} compactions", compactions)
            if roomy == 2
            else tr("{compactions}× compacted", compactions=compactions)
        )
        size = (
            tr("{context_tokens} tokens", context_tokens=compact(self.summary.context_tokens))
            if fill is None
            else tr("{fill:.0%} full", fill=fill)
        )
        full = (f"{size} ⚠", "warning") if fill and fill >= _NEARLY_FULL else (size, "muted")
        suffix = f" · {compacted}" if compactions else ""
        return paint.text(("◉ ", "success"), (tr("session {age} · ", age=age), "muted"), full, (suffix, "muted"))


def live_session(library: Library) -> Live | None:
    """Return the session whose transcript was written to last, if that was not long ago and it is still open."""
    for listed, _ in library.each(since_ns=int((clock.now().timestamp() - IDLE_SECONDS) * 1e9)):
        workspace, summary = library.workspace, listed.summary
        last_word = end_of_session(summary).timestamp()
        if not listed.is_copy and not has_closed(str(workspace.data), summary.id, last_word):
            reported = window_size(str(workspace.data), summary.id)
            fill = window_fill(summary, workspace.config.budgets.window_tokens, reported)
            return Live(summary, listed.modified_ns / 1e9, fill)
    return None
