"""Asking what to do with new text that repeats or contradicts what the memory has."""

from collections.abc import Callable, Sequence

from lamina.core.checks.clashes import Clash
from lamina.core.checks.resolve import Resolution, clashes_to_supersede
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.text.display import one_line
from lamina.core.text.words import plain, shorten
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import BACK, Command
from lamina.tui.keys.dialogs import SETTLE
from lamina.tui.services import Services
from lamina.tui.widgets import paint

_TITLES = {
    "duplicate": to_translate("It is already there"),
    "similar": to_translate("Something similar is there"),
    "contradiction": to_translate("A contradiction"),
}
_LONGEST = 150


class ResolveClashScreen(Picker[Resolution]):
    GROUPS = (SETTLE, *Picker.GROUPS)

    def __init__(self, clashes: Sequence[Clash]) -> None:
        first, *others = clashes_to_supersede(clashes)
        intro = paint.text(
            (
                first.stored.place
                + (tr_count(", and {count:,} other", ", and {count:,} others", len(others)) if others else "")
                + "\n",
                "muted",
            ),
            shorten(one_line(plain(first.stored.text)), _LONGEST),
            ("\n" + tr("New") + "\n", "muted"),
            shorten(one_line(plain(first.sentence)), _LONGEST),
        )
        merge = Option(tr("Merge"), Resolution.MERGE, tr("the stored one stands for both"), SETTLE.key("merge"))
        options = [
            *([merge] if first.check == "duplicate" else []),
            Option(
                tr("Replace"), Resolution.SUPERSEDE, tr("the stored one goes to the archive"), SETTLE.key("supersede")
            ),
            Option(tr("Keep both"), Resolution.KEEP_BOTH, tr("store it as well"), SETTLE.key("keep-both")),
        ]
        reason = "" if first.check == "duplicate" else f": {tr(first.relation.reason)}"
        # Two lines that are only alike may both be true, so Enter alone retires neither.
        start = len(options) - 1 if first.check == "similar" else 0
        super().__init__(tr(_TITLES[first.check]) + reason, options, intro=intro, start=start)
        self._offered = {option.value for option in options}

    def bar_commands(self) -> list[Command]:
        return [each._replace(title=tr("Cancel")) if each is BACK else each for each in super().bar_commands()]

    def action_settle(self, name: str) -> None:
        """Close with the named resolution, if it is on offer."""
        if Resolution(name) in self._offered:
            self.leave(Resolution(name))


def ask_to_resolve(services: Services, clashes: Sequence[Clash], go_on: Callable[[Resolution | None], object]) -> None:
    """Ask how to resolve the clashes, then call `go_on`: at once if there are none, and never after Esc."""

    def go_on_unless_cancelled(resolution: Resolution | None) -> None:
        if resolution:
            go_on(resolution)

    if clashes:
        services.push_screen(ResolveClashScreen(clashes), go_on_unless_cancelled)
    else:
        go_on(None)
