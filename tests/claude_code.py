"""Calling a project's hooks and MCP server as Claude Code does: by the commands that it was given, as processes."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.connect.api import Choices, record
from tests.support import CHECKOUT
from tests.transcripts import Talk

PROGRAM = str(Path(sys.executable).with_name("lamina"))


def plugin_folder():
    return Path(os.environ["CLAUDE_CONFIG_DIR"]) / "skills" / "lamina"


def commands_for(project, event):
    """Return the plugin's command for an event, and then those in the project's settings."""
    found = []
    for path in (plugin_folder() / "hooks/hooks.json", *sorted(project.root.glob(".claude/settings*.json"))):
        groups = (json.loads(path.read_text()) if path.exists() else {}).get("hooks", {}).get(event, [])
        hooks = [each for group in groups for each in group["hooks"]]
        found += [shlex.join([each["command"], *each["args"]]) if "args" in each else each["command"] for each in hooks]
    return found


def connect_as_released(project):
    """Connect a project as the first release did: with the hooks, the server and the skill in its own files."""
    staging, root = Staging(project.workspace), project.root
    events = ("SessionStart", "Stop", "PostToolUse", "PostToolUseFailure", "PreCompact", "SessionEnd")
    added = {
        ".claude/settings.local.json": ("hooks", {each: [{"hooks": [{"type": "command", "command": f"{PROGRAM} hook"}]}] for each in events}),
        ".mcp.json": ("mcpServers", {"lamina": {"type": "stdio", "command": PROGRAM, "args": ["mcp"]}}),
    }  # fmt: skip
    for name, (key, entries) in added.items():
        settings = json.loads(staging.text(root / name) or "{}")
        for entry, value in entries.items():
            known = settings.setdefault(key, {}).get(entry)
            settings[key][entry] = known + value if known else value
        staging.write(root / name, json.dumps(settings, indent=2))
    [skill] = (CHECKOUT / "tests/fixtures/release-0.1").glob("**/lamina-wrap-up/SKILL.md")
    staging.write(root / ".claude/skills/lamina-wrap-up/SKILL.md", skill.read_text())
    staging.write(root / ".gitignore", staging.text(root / ".gitignore") + ".claude/settings.local.json\n")
    staging.tags["connection"] = ["on"]
    project.apply(staging.change_set("Connect to Claude Code"))
    record(project.workspace, Choices())


def run_hook(command, cwd, content, **variables):
    """Whatever it is given, a hook ends with 0 and complains to nobody."""
    path = os.pathsep.join([str(Path(PROGRAM).parent), os.environ["PATH"]])
    environment = os.environ | {"CLAUDECODE": "1", "PATH": path} | variables
    result = subprocess.run(
        ["sh", "-c", command], cwd=cwd, input=content, env=environment, capture_output=True, timeout=30
    )
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


class ClaudeCode(Talk):
    """A session that fires the hooks as well as writing its transcript."""

    def __init__(self, project, cwd=None, **variables):
        super().__init__(project, cwd)
        self.project, self.variables = project, {"CLAUDE_PROJECT_DIR": str(self.cwd)} | variables

    def event(self, name, **fields):
        common = {
            "session_id": self.id,
            "transcript_path": str(self.path),
            "cwd": str(self.cwd),
            "hook_event_name": name,
        }
        return json.dumps(common | fields, ensure_ascii=False).encode()

    def fire(self, name, **fields):
        commands = commands_for(self.project, name)
        return "".join(run_hook(each, self.cwd, self.event(name, **fields), **self.variables) for each in commands)

    def starts(self, source="startup"):
        output = self.fire("SessionStart", source=source)
        assert len(output) < 10_000
        return json.loads(output)["hookSpecificOutput"]["additionalContext"]

    def runs(self, command, error=None):
        self.tool("Bash", error or "ok", failed=bool(error), command=command)
        outcome = {"error": error} if error else {"tool_response": {"stdout": "ok", "stderr": ""}}
        name = "PostToolUseFailure" if error else "PostToolUse"
        assert self.fire(name, tool_name="Bash", tool_input={"command": command}, **outcome) == ""
        return self

    def stops(self, text, *, lagging=False):
        if not lagging:
            self.claude(text)
        told = json.loads(self.fire("Stop", stop_hook_active=False, last_assistant_message=text) or "{}")
        self.notice = told.pop("systemMessage", "")
        assert told == {}
        return self


@asynccontextmanager
async def mcp_client(project, **variables):
    from mcp import Client, StdioServerParameters

    entry = json.loads((plugin_folder() / ".mcp.json").read_text())["mcpServers"]["lamina"]
    homes = {name: os.environ[name] for name in ("LAMINA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    environment = homes | {"CLAUDE_PROJECT_DIR": str(project.root)} | variables
    async with Client(StdioServerParameters(command=entry["command"], args=entry["args"], env=environment)) as client:
        yield client


async def ask(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert bool(result.is_error) == fails, result.content
    return result.structured_content or result.content[0].text
