"""Streamable HTTP, for the user's other machines. No request gets in without the token."""

import hmac
import os
import secrets
import socket
from collections.abc import Sequence

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from lamina.core.changes.lock import locked
from lamina.core.errors import UserError, cause
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

TOKEN_VARIABLE = "LAMINA_MCP_TOKEN"
LARGEST_REQUEST = 512_000
_TOKEN_FILE = "mcp-token.json"
_SHORTEST_TOKEN = 16
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
_SHUTDOWN_SECONDS = 2


def token_for(workspace: Workspace, *, renew: bool = False) -> str:
    """Return the bearer token: the environment's, or else this workspace's own, which is made at first use."""
    if given := os.environ.get(TOKEN_VARIABLE):
        if len(given) < _SHORTEST_TOKEN or not (given.isascii() and given.isprintable()) or given != given.strip():
            raise UserError(f"{TOKEN_VARIABLE} must be at least {_SHORTEST_TOKEN} ASCII characters.")
        if not renew:
            return given
    with locked(workspace):
        if (token := _stored_token(workspace)) is None or renew:
            workspace.register()
            save_record(workspace.data / _TOKEN_FILE, {"token": (token := secrets.token_urlsafe(32))})
        return given or token


def _stored_token(workspace: Workspace) -> str | None:
    token = (load_record(workspace.data / _TOKEN_FILE) or {}).get("token")
    return token if isinstance(token, str) and len(token) >= _SHORTEST_TOKEN else None


def _is_the_token(workspace: Workspace, given: str) -> bool:
    """True if this is the current token. It is read each time, so replacing it locks the old one out at once."""
    try:
        token = os.environ.get(TOKEN_VARIABLE) or _stored_token(workspace)
    except (OSError, UserError):
        return False
    return token is not None and hmac.compare_digest(given.encode(), token.encode())


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket, or raise a UserError that says why not."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        why = cause(error).partition(" (while")[0] if isinstance(error, OSError) else "that is not an address"
        raise UserError(f"Cannot listen on {host}, port {port}: {why}.", hint="Try another --host or --port.") from None


def bracket_ipv6(host: str) -> str:
    """Put an IPv6 address in brackets, as a URL needs."""
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host


def is_loopback(host: str) -> bool:
    return host in _LOOPBACK


def allowed_names(host: str, others: Sequence[str]) -> list[str]:
    """Return the host names that a request may use. Any other is a web page's, by DNS rebinding."""
    own = [socket.gethostname()] if host in _EVERY_ADDRESS else [host]
    return [bracket_ipv6(name) for name in dict.fromkeys([*others, *own, *_LOOPBACK])]


def serve(server: MCPServer, listener: socket.socket, workspace: Workspace, names: Sequence[str]) -> None:
    """Serve MCP over HTTP on the socket until interrupted, only to requests with the token."""
    hosts = [form for name in names for form in (name, f"{name}:*")]
    security = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    )
    app = server.streamable_http_app(
        stateless_http=True, json_response=True, max_request_body_size=LARGEST_REQUEST, transport_security=security
    )
    config = uvicorn.Config(
        _require_token(workspace, app), log_level="warning", ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
    )
    uvicorn.Server(config).run([listener])


def _require_token(workspace: Workspace, app: ASGIApp) -> ASGIApp:
    """Wrap an ASGI app so that it answers 401 to any request without the token."""

    async def check_token(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not _is_the_token(workspace, given.strip()):
                refusal = PlainTextResponse("This server needs its token.", 401, {"WWW-Authenticate": "Bearer"})
                await refusal(scope, receive, send)
                return
        await app(scope, receive, send)

    return check_token
