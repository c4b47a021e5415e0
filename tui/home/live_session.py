"""Following the session that is going on beside the app."""

from typing import NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.layers.sessions import window_fill
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Summary
from lamina.core.text.dates.parse import elapsed, parse_moment
from lamina.core.text.words import counted
from lamina.tui.widgets import paint

_IDLE_SECONDS = 45 * 60
_NEARLY_FULL = 0.8


class Live(NamedTuple):
    summary: Summary
    modified: float
    window: int

    @property
    def is_over(self) -> bool:
        return clock.now().timestamp() - self.modified > _IDLE_SECONDS

    def drawn(self, roomy: int) -> Text:
        """`roomy` is 1 in a crowded header, and otherwise 2."""
        now, fill, compactions = clock.now(), window_fill(self.summary, self.window), self.summary.compactions
        age = elapsed(parse_moment(self.summary.started) or now, now)
        compacted = counted(compactions, "compaction") if roomy == 2 else f"{compactions}× compacted"
        return paint.text(
            ("◉ ", "success"),
            (f"session {age} · ", "muted"),
            (f"{fill:.0%} full ⚠", "warning") if fill >= _NEARLY_FULL else (f"{fill:.0%} full", "muted"),
            (f" · {compacted}" if compactions else "", "muted"),
        )


def live_session(library: Library) -> Live | None:
    """The one whose transcript was written to last, if that was not long ago."""
    for listed, _ in library.each(since_ns=int((clock.now().timestamp() - _IDLE_SECONDS) * 1e9)):
        if not listed.is_copy:
            return Live(listed.summary, listed.modified_ns / 1e9, library.workspace.config.budgets.window_tokens)
    return None
