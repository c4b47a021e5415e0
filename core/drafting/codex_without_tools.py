"""Makes `codex exec` run with no tools, hooks or MCP servers, and checks that it does.

Codex has no one switch for that, and a version or a setting can add a tool. So the same command is first pointed at a
port of this process, with an empty question, and what it would send is read.
"""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer
from typing import Any

from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr

FLAGS = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
_FEATURES = (
    "hooks", "plugins", "apps", "memories", "shell_tool", "shell_snapshot", "code_mode", "code_mode_only",
    "multi_agent", "multi_agent_v2", "goals", "view_image", "image_generation", "sleep_tool", "tool_suggest",
    "browser_use", "computer_use", "request_permissions_tool",
)  # fmt: skip
_SETTINGS = (
    *(f"features.{name}=false" for name in _FEATURES),
    "agents.enabled=false",
    "web_search=disabled",
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "notify=[]",
)
# The other tools come with the model, so Codex is given its own list of models without them.
_NO_TOOLS: dict[str, object] = {
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "tool_mode": None,
    "multi_agent_version": None,
}
_HINT = to_translate("Copy the request into a chat, or name another command under [drafter] in your config.")


def without_tools(program: str, folder: Path, run: Callable[[Sequence[str]], str]) -> list[str]:
    """Return the whole command. `run` gives a command's output. Raises UserError if Codex would have a tool."""
    command = [program, *FLAGS, *_as_flags(_SETTINGS)]
    try:
        models = [model | _NO_TOOLS for model in json.loads(run([program, "debug", "models"]))["models"]]
        listed = json.loads(run([program, "mcp", "list", "--json", *_as_flags(_SETTINGS)]))
        servers = [f"mcp_servers.{server['name']}.enabled=false" for server in listed]
    except (ValueError, LookupError, TypeError):
        raise _refusal(tr("it did not list its models and MCP servers")) from None
    (catalogue := folder / "models.json").write_text(json.dumps({"models": models}), encoding="utf-8")
    command += _as_flags([f"model_catalog_json={catalogue}", *servers])
    if not (requests := _requests_of(command, run)):
        raise _refusal(tr("a trial run showed no request"))
    if tools := [tool for request in requests for tool in _tools_in(request)]:
        raise _refusal(tr("it would still have {tools}", tools=", ".join(dict.fromkeys(tools))))
    return [*command, "-"]


def _requests_of(command: list[str], run: Callable[[Sequence[str]], str]) -> list[dict[str, Any]]:
    """Return what the command would send. The stand-in provider asks for no login, so Codex gives it none."""
    requests = []

    class Refuser(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            with suppress(ValueError, LookupError, TypeError):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.extend([request] if isinstance(request["input"], list) else [])
            self.send_error(400)

        def log_message(self, *_: object) -> None:
            pass

    with TCPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        provider = ["name=lamina", f"base_url=http://127.0.0.1:{server.server_address[1]}", "wire_api=responses"]
        settings = ["model_provider=lamina", *(f"model_providers.lamina.{each}" for each in provider)]
        try:
            run([*command, *_as_flags(settings), "Hello"])
        finally:
            server.shutdown()
    return requests


def _tools_in(request: dict[str, Any]) -> list[str]:
    """Return the names of the tools that a request offers, at its top or among its messages."""
    offered = [tool for part in (request, *request["input"]) for tool in part.get("tools") or ()]
    return [str(each.get("name") or each.get("type")) for tool in offered for each in tool.get("tools") or [tool]]


def _as_flags(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _refusal(why: str) -> UserError:
    return UserError(tr("Nothing was sent to Codex, which must run without tools: {why}.", why=why), hint=tr(_HINT))
