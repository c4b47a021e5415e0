"""Write the reference of keys and commands from the declarations that the program itself uses."""

from collections import Counter
from pathlib import Path

import click

from lamina.cli.main import lamina
from lamina.tui.keys import key_name
from lamina.tui.keys.keymap import Named, named_commands, sections

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTE = "<!-- Written by `make docs`. Change the code, not this file. -->"
ABOUT_KEYS = """\
`?` lists the keys of the screen that you are on, and Ctrl+P finds a command by name.

The last column is the name by which you [remap a key](../configuration.md#keys). A command marked † is on several
screens, and remapping it under any of its names changes it on all of them."""
CONVENTIONS = """\
`lamina [-C DIR] [COMMAND]`. With no command, it opens the app.

- Results go to stdout and diagnostics to stderr. The exit code is 0 for success (a search with no hits too), 1 for a
  refusal or a failure, and 2 for wrong usage. `NO_COLOR` and pipes are respected.
- A command that writes shows its diff and asks. `--yes` approves, and plans under the workspace's lock, so calls made
  at once all land. `--dry-run` only shows. With no terminal and neither flag, it writes nothing and exits 1.
- A relative input path starts where you are; if nothing is there, it starts at `-C DIR`. Targets, such as `--to`,
  are relative to the workspace.
- [JSON](json.md) has the `--json` shapes, and [Scripting](../scripting.md) the rest."""


def keys():
    lines = ["# Keys", "", NOTE, "", ABOUT_KEYS]
    uses = Counter(each.command.id for each in named_commands().values())
    for section, group in sections().items():
        lines += ["", f"## {group.title}", "", "| Keys | Command | What it does | Name |", "|---|---|---|---|"]
        for command in group.commands:
            shown = " ".join(f"`{key_name(key)}`" for key in command.keys.split(",") if key != "ctrl+enter")
            name = f"`{Named(section, command).name}`" + " †" * (uses[command.id] > 1)
            lines.append(f"| {shown} | {command.title} | {command.help} | {name} |")
    return "\n".join(lines) + "\n"


def _help_pages(command, context):
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        child = command.get_command(context, name)
        inner = click.Context(child, info_name=name, parent=context, terminal_width=100)
        if not isinstance(child, click.Group) or child.invoke_without_command:
            yield from ("", f"## {inner.command_path}", "", "```text", child.get_help(inner), "```")
        yield from _help_pages(child, inner)


def commands():
    pages = _help_pages(lamina, click.Context(lamina, info_name="lamina", **lamina.context_settings))
    return "\n".join(["# Commands", "", NOTE, "", CONVENTIONS, *pages]) + "\n"


PAGES = {"reference/keys.md": keys, "reference/commands.md": commands}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
