import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, given_path, input_name, read_bytes, read_input
from lamina.cli.declaring import CliCommand
from lamina.cli.progress import working
from lamina.cli.resolve_clash import ask_resolution, resolution_flags
from lamina.cli.writing import Approval, write, writes
from lamina.core.checks.resolve import Resolution
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.writer import Filing
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.privacy.terminal import is_started_by_an_agent
from lamina.core.review.api import DESTINATIONS, USER, Thought, clashes_of, plan_remember
from lamina.core.workspace.layer import Layer


@click.command("remember", cls=CliCommand)
@click.argument("text", nargs=-1)
@click.option(
    "--to",
    type=click.Choice([*map(str, DESTINATIONS), USER], case_sensitive=False),
    help="`user` is your own rules, for all projects.  "
    "[default: learnings; personal for one machine or person; notes for tagged text]",
)
@click.option("--category", help="The learnings file or section it belongs to; a note's shelf, type or else title.")
@click.option("--title", help="A note's title.  [default: its first sentence]")
@click.option("--type", "kind", metavar="TYPE", help="A note's type: usually user, feedback, project or reference.")
@click.option("--owner", help="A note's owner.  [default: your login name]")
@click.option(
    "--from",
    "source",
    metavar="FILE",
    shell_complete=completers.files,
    help="Import a vector memory store as notes: a JSON export, or the MCP memory service's SQLite file.",
)
@click.option(
    "--sensitivity",
    type=click.Choice(TAGS, case_sensitive=False),
    default="INTERNAL",
    help="SENSITIVE and above are stored outside the project.  [default: INTERNAL]",
)
@resolution_flags
@writes
def command(
    approval: Approval,
    resolution: Resolution | None,
    text: tuple[str, ...],
    to: str | None,
    category: str | None,
    title: str | None,
    kind: str | None,
    owner: str | None,
    source: str | None,
    sensitivity: str,
) -> None:
    """Store one lesson, fact, rule or note. With - as the text, it is read from stdin.

    $ lamina remember "Close files with a with block" --category files
    $ lamina remember "The course uses pytest 8" --to facts
    $ lamina remember "My tutor is free on Fridays" --sensitivity PRIVATE
    """
    if bool(text) == (source is not None):
        raise click.UsageError(tr("Give either the text or --from FILE."))
    is_a_note = bool(source or title or kind or owner)
    if is_a_note and to not in (None, Layer.NOTES):
        raise click.UsageError(tr("--from, --title, --type and --owner are only for notes."))
    filing, level = Filing.of_category(category), Sensitivity[sensitivity]
    filing = filing._replace(title=title or filing.title, type=kind or filing.type, owner=owner)
    if source is not None:
        from lamina.core.notes.api import plan_import, read_export, read_export_file

        is_a_file = source != "-" and given_path(source).is_file()
        memos = (
            read_export_file(given_path(source)) if is_a_file else read_export(read_bytes(source), input_name(source))
        )
        write(approval, lambda memory: plan_import(memory, memos, filing, level, resolution))
        return
    content = read_input("-") if text == ("-",) else " ".join(text)
    layer = Layer.NOTES if is_a_note else Layer(to) if to and to != USER else None
    thought = Thought(content, layer, category, level, filing if is_a_note else None, to == USER)
    if approval.asks and resolution is None:
        with working(tr("Comparing")):
            clashes = clashes_of(Memory(current_workspace()), thought)
        resolution = ask_resolution(clashes)
    # A new note is named after its title or text. An agent can pipe in a text that it has never seen.
    is_known = bool(title) or text != ("-",) or not is_started_by_an_agent()
    write(approval, lambda memory: plan_remember(memory, thought, resolution), names_new_files=is_known)
