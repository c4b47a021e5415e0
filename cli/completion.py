import os

import click

from lamina.cli.declaring import CliCommand
from lamina.cli.flags import reads
from lamina.cli.output import say, say_json
from lamina.cli.shells import SCRIPTS, answer


@click.command("completion", cls=CliCommand)
@click.argument("shell", type=click.Choice(list(SCRIPTS)), required=False)
@click.option("--line", hidden=True)
@click.option("--word", default="", hidden=True)
@reads
@click.pass_context
def command(ctx: click.Context, shell: str | None, line: str | None, word: str, as_json: bool) -> None:
    """Print the script that makes Tab complete commands, flags, names and IDs.

    Run your shell's example once, and open a new terminal. The script stays right when Lamina is upgraded.

    $ lamina completion bash >> ~/.bashrc
    $ lamina completion zsh >> ~/.zshrc
    $ lamina completion fish > ~/.config/fish/completions/lamina.fish
    """
    if (shell := shell or os.path.basename(os.environ.get("SHELL", ""))) not in SCRIPTS:
        raise click.UsageError(f"Name your shell: {', '.join(SCRIPTS)}.")
    if line is not None:
        say("\n".join(answer(ctx.find_root().command, shell, line, word)))
    elif as_json:
        say_json({"shell": shell, "script": f"{SCRIPTS[shell]}\n"})
    else:
        say(SCRIPTS[shell])
