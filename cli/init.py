from pathlib import Path

import click

from lamina.cli.declaring import CliCommand
from lamina.cli.writing import Approval, write, writes
from lamina.core.messages import tr
from lamina.core.sessions.claude_ai_projects import exported_projects
from lamina.core.setup.api import TEMPLATE_LANGUAGES, plan_init, plan_seed, project_named
from lamina.core.workspace.config import PRESETS


@click.command("init", cls=CliCommand)
@click.option("--preset", type=click.Choice(PRESETS), help="tutor adds a skill and a claude.ai bootstrap.")
@click.option("--language", type=click.Choice(TEMPLATE_LANGUAGES), help="The language of the new files.")
@click.option(
    "--from",
    "sources",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Start a course from a claude.ai export: a ZIP, its folder or a JSON file. Repeat it for several.",
)
@click.option("--project", metavar="NAME", help="Which of the export's Projects, if it has several.")
@click.option("--share-memory", is_flag=True, help="Put the Project's own memory in PROJECT.md, not the personal file.")
@writes
def command(
    approval: Approval,
    preset: str | None,
    language: str | None,
    sources: tuple[Path, ...],
    project: str | None,
    share_memory: bool,
) -> None:
    """Create the memory files that are missing. Nothing is overwritten.

    $ lamina init
    $ lamina init --preset tutor --language es
    """
    if sources:
        chosen = project_named(exported_projects(sources), project)
        write(approval, lambda memory: plan_seed(memory, chosen, language, shares_memory=share_memory))
    elif project or share_memory:
        raise click.UsageError(tr("--project and --share-memory need --from."))
    else:
        write(approval, lambda memory: plan_init(memory, preset, language))
