import sys
from pathlib import Path

import click

from lamina.cli.audience import output_exit
from lamina.cli.common import current_workspace, semantic_option, semantic_ranker_with_progress
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import emit, masked, note, note_held_back, say_json, styled
from lamina.cli.progress import working
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.search.hits import Hit, grouped
from lamina.core.search.index import Index
from lamina.core.search.rank import Results
from lamina.core.search.scope import Scope
from lamina.core.search.searched_layers import SEARCHED_LAYERS, SearchedLayer, searched_layer
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line


class _Search(CliCommand):
    """The search command, which takes a lone unknown flag as the query."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments, taking a lone unknown flag such as `--dry-run` as the query."""
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption:
            ctx.ignore_unknown_options = True
            rest = super().parse_args(ctx, args)
            if len(ctx.params["query"]) > 1 or ctx.params["from_stdin"]:
                raise
            return rest


@click.command("search", cls=_Search)
@click.argument("query", nargs=-1)
@click.option(
    "--layer",
    type=click.Choice([str(layer) for layer in SEARCHED_LAYERS], case_sensitive=False),
    metavar="LAYER",
    callback=lambda context, parameter, name: searched_layer(name) if name else None,
    help=f"Only this layer: {', '.join(SEARCHED_LAYERS)}.",
)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", default=10, show_default=True, help="At most this many hits."
)
@click.option("--all", "everywhere", is_flag=True, help="Search every workspace that Lamina has opened.")
@semantic_option
@click.option("--stdin", "from_stdin", is_flag=True, help="Read a query per line, and print a JSON array per line.")
@private_flag
@reads
def command(
    query: tuple[str, ...],
    layer: SearchedLayer | None,
    limit: int,
    everywhere: bool,
    semantic: bool | None,
    from_stdin: bool,
    as_json: bool,
) -> None:
    """Search the memory, sessions, docs and commit messages.

    Typos, half-typed words and abbreviations are fine. A query may have "quoted phrases" and the filters
    layer:, since:, before: and path:.

    $ lamina search base case
    $ lamina search '"default argument" since:2026-01' --layer learnings
    $ lamina search how a function calls itself --semantic
    $ lamina search --stdin < queries.txt
    """
    if bool(query) == from_stdin:
        raise click.UsageError(tr("Give either a query or --stdin."))
    memory = Memory(current_workspace())
    scope = Scope(Index(memory.workspace), everywhere=everywhere, way=output_exit())
    with working(tr("Indexing")) as progress:
        scope.refresh(memory, progress, layer=layer)
    files, exchanges, commits = scope.held_back
    note_held_back((files, "file"), (exchanges, "exchange"), (commits, "commit"))
    meaning = semantic_ranker_with_progress(scope, memory, semantic)
    lines = (line.decode("utf-8", "replace").rstrip("\r\n") for line in sys.stdin.buffer) if from_stdin else ()
    for text in lines if from_stdin else [" ".join(query)]:
        results = scope.search(memory, text, layer, limit, meaning)
        for remark in results.remarks:
            note(remark)
        if not from_stdin:
            _note_how_well_it_matched(results, as_json)
        if as_json or from_stdin:
            if not say_json([hit._asdict() for hit in results.hits]):
                break  # the queries may never end
        else:
            for first, *others in grouped(results.hits):
                _print_hit(first, results)
                for hit in others:
                    _print_snippet(hit, results)


def _note_how_well_it_matched(results: Results, as_json: bool) -> None:
    if results.corrected:
        note(tr("Searched for “{query}” instead.", query=results.corrected))
    elif not results.hits and not as_json:
        note(tr("No matches."))
    if results.hits and not as_json and (shortfall := results.shortfall(results.hits[0])):
        note(tr("The best hit has only some of the words: {shortfall}.", shortfall=shortfall))


def _print_hit(hit: Hit, results: Results) -> None:
    name = hit.session or hit.commit
    where = f"{name[:8]} {local_time(hit.time or '')}" if name else f"{one_line(hit.path)}:{hit.line}"
    where += tr(" in {workspace}", workspace=one_line(hit.workspace)) if name and hit.workspace else ""
    kind = tr(hit.layer) + (f", {tr('superseded')}" if hit.superseded else "")
    kind += tr(", linked with {stem}", stem=Path(hit.related_to).stem) if hit.related_to else ""
    where = masked(where, sys.stdout)
    emit(f"{styled(where, fg='cyan')}  {styled(f'[{kind}] {one_line(hit.title)}', dim=True)}")
    _print_snippet(hit, results)
    if hit.related:
        notes = one_line(", ".join(Path(path).stem for path in hit.related))
        emit(styled("    " + tr("related: {notes}", notes=notes), dim=True))


def _print_snippet(hit: Hit, results: Results) -> None:
    snippet, pieces, position = one_line(hit.snippet), [], 0
    for start, stop in results.highlight(snippet):
        pieces += [snippet[position:start], styled(snippet[start:stop], bold=True, fg="yellow")]
        position = stop
    emit("    " + "".join([*pieces, snippet[position:]]))
