"""Made-up transcripts and exports, in the shapes that the real ones have."""

import json
import os
import sys
import uuid
from datetime import timedelta
from itertools import count

from lamina.core import clock
from lamina.core.workspace import git

_numbers = count(1)


class Talk:
    """A Claude Code session. Each call appends to its file, a second after the one before."""

    def __init__(self, project, cwd=None, branch=None):
        self.branch = branch
        self.id, self.cwd = str(uuid.UUID(int=next(_numbers) << 96)), cwd or project.root
        self.path = project.workspace.homes.claude_project(self.cwd) / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._ticks = count(1)

    def raw(self, content):
        with self.path.open("ab") as file:
            file.write(content)
        os.utime(self.path, (clock.now().timestamp() + 300,) * 2)
        return self

    def record(self, kind, **fields):
        time = (clock.now() + timedelta(seconds=next(self._ticks))).isoformat().replace("+00:00", ".000Z")
        common = {
            "type": kind,
            "uuid": f"u{next(_numbers)}",
            "sessionId": self.id,
            "cwd": str(self.cwd),
            "timestamp": time,
        }
        branch = self.branch or git.current_branch(self.cwd) or "main"
        return self.raw(json.dumps(common | {"gitBranch": branch} | fields).encode() + b"\n")

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def claude(self, text, tokens=1_000, **fields):
        usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10}
        return self.record("assistant", message={"content": [{"type": "text", "text": text}], "usage": usage}, **fields)

    def tool(self, name, output="ok", failed=False, outcome=None, **given):
        call = f"call{next(_numbers)}"
        self.record("assistant", message={"content": [{"type": "tool_use", "id": call, "name": name, "input": given}]})
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}], toolUseResult=outcome
        )

    def sends_draft(self, text):
        return self.tool("mcp__lamina__propose_wrap_up", text=text)

    def edit(self, name, **options):
        return self.tool("Edit", file_path=str(self.cwd / name), **options)

    def todos(self, done=(), waiting=()):
        states = [(done, "completed"), (waiting, "pending")]
        return self.tool(
            "TodoWrite", todos=[{"content": text, "status": status} for texts, status in states for text in texts]
        )


def export(*titles):
    def conversation(number, title):
        when = {"created_at": f"2026-03-0{number}T10:00:00.000000Z"}
        parts = [{"type": "thinking", "thinking": "hidden"}, {"type": "text", "text": f"An answer on {title}"}]
        messages = [
            {"uuid": f"m{number}a", "sender": "human", "text": f"Tell me about {title}", "content": [], **when},
            {"uuid": f"m{number}b", "sender": "assistant", "text": "placeholder", "content": parts, **when},
        ]
        return {"uuid": f"conversation-{number}", "name": title, "chat_messages": messages, **when}

    return json.dumps([conversation(number, title) for number, title in enumerate(titles, 1)])


def set_up_drafter(home, script, timeout=30):
    (home / "lamina").mkdir(exist_ok=True)
    command = json.dumps([sys.executable, "-c", script])
    (home / "lamina" / "config.toml").write_text(f"[drafter]\ncommand = {command}\ntimeout = {timeout}\n")
