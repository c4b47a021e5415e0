"""Choosing which work to wrap up, and keeping what was typed for each."""

from collections.abc import Sequence

from lamina.core import clock
from lamina.core.messages import tr
from lamina.core.text.dates.parse import elapsed
from lamina.core.text.words import shorten
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import Prefill
from lamina.tui.dialogs.picker import Option, Picker


def work_picker(waiting: Sequence[Prefill]) -> Picker[str]:
    """Return a picker that ends with the key of one piece of work."""
    return Picker(
        tr("Wrap up which work?"), list(map(_option, waiting)), intro=tr("Each gets its own entry. The rest waits.")
    )


def chosen_work(
    waiting: Sequence[Prefill], key: str | None, sessions: Sequence[str], *, newest_draft: bool
) -> Prefill | None:
    """Return the work to open, or None if the user has to choose. Its key changes when its session sends a draft."""
    is_any = newest_draft and key is None
    if drafted := [each for each in waiting if each.work.drafts and (is_any or set(sessions) & set(each.work.ids))]:
        return max(drafted, key=lambda each: each.work.drafts[-1].proposal.time)
    return next((each for each in waiting if each.work.key == key or len(waiting) == 1), None)


def saved_for(saved: Record, key: str, waiting: Sequence[Prefill]) -> tuple[Record, Record]:
    """Return what was typed for this work, and what was typed for each other one, by its key.

    Typing whose work no longer waits under that key goes to this one, if it has none, so that it is not lost.
    """
    last = {name: value for name, value in saved.items() if name != "others"}
    every = saved.get("others", {}) | ({last.get("work", key): last} if "fields" in last else {})
    stranded = (name for name in every if all(each.work.key != name for each in waiting))
    own = every.pop(key if key in every else next(stranded, key), {})
    return own, every


def _option(known: Prefill) -> Option[str]:
    when = (
        ", " + tr("{time} ago", time=elapsed(known.work.updated, clock.now()))
        if known.work.sessions or known.work.drafts
        else ""
    )
    about = known.ending.goal or next((line.text for line in known.lines), "")
    return Option(
        known.work.branch or tr("This folder"), known.work.key, f"{known.source}{when}", below=shorten(about, 76)
    )
