"""`lamina completion`: click's Tab completion, which never puts a value on the line in another form than it has."""

import os
import re

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ZshComplete, add_completion_class

from lamina.cli import COMPLETING
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import reads
from lamina.cli.output import say, say_json
from lamina.core.messages import tr


class _Bash(BashComplete):
    def format_completion(self, item: "CompletionItem[str]") -> str:
        """Quote the value, which bash puts on the line as it is. click's script takes one backslash off."""
        quoted = re.sub(r"[^\w@%+=:,./\x80-\U0010ffff-]", r"\\\\\g<0>", item.value)
        return f"{item.type},{quoted}"


class _Fish(FishComplete):
    def get_completions(self, args: list[str], incomplete: str) -> "list[CompletionItem[str]]":
        """Leave out values with a comma, at which click's script would cut them."""
        return [item for item in super().get_completions(args, incomplete) if "," not in item.value]


_SHELLS = {each.name: each for each in (_Bash, ZshComplete, _Fish)}


def register_shells() -> None:
    for each in _SHELLS.values():
        add_completion_class(each)


@click.command("completion", cls=CliCommand)
@click.argument("shell", type=click.Choice(list(_SHELLS)), required=False)
@reads
@click.pass_context
def command(ctx: click.Context, shell: str | None, as_json: bool) -> None:
    """Print the script that makes Tab complete commands, flags, names and IDs.

    Run your shell's example once, and open a new terminal. The script stays right when Lamina is upgraded.

    $ lamina completion bash >> ~/.bashrc
    $ lamina completion zsh >> ~/.zshrc
    $ lamina completion fish > ~/.config/fish/completions/lamina.fish
    """
    if (shell := shell or os.path.basename(os.environ.get("SHELL", ""))) not in _SHELLS:
        raise click.UsageError(tr("Name your shell: {shells}.", shells=", ".join(_SHELLS)))
    script = _SHELLS[shell](ctx.find_root().command, {}, "lamina", COMPLETING).source().rstrip()
    if shell == "zsh":
        # click's script needs zsh's completion system, which a bare .zshrc has not started.
        script = script.replace("\n", "\n(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }\n", 1)
    if as_json:
        say_json({"shell": shell, "script": f"{script}\n"})
    else:
        say(script)
