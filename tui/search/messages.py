"""What the search screen says around its hits, and its question before the model is downloaded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.search.hits import Hit
from lamina.core.search.model_files import download_model, needs_download, require_model
from lamina.core.search.rank import Results
from lamina.core.search.searched_layers import SearchedLayer
from lamina.core.text.display import one_line
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys.search import SEARCH
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row

_RECENT_SHOWN = 8
_TIPS = (
    to_translate("Searches memory, sessions, docs and commits."),
    to_translate("Typos, half-typed words and abbreviations of a title or path are fine."),
    to_translate('Narrow with "a phrase", layer:facts, since:2w, before:2026-03 or path:docs.'),
)
Titles = tuple[str, str]
"""Those above and below a box."""


class Asked(NamedTuple):
    """A query with its layer and switches."""

    text: str
    layer: SearchedLayer | None
    everywhere: bool
    by_meaning: bool


def query_box_titles(asked: Asked, results: Results | None) -> Titles:
    """Return the titles above and below the query's box."""
    corrected = results.corrected if results else None
    title = tr("Searched for “{query}” instead", query=corrected.strip()) if corrected else tr("Search")
    title = " · ".join([title, *results.remarks]) if results and results.hits else title
    switches = (
        (SEARCH.key("meaning"), tr("by meaning"), asked.by_meaning),
        (SEARCH.key("everywhere"), tr("all workspaces"), asked.everywhere),
    )
    return title, " · ".join(f"{key} {'☑' if on else '☐'} {name}" for key, name, on in switches)


def hit_list_titles(results: Results, limit: int, marked: int) -> Titles:
    """Return the titles above and below the list of hits."""
    related = sum(hit.related_to is not None for hit in results.hits)
    count = (
        tr_count("{count:,} hit", "{count:,} hits", len(results.hits) - related)
        if len(results.hits) < limit
        else tr("Best {limit} hits", limit=limit)
    )
    if related:
        count += tr_count(", and {count:,} linked note", ", and {count:,} linked notes", related)
    return count if results.hits else tr("Hits"), tr(
        "{marked} marked · {key} unmarks", marked=marked, key=SEARCH.key("unmark")
    ) if marked else ""


def partial_match(asked: Asked, results: Results, hit: Hit) -> Text | None:
    """Return the line that says which words the selected hit lacks, if any."""
    if not (shortfall := results.shortfall(hit)):
        return None
    advice = (
        "" if asked.by_meaning else tr(" Try other words, or {key} to search by meaning.", key=SEARCH.key("meaning"))
    )
    return paint.text((tr("Partial match: {shortfall}.", shortfall=shortfall), "warning"), (advice, "muted"))


def empty_query_rows(recent: Sequence[str]) -> list[Row[str]]:
    """Return the rows to show while nothing is typed: recent queries, and tips."""
    rows = [Row(paint.text(one_line(each)), each) for each in recent[:_RECENT_SHOWN]]
    tips = list(map(tr, _TIPS))
    return [*_text_rows(tr("Recent"), style="subheading"), *rows, *_text_rows("", *tips)] if rows else _text_rows(*tips)


def no_match_rows(asked: Asked, results: Results, *, is_final: bool) -> list[Row[str]]:
    """Return the rows that say nothing was found, and how to search more widely."""
    if not is_final:
        return _text_rows(tr("Indexing…"))
    if asked.layer:
        return _text_rows(
            tr(
                "No matches in {layer}. {key} tries another layer.",
                layer=tr(asked.layer),
                key=SEARCH.key("layer(1)"),
            ),
            *results.remarks,
        )
    wider = [] if asked.by_meaning else [tr("{key} searches by meaning too.", key=SEARCH.key("meaning"))]
    if not asked.everywhere:
        wider.append(tr("{key} searches all workspaces.", key=SEARCH.key("everywhere")))
    return _text_rows(tr("No matches."), *results.remarks, *wider)


def _text_rows(*lines: str, style: str = "muted") -> list[Row[str]]:
    return [Row(paint.text((line, style))) for line in lines]


def ensure_search_model(services: Services, ready: Callable[[], object]) -> None:
    """Call `ready` once the embedding model is there, first offering to download it if it is not."""
    workspace = services.workspace
    name = workspace.user_config.search.model

    def has_model() -> bool:
        return not needs_download(workspace) and bool(require_model(workspace))

    def report_downloaded(_: None) -> None:
        services.tell(tr("{name} is downloaded.", name=name))
        ready()

    def download_if_agreed(agreed: bool | None) -> None:
        if agreed:
            services.tell(tr("Downloading {name}. Searching by keyword goes on meanwhile.", name=name))
            in_background(services.app, lambda: download_model(workspace), report_downloaded, replacing="model")

    def ask_unless_present(has_it: bool) -> None:
        if has_it:
            ready()
            return
        options = [Option(tr("Download"), True, tr("once, from huggingface.co")), Option(tr("Not now"), False)]
        intro = tr(
            "This needs the model {name}. It runs on this machine, and none of your text is sent anywhere.", name=name
        )
        services.push_screen(Picker(tr("Search by meaning"), options, intro=intro), download_if_agreed)

    in_background(services.app, has_model, ask_unless_present)
