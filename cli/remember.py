import click

from lamina.cli.common import read_input
from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.remember import DESTINATIONS, plan_remember
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.workspace.layer import Layer


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--to",
    type=click.Choice([str(layer) for layer in DESTINATIONS], case_sensitive=False),
    help="[default: learnings; notes for tagged text]",
)
@click.option("--category", help="The learnings file or section it belongs to, or a note's title.")
@click.option(
    "--sensitivity",
    type=click.Choice(TAGS, case_sensitive=False),
    default="INTERNAL",
    help="SENSITIVE and above are stored outside the project.",
)
@writes
def command(approval: Approval, text: tuple[str, ...], to: str | None, category: str | None, sensitivity: str) -> None:
    """Store one thing. With - as the text, it is read from stdin."""
    content = read_input("-") if text == ("-",) else " ".join(text)
    write(
        approval,
        lambda memory: plan_remember(memory, content, Layer(to) if to else None, category, Sensitivity[sensitivity]),
    )
