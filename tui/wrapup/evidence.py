"""Says what the selected line of the journal form rests on."""

from rich.text import Text

from lamina.core.drafting.answer import Outcome
from lamina.core.drafting.line import DraftLine
from lamina.core.layers.journal.entries import short_id
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.text.words import plain, shorten
from lamina.core.wrapup.api import OpenItem, Prefill
from lamina.tui.keys.wrapup import JOURNAL_STEP, OPEN_ITEMS
from lamina.tui.widgets import paint


def evidence_of_line(line: DraftLine | None, known: Prefill, *, is_off: bool) -> Text:
    """Return the line's quotation or commit, and what the check found."""
    switch = (
        [paint.filled(tr("{key} keeps it. "), "muted", key=(JOURNAL_STEP.key("switch_line"), "key"))] if is_off else []
    )
    if line is None:
        return paint.text(*switch, (tr("Move to a drafted line to see what it rests on."), "muted"))
    quote = f"“{one_line(line.quote)}” " if line.quote else ""
    if line.supported is False:
        return paint.text((f"{line.doubt} ", "warning"), *switch, quote)
    if line.supported is None:
        why = tr("it came with no quotation") if known.work.sessions else tr("Lamina has no transcript for it")
        return paint.text(*switch, quote, (tr("Not checked: {why}.", why=why), "muted"))
    if commit := next((each for each in known.commits if each.sha == line.commit), None):
        when, files = f"{commit.time.astimezone():%Y-%m-%d %H:%M}", one_line(", ".join(commit.files[:12]))
        return paint.text(*switch, quote, (f"Commit {commit.sha}, {when}: {files}", "muted"))
    own = (each for each in known.work.exchanges if (each.session, each.number) == (line.session, line.block))
    asked = next((each.block.prompt for each in own), "")
    where = (
        tr("Exchange {block} of session {session}", block=line.block, session=short_id(line.session))
        if line.session
        else ""
    )
    where += tr(", which began “{asked}”", asked=shorten(one_line(asked[:400]), 160)) if where and asked else ""
    return paint.text(
        *switch, quote, (where or (tr("Found in the session or the status.") if quote else tr("From git.")), "muted")
    )


def evidence_of_item(item: OpenItem, *, closes: bool) -> Text:
    """Return why an open item seems closed, and what ticking it does."""
    effect = tr("{key} keeps it open. ") if closes else tr("{key} closes it. ")
    why = (
        tr("Seems {verdict}: {why}", verdict=tr(item.verdict), why=one_line(item.why))
        if item.verdict is not Outcome.OPEN
        else one_line(plain(item.text))
    )
    return paint.text(paint.filled(effect, "muted", key=(OPEN_ITEMS.key("tick"), "key")), why)
