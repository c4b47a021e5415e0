"""Every command and subcommand, and a demo on which each has something to do."""

import click

from lamina.cli.main import lamina
from lamina.core.setup.demo_sessions import write_demo_sessions


def every_command(command=lamina, path=()):
    """Each by its words, such as "note rename". The root's are ""."""
    found = {" ".join(path): command}
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= every_command(command.get_command(context, name), (*path, name))
    return found


def with_sessions(demo):
    write_demo_sessions(demo.workspace)
    return demo
