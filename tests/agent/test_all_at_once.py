"""The app, hooks, the MCP server and commands write to one workspace at once. LAMINA_WRITES=1000 goes on for longer."""

import asyncio
import os
import random
import re
import string
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

from lamina.core.changes.history import History
from lamina.core.changes.pending import is_pending
from tests.claude_code import ClaudeCode, mcp_client
from tests.mishaps import Mishap, with_mishap
from tests.support import CHECKOUT
from tests.tui.driver import in_the_app, opened
from tests.writer import by_hook

WRITES = int(os.environ.get("LAMINA_WRITES", 300))  # each reads all before it, so the time goes with the square
PERCENT = {"app": 2, "server": 18, "hook": 20, "other hook": 20, "command": 20, "other command": 20}


def lessons(seed, count):
    """No two have a word in common, so none is taken for a repeat."""
    chance = random.Random(seed)
    return [" ".join("".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(3)) for _ in range(count)]


async def through_the_app(project, texts):
    async with opened(project) as person:
        for text in texts:
            await person.press("n")
            await person.type(text)
            await person.press("tab", *"fact", "enter", "enter", "enter")
            assert person.at == "HomeScreen", person.screen


async def through_the_server(project, texts):
    async with mcp_client(project) as client:
        for text in texts:
            # On a crowded machine the server may give up waiting. It says so, and Claude asks again.
            while (result := await client.call_tool("propose", {"text": text})).is_error:
                assert "Another Lamina has been writing" in result.content[0].text


@pytest.mark.slow
@in_the_app
async def test_hundreds_of_writes_from_all_sides_at_once_all_land(kiln):
    texts = {name: lessons(name, WRITES * percent // 100) for name, percent in PERCENT.items()}
    kiln.write(".claude/learnings/clay.md", "# Clay\n\n- Wedge it well\n")
    kiln.write("facts/stack.md", "# Stack\n\n- Python\n")

    with ExitStack() as running:
        writers = []
        for name in ("hook", "other hook", "command", "other command"):
            command = [sys.executable, "-m", "tests.writer", name.split()[-1], str(kiln.root)]
            writer = running.enter_context(subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, text=True))
            running.callback(writer.kill)
            writer.stdin.write("\n".join(texts[name]))
            writer.stdin.close()
            writers.append(writer)
        await asyncio.gather(through_the_app(kiln, texts["app"]), through_the_server(kiln, texts["server"]))
        assert [writer.wait() for writer in writers] == [0] * 4
    ClaudeCode(kiln).stops("Done.")  # what a hook could not wait for is queued for the next turn

    names = [name for name in kiln.names("**/*.md") if not name.startswith(".git/")]
    found = Counter(re.findall(r"(?i)\b[a-z]{8} [a-z]{8} [a-z]{8}\b", "\n".join(map(kiln.read, names)).lower()))
    assert {text: found[text] for share in texts.values() for text in share if found[text] != 1} == {}

    # Each change began where the one before it ended, so none wrote over another.
    history, latest = History(kiln.workspace), {}
    numbers = [int(entry.id) for entry in history.entries()][::-1]
    assert numbers == list(range(1, len(numbers) + 1))
    for change in (change for number in numbers for change in history.change_set(str(number)).changes):
        assert latest.get(change.path, change.before) == change.before
        latest[change.path] = change.after
    assert all(path.read_bytes() == content for path, content in latest.items())
    assert not is_pending(kiln.workspace)


def test_a_lesson_is_queued_although_another_hook_removes_the_empty_queue(kiln):
    class QueueRemoved(Mishap):
        def suits(self, step):
            return step.kind == "create" and "/queue/lessons/" in step.path

        def strike(self, step):
            os.rmdir(os.path.dirname(step.path))

    def work():
        by_hook(kiln.root, "clay", "Wedge it twice")
        return kiln.run("ls")

    assert with_mishap(QueueRemoved(), 0, [kiln.workspace.data], work).step
    assert "Wedge it twice" in kiln.read(".claude/learnings/clay.md")
