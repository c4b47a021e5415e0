"""What commands share: their workspace, their input and the options of a search."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.core import limits
from lamina.core.changes.pending import is_pending
from lamina.core.errors import UserError, cause
from lamina.core.messages import tr
from lamina.core.projects.open import open_project
from lamina.core.text.decoding import decode
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.recent import note_opened
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.layers.memory import Memory
    from lamina.core.search.meaning import SemanticRanker
    from lamina.core.search.scope import Scope


layer_option = click.option(
    "--layer",
    type=click.Choice([str(layer) for layer in Layer], case_sensitive=False),
    metavar="LAYER",
    callback=lambda context, parameter, name: Layer(name) if name else None,
    help=f"Only this layer: {', '.join(Layer)}.",
)
semantic_option = click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Rank by meaning too. Needs lamina[semantic], and downloads a small model once.  [default: your config]",
)


def current_workspace() -> Workspace:
    """Open the command's workspace, finish any interrupted write, and record it as recently opened."""
    workspace = open_project(click.get_current_context().obj)
    if is_pending(workspace):
        from lamina.core.changes.apply import recover  # rarely needed, and a search should not wait for it

        if outcome := recover(workspace):
            note(outcome)
    note_opened(workspace)
    return workspace


def semantic_ranker_with_progress(scope: "Scope", memory: "Memory", asked: bool | None) -> "SemanticRanker | None":
    """Return the semantic ranker, with its vectors built, if `--semantic` or the setting asks for it."""
    from lamina.core.search.semantic import build_vectors, load_semantic_ranker

    with working(tr("Getting the model")):
        meaning = load_semantic_ranker(memory.workspace, asked, note)
    if meaning:
        with working(tr("Building vectors")) as progress:
            left = build_vectors(meaning, scope, memory, asked, progress)
        if left:
            note(
                tr(
                    "Passages without vectors yet: {left:,}. The app's search builds the rest, as does --semantic.",
                    left=left,
                )
            )
    return meaning


def given_path(name: str) -> Path:
    """Resolve a path argument: from where the user is or, if nothing is there, from `-C DIR`, as in git."""
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    folder: Path = click.get_current_context().obj
    return folder / path if not path.exists() and (folder / path).exists() else path


def read_input(source: str) -> str:
    """Return the text of a file, or of stdin for `-`."""
    if (decoded := decode(read_bytes(source))).problem:
        raise UserError(f"{input_name(source)} {decoded.problem}.")
    return decoded.text


def read_bytes(source: str) -> bytes:
    """Return the bytes of a file, or of stdin for `-`."""
    try:
        if source == "-":
            content = sys.stdin.buffer.read(limits.INPUT_BYTES + 1)
        else:
            with given_path(source).open("rb") as file:
                content = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise UserError(tr("{source} cannot be read: {cause}.", source=source, cause=cause(error))) from None
    if len(content) > limits.INPUT_BYTES:
        raise UserError(tr("{source} is over {most} MB.", source=input_name(source), most=limits.INPUT_BYTES // 10**6))
    return content


def input_name(source: str) -> str:
    """Return what to call an input in a message: its file name, or "The input" for stdin."""
    return tr("The input") if source == "-" else source
