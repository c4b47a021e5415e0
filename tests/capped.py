"""Using Lamina in a child process that the system ends if it takes too much memory or CPU time."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import CHECKOUT, Folder

MEMORY = 1_500_000_000
CPU_SECONDS = 90


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def capped(project, **steps):
    """Each step is a command, with `<` before a file for its input; or `app` and keys; or `tool`, a name and arguments."""
    pytest.importorskip("resource")
    command = [sys.executable, "-m", "tests.capped", str(project.root)]
    child = subprocess.run(command, cwd=CHECKOUT, input=json.dumps(steps, default=str), capture_output=True, text=True)
    assert child.returncode == 0, child.stderr[-3_000:]
    return {name: Outcome(*outcome) for name, outcome in json.loads(child.stdout).items()}


async def _in_the_app(project, keys):
    from tests.tui.driver import opened

    async with opened(project) as person:
        screens = [person.screen]
        for key in keys:
            await person.press(key)
            screens.append(person.screen)
        return 0, "\n".join(screens), person.told


async def _through_the_server(project, tool, arguments):
    from mcp import Client

    from lamina.agent.server import build_server

    async with Client(build_server(project.workspace)) as client:
        result = await client.call_tool(tool, arguments)
    return int(bool(result.is_error)), result.content[0].text, ""


def _take(project, step):
    if step[0] == "app":
        return asyncio.run(_in_the_app(project, step[1:]))
    if step[0] == "tool":
        return asyncio.run(_through_the_server(project, *step[1:]))
    arguments, given = (step[:-2], Path(step[-1]).read_bytes()) if "<" in step else (step, None)
    result = project.run(*arguments, input=given, code=(0, 1))
    return result.exit_code, result.stdout, result.stderr


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    folder = Folder(Path(sys.argv[1]))
    print(json.dumps({name: _take(folder, step) for name, step in json.load(sys.stdin).items()}))
