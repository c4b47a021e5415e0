"""Calling a project's hooks and MCP server as Claude Code does: by the commands in its settings, as processes."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.transcripts import Talk

PROGRAM = str(Path(sys.executable).with_name("lamina"))


def commands_for(project, event):
    found = []
    for name in (".claude/settings.local.json", ".claude/settings.json"):
        settings = json.loads(project.read(name)) if (project.root / name).exists() else {}
        found += [each["command"] for group in settings.get("hooks", {}).get(event, []) for each in group["hooks"]]
    return found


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

    entry = json.loads(project.read(".mcp.json"))["mcpServers"]["lamina"]
    environment = entry.get("env", {}) | {"CLAUDE_PROJECT_DIR": str(project.root)} | variables
    async with Client(StdioServerParameters(command=entry["command"], args=entry["args"], env=environment)) as client:
        yield client


async def ask(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert bool(result.is_error) == fails, result.content
    return result.structured_content or result.content[0].text
