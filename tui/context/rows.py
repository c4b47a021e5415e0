"""The list of what a reader is given: a row for each part, with its switch and its cost."""

from collections import Counter
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from lamina.core.context.api import ABOUT, ClientPart, Context, ContextSection
from lamina.core.messages import tr, tr_count
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.tui.context.sight import READERS, Sight
from lamina.tui.widgets import paint
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import Row, invitation

Part = ContextSection | ClientPart
_BAR_CELLS = 6
_NEARLY_WHOLE = 0.8


@dataclass(frozen=True)
class _FileRow(Row[Part]):
    """A row that ends in a path, which gives way at its start."""

    path: str = ""

    def lines(self, width: int, console: Console) -> list[Text]:
        before = self.left[: len(self.left) - len(self.path)]
        path = fit_path(self.path, width - before.cell_len - self.right.cell_len - 2)
        is_off = isinstance(self.value, ClientPart) and not self.value.switched_on
        return [paint.spread(paint.text(before, (path, "muted" * is_off)), self.right, width)]


def identity(part: Part) -> object:
    return part.key if isinstance(part, ContextSection) else part.document.path


def title_of(sight: Sight) -> str:
    """Name the reader, and what it is given in all."""
    context = sight.context
    if sight.is_the_start:
        return tr("Claude Code · about {tokens:,} tokens", tokens=context.tokens + sight.loaded_tokens)
    reader = tr(READERS[sight.reader])
    name = reader[0].upper() + reader[1:]
    return tr("{name} · about {tokens:,} of {budget:,} tokens", name=name, tokens=context.tokens, budget=context.budget)


def rows_of(sight: Sight) -> list[Row[Part]]:
    """Return Lamina's parts, then what the reader loads by itself, then what is left out."""
    context, total = sight.context, max(1, sight.context.tokens + sight.loaded_tokens)
    sections = [each for each in context.sections if each.wanted or each.key == ABOUT]
    rows = [_section_row(each, context, total) for each in sorted(sections, key=lambda each: each.key != ABOUT)]
    if not rows and not sight.loaded:
        return [*_omitted_rows(context)] or [invitation(tr("{} wraps up, and writes the first status."), "wrap_up")]
    if sight.reader == "code":
        is_sent = sight.is_the_start and sight.is_connected
        rows.insert(
            0, _heading(tr("Lamina sends at the start") if is_sent else tr("Lamina's text, to paste"), context.tokens)
        )
    if sight.is_the_start and (rest := context.tokens - sum(each.tokens for each in sections)) > 0:
        rows.append(Row(paint.muted(tr("  Its opening and closing lines")), right=_cost(compact(rest), rest / total)))
    if sight.loaded:
        rows.append(_heading(tr("Claude Code loads by itself"), sight.loaded_tokens))
        rows += [_loaded_row(each, total) for each in sight.loaded]
    return [*rows, *_omitted_rows(context)]


def _heading(title: str, tokens: int) -> Row[Part]:
    return Row(paint.text((title, "subheading")), right=paint.text((compact(tokens), "bold"), " " * (_BAR_CELLS + 1)))


def _label(title: str, is_on: bool, tokens: int) -> Text:
    tick = ("☑ ", "success") if is_on else ("☐ ", "muted")
    return paint.text(tick, (one_line(title), "" if is_on and tokens else "muted"))


def _cost(figure: str, share: float, style: str = "muted") -> Text:
    return paint.text((f"{figure} ", style), paint.bar(share, "primary", _BAR_CELLS))


def _loaded_row(part: ClientPart, total: int) -> Row[Part]:
    figure = compact(part.tokens)
    cost = _cost(figure, part.tokens / total) if part.switched_on else paint.muted(tr("off · {figure}", figure=figure))
    label = _label(part.title, part.switched_on, part.tokens)
    return _FileRow(label, part, cost, path=label.plain[2:].removeprefix("@"))


def _section_row(section: ContextSection, context: Context, total: int) -> Row[Part]:
    label = _label(section.label, section.switched_on, section.tokens)
    reasons = {each.reason for each in context.omitted if each.section == section.key}
    if "topic" in reasons:
        return Row(label, section, paint.muted(tr("only on the topic")))
    if section.key == ABOUT and section.switched_on and not section.tokens:
        return Row(label, section, paint.muted(tr("nothing to add")))
    if not section.wanted or not section.switched_on:
        return Row(
            label,
            section,
            paint.muted(tr("off · {wanted}", wanted=compact(section.wanted)) if section.wanted else tr("empty")),
        )
    # A part's full cost is reckoned a little high, so one that is sent whole falls short of it too.
    is_cut = section.tokens < section.wanted * _NEARLY_WHOLE and ("budget" in reasons or section.source is None)
    figure = compact(section.tokens) + tr(" of {wanted}", wanted=compact(section.wanted)) * is_cut
    return Row(label, section, _cost(figure, section.tokens / total, "warning" if is_cut else "muted"))


def _omitted_rows(context: Context) -> list[Row[Part]]:
    by_file = Counter[str]()
    for each in context.omitted:
        by_file[one_line(each.path or "")] += each.tokens
    rows: list[Row[Part]] = [
        _FileRow(paint.text("  ", path), right=paint.muted(compact(tokens)), path=path)
        for path, tokens in by_file.items()
        if path
    ]
    if held := sum(each.reason == "sensitivity" for each in context.omitted):
        rows.insert(
            0,
            Row(
                paint.text(
                    tr_count("  {count:,} file tagged as sensitive", "  {count:,} files tagged as sensitive", held)
                )
            ),
        )
    if context.redactions:
        rows.insert(0, Row(paint.text(tr("  Personal data in the exercise"))))
    return [Row(Text()), Row(paint.text((tr("Left out, wholly or in part"), "subheading"))), *rows] if rows else []
