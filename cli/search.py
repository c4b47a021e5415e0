import sys

import click

from lamina.cli.common import current_workspace, layer_option, reads
from lamina.cli.output import note, progress_bar, say_json, styled
from lamina.core.layers.memory import Memory
from lamina.core.search.index import Index
from lamina.core.search.rank import Results, search
from lamina.core.text.dates import local_time
from lamina.core.text.display import one_line
from lamina.core.workspace.layer import Layer


@click.command("search")
@click.argument("query", nargs=-1)
@layer_option
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="At most this many hits.")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read a query per line, and print a JSON array per line.")
@reads
def command(query: tuple[str, ...], layer: Layer | None, limit: int, from_stdin: bool, as_json: bool) -> None:
    """Find the best passage of each file. Typos and half-typed words are fine."""
    if bool(query) == from_stdin:
        raise click.UsageError("Give either a query or --stdin.")
    memory = Memory(current_workspace())
    index = Index(memory.workspace)
    with progress_bar("Indexing") as progress:
        index.current(memory, progress)
        if layer in (None, Layer.SESSIONS):
            index.catch_up(memory, progress=progress)
    if from_stdin:
        for line in sys.stdin.buffer:
            results = search(
                index, memory, line.decode("utf-8", "replace").rstrip("\r\n"), layer, limit, wait_for_sessions=False
            )
            say_json([hit._asdict() for hit in results.hits])
        return
    results = search(index, memory, " ".join(query), layer, limit, wait_for_sessions=False)
    if as_json:
        say_json([hit._asdict() for hit in results.hits])
    else:
        _show(results)


def _show(results: Results) -> None:
    if not results.hits:
        note("No matches.")
    elif results.corrected:
        note(f"Showing results for: {results.corrected}")
    for hit in results.hits:
        where = f"{hit.session[:8]} {local_time(hit.time or '')}" if hit.session else f"{one_line(hit.path)}:{hit.line}"
        place = styled(where, fg="cyan")
        click.echo(f"{place}  {styled(f'[{hit.layer}] {one_line(hit.title)}', dim=True)}")
        snippet, pieces, position = one_line(hit.snippet), [], 0
        for start, stop in results.highlight(snippet):
            pieces += [snippet[position:start], styled(snippet[start:stop], bold=True, fg="yellow")]
            position = stop
        click.echo("    " + "".join([*pieces, snippet[position:]]))
