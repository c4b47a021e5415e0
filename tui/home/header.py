"""The home screen's top line: what waits, what Claude starts with, and how long ago the last wrap-up was."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.workspace.layer import Layer
from lamina.tui.keys import HOME
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line

if TYPE_CHECKING:
    from lamina.tui.home.live_session import Live

_NAME_KEPT = 21


class Waiting(NamedTuple):
    """How many proposals and drafts Claude has sent to the inbox."""

    proposals: int = 0
    drafts: int = 0
    newest_draft: float = 0
    """When it was sent."""


class Figures(NamedTuple):
    start_tokens: int
    """All that Claude has at the start of a session, as the context screen counts it."""
    notices: list[Notice]
    last_wrap_up: datetime | None


def count_inbox(memory: Memory) -> Waiting:
    """Count the proposals and drafts in the inbox."""
    from lamina.core.layers.inbox import inbox

    proposals, drafts, _ = inbox(memory)
    return Waiting(len(proposals), len(drafts), drafts[-1].time.timestamp() if drafts else 0)


def header_figures(memory: Memory) -> Figures:
    """Work out the context's size, the warnings and the time of the last wrap-up."""
    from lamina.core.context.api import build_context, charges_at_start, reader_in_use
    from lamina.core.sessions.library import Library
    from lamina.core.wrapup.last_session import last_wrap_up

    if reader_in_use(memory.workspace, Library(memory.workspace)) == "code":
        tokens = sum(each.tokens for each in charges_at_start(memory))
    else:
        tokens = build_context(memory).tokens
    # The archive is left out: it is large, and nothing in it needs fixing.
    documents = (memory.read(file) for file in memory.discovery.files if file.layer is not Layer.ARCHIVE)
    return Figures(tokens, memory.notices(documents), last_wrap_up(memory))


class HomeHeader(Line):
    def __init__(self) -> None:
        super().__init__(self._draw_header)
        self.waiting = Waiting()
        self.figures: Figures | None = None
        self.live: Live | None = None

    def show_waiting(self, waiting: Waiting) -> None:
        self.waiting = waiting
        self.refresh()

    def show_figures(self, figures: Figures) -> None:
        self.figures = figures
        self.refresh()

    def show_live(self, live: "Live | None") -> None:
        self.live = live
        self.refresh()

    @property
    def session(self) -> "Live | None":
        """Return the live session, unless it has gone idle."""
        return self.live if self.live and not self.live.is_over else None

    def _draw_header(self, width: int) -> Text:
        workspace = services_of(self).workspace
        name = paint.text(("lamina", "heading"), "  ", (one_line(workspace.root.name), "bold"))
        kept = min(name.cell_len, _NAME_KEPT)
        if workspace.checkout != workspace.root:
            name = paint.text(("lamina", "heading"), "  ", (one_line(workspace.checkout.name), "bold"))
            name = paint.text(name, (tr(" · writes to "), "muted"), (one_line(workspace.root.name), "bold"))
            kept = min(name.cell_len, width * 3 // 4)
        room = width - kept - 2
        versions = [list(self._status_parts(roomy)) for roomy in (2, 1)]
        # Where that is still too much, the parts that matter least go, and those that stay keep their words.
        versions += [versions[-1][:count] for count in range(len(versions[-1]) - 1, 0, -1)]
        drawn = (Text("   ").join(parts) for parts in versions)
        right = next((text for text in drawn if text.cell_len <= room), Text())
        left = paint.clipped(name, width - right.cell_len - 2)
        return paint.text(left, " " * (width - left.cell_len - right.cell_len), right)

    def _status_parts(self, roomy: int) -> Iterator[Text]:
        """Yield the pieces of the header's right side, the most pressing first."""
        figures, session, (proposals, drafts, _) = self.figures, self.session, self.waiting
        if proposals:
            yield _label_with_key("review", tr_count("{count:,} proposal", "{count:,} proposals", proposals), "accent")
        if drafts:
            yield _label_with_key("wrap_up", tr("Claude's draft") if roomy == 2 else tr("draft"), "accent")
        if figures and figures.notices:
            yield _label_with_key(
                "warnings", tr_count("{count:,} warning", "{count:,} warnings", len(figures.notices)), "warning"
            )
        if session:
            yield session.drawn(roomy)
        if figures and figures.start_tokens:
            size = compact(figures.start_tokens)
            yield paint.muted(
                tr("Claude starts with {size} tokens", size=size) if roomy == 2 else tr("starts with {size}", size=size)
            )
        if figures:
            yield paint.text(("● ", "accent"), (_time_since_wrap_up(figures.last_wrap_up, roomy), "muted"))


def _label_with_key(action: str, label: str, style: str) -> Text:
    return paint.text((f"{HOME.key(action)} ", "key"), (label, style))


def _time_since_wrap_up(last: datetime | None, roomy: int) -> str:
    if last is None:
        return tr("no wrap-up yet")
    if clock.now() - last < timedelta(minutes=1):
        return tr("just wrapped up")
    time = elapsed(last, clock.now())
    return tr("{time} since last wrap-up", time=time) if roomy == 2 else tr("{time} since wrap-up", time=time)
