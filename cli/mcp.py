import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from lamina.agent.idle_server import serve_nothing
from lamina.cli.declaring import CliCommand
from lamina.cli.output import emit, note
from lamina.core.connect.api import connection, has_its_own_server
from lamina.core.errors import UserError
from lamina.core.projects.api import open_project
from lamina.core.text.display import printable
from lamina.core.workspace.connection import CODEX
from lamina.core.workspace.workspace import Workspace

_PORT = 8765


@click.command("mcp", cls=CliCommand)
@click.option("--http", "over_http", is_flag=True, help="Serve Streamable HTTP, for your other machines.")
@click.option("--host", metavar="ADDRESS", help="The address to listen on.  [default: 127.0.0.1]")
@click.option(
    "--port", type=click.IntRange(0, 65_535), metavar="N", help=f"0 takes any that is free.  [default: {_PORT}]"
)
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="Another name that clients reach it by.")
@click.option("--new-token", is_flag=True, help="Replace the token, which locks out whoever has the old one.")
@click.option("--plugin", "for_the_plugin", is_flag=True, help="Offer no tools unless the project is connected.")
@click.option("--codex", "for_codex", is_flag=True, help="Offer no tools unless the project is connected to Codex.")
@click.pass_obj
def command(
    folder: Path,
    over_http: bool,
    host: str | None,
    port: int | None,
    names: tuple[str, ...],
    new_token: bool,
    for_the_plugin: bool,
    for_codex: bool,
) -> None:
    """Serve the memory to Claude over MCP, on stdin and stdout. It can write only to the inbox.

    With --http, every request needs the bearer token that is printed at the start. LAMINA_MCP_TOKEN sets your own.

    $ lamina -C ~/my-project mcp
    $ lamina mcp --http --port 9000
    """
    if not over_http and (host or port is not None or names or new_token):
        raise click.UsageError("--host, --port, --allow-host and --new-token need --http.")
    project = os.environ.get("CLAUDE_PROJECT_DIR") if folder == Path() and not for_codex else None
    workspace = open_project(Path(project) if project else folder)
    gc.set_threshold(700, 10, 10)  # Python's own: unlike other commands, a server lives long and leaves garbage
    with suppress(KeyboardInterrupt):
        if over_http:
            _serve_http(workspace, host or "127.0.0.1", _PORT if port is None else port, names, new_token)
        elif (for_codex and connection(workspace, CODEX) is None) or (
            for_the_plugin and (connection(workspace) is None or has_its_own_server(workspace))
        ):
            serve_nothing()
        else:
            with _interrupt_put_off():
                from lamina.agent.server import build_server  # the SDK takes a second to load

                server = build_server(workspace)
            server.run("stdio")


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Hold an interrupt back until the block ends. While the SDK loads, pydantic would turn it into a crash."""
    caught: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if caught:
        signal.raise_signal(signal.SIGINT)


def _serve_http(workspace: Workspace, host: str, port: int, others: tuple[str, ...], new_token: bool) -> None:
    """Print the address and the token, then serve MCP over HTTP."""
    with _interrupt_put_off():
        from lamina.agent.server import build_server, http

    # The token is replaced first, since a running server may hold the port.
    token, names = http.token_for(workspace, renew=new_token), http.allowed_names(host, others)
    is_given = bool(os.environ.get(http.TOKEN_VARIABLE))
    shown = f"${http.TOKEN_VARIABLE}" if is_given else token
    if new_token and is_given:
        note(f"warning: only the stored token was replaced. A server that has {http.TOKEN_VARIABLE} set uses that.")
    try:
        listener = http.listen(host, port)
    except UserError:
        if new_token and not is_given:
            _print_unmasked(f"The token is replaced, also for a server that is running.\nToken: {token}")
        raise
    with listener:
        url = f"http://{names[0]}:{listener.getsockname()[1]}/mcp"
        _print_unmasked(f"Serving {workspace.root.name} at {url}\nToken: {shown}\nTo use it from Claude Code:")
        _print_unmasked(f'  claude mcp add --transport http lamina {url} --header "Authorization: Bearer {shown}"')
        if not http.is_loopback(host):
            note(f"It answers to {', '.join(names)}. --allow-host adds a name or an address.")
            note("warning: this is plain HTTP. Use it only through SSH, a VPN or a proxy that adds TLS.")
        with _interrupt_put_off():
            server = build_server(workspace)
        http.serve(server, listener, workspace, names)


def _print_unmasked(text: str) -> None:
    """Print to stderr without masking. The token is for an agent, and opens only what an agent may read."""
    emit(printable(text), err=True)
