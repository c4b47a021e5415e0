import click

from lamina.cli.common import current_workspace, read_input
from lamina.cli.settling import ask, settles
from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.admission import Settle
from lamina.core.flows.remember import DESTINATIONS, Thought, clashes_of, plan_remember
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.workspace.layer import Layer


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--to",
    type=click.Choice([str(layer) for layer in DESTINATIONS], case_sensitive=False),
    help="[default: learnings; personal for one machine or person; notes for tagged text]",
)
@click.option("--category", help="The learnings file or section it belongs to, or a note's title.")
@click.option(
    "--sensitivity",
    type=click.Choice(TAGS, case_sensitive=False),
    default="INTERNAL",
    help="SENSITIVE and above are stored outside the project.",
)
@settles
@writes
def command(
    approval: Approval,
    settle: Settle | None,
    text: tuple[str, ...],
    to: str | None,
    category: str | None,
    sensitivity: str,
) -> None:
    """Store one thing. With - as the text, it is read from stdin."""
    content = read_input("-") if text == ("-",) else " ".join(text)
    thought = Thought(content, Layer(to) if to else None, category, Sensitivity[sensitivity])
    if approval.asks and settle is None:
        settle = ask(clashes_of(Memory(current_workspace()), thought))
    write(approval, lambda memory: plan_remember(memory, thought, settle))
