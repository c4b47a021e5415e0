import click

from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, write, writes
from lamina.core.setup.api import TEMPLATE_LANGUAGES, plan_init
from lamina.core.workspace.config import PRESETS


@click.command("init", cls=CliCommand)
@click.option("--preset", type=click.Choice(PRESETS), help="tutor adds a skill and a claude.ai bootstrap.")
@click.option("--language", type=click.Choice(TEMPLATE_LANGUAGES), help="The language of the new files.")
@writes
def command(approval: Approval, preset: str | None, language: str | None) -> None:
    """Create the memory files that are missing. Nothing is overwritten.

    $ lamina init
    $ lamina init --preset tutor --language es
    """
    write(approval, lambda memory: plan_init(memory, preset, language))
