"""Writes Codex rollouts as the client does, in either of its two forms."""

import itertools
import json
from datetime import timedelta

from lamina.core import clock

_numbers = itertools.count(1)


def new_id():
    """Return an ID as Codex makes them: it begins with the time."""
    number = next(_numbers)
    time = f"{int(clock.now().timestamp() * 1000) + number % 30_000:012x}"
    return f"{time[:8]}-{time[8:]}-7000-8000-{number:012x}"


class Rollout:
    """`form` is "items" for the newer records, and "events" for the older ones."""

    def __init__(self, project, form="items", *, cwd=None, id=None, **about):
        self.form, self.cwd, self.id, self.moment = form, str(cwd or project.root), id or new_id(), clock.now()
        self.file_id = new_id() if id else self.id
        folder = project.workspace.homes.codex / "sessions" / f"{self.moment:%Y/%m/%d}"
        folder.mkdir(parents=True, exist_ok=True)
        name = f"{self.id}_{self.file_id}" if id else self.id
        self.path = folder / f"rollout-{self.moment:%Y-%m-%dT%H-%M-%S}-{name}.jsonl"
        self.line(
            "session_meta", **{"id": self.id, "cwd": self.cwd, "source": "cli", "git": {"branch": "main"}} | about
        )
        self._message("developer", "<permissions instructions>Ask the gaffer.</permissions instructions>")
        self._message("user", "# AGENTS.md instructions for here\n\nName every glaze in Latin.")

    @property
    def end(self):
        """What a fork or a rewind from here states as its `history_base`."""
        return {"thread_id": self.file_id, "end_byte_offset": self.path.stat().st_size}

    def line(self, kind, **payload):
        self.moment += timedelta(seconds=1)
        record = {"timestamp": f"{self.moment:%Y-%m-%dT%H:%M:%S}.000Z", "type": kind, "payload": payload}
        with self.path.open("a") as file:
            print(json.dumps(record, separators=(",", ":")), file=file)
        return self

    def event(self, kind, **payload):
        return self.line("event_msg", type=kind, **payload)

    def item(self, kind, **item):
        return self.event("item_completed", item={"type": kind, "id": new_id()} | item)

    def user(self, text):
        self.event("task_started", turn_id=new_id(), model_context_window=1_000)._message("user", text)
        if self.form == "events":
            return self.event("user_message", message=text)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def codex(self, text):
        self._message("assistant", text).event("token_count", info={"last_token_usage": {"input_tokens": 250}})
        if self.form == "events":
            return self.event("agent_message", message=text)
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}])

    def call(self, name, given, output, between=lambda call: None):
        call, kind = new_id(), "custom_tool_call" if isinstance(given, str) else "function_call"
        how = {"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}
        self.line("response_item", type=kind, name=name, call_id=call, **how)
        between(call)
        return self.line("response_item", type=f"{kind}_output", call_id=call, output=output)

    def run(self, command, output="", code=0, folder=None):
        folder = f"{self.cwd}/{folder}" if folder else self.cwd
        ended = {"command": ["/bin/bash", "-lc", command], "aggregated_output": output, "exit_code": code}
        if self.form == "items":
            return self.item("CommandExecution", cwd=f"file://{folder}", **ended)
        return self.call(
            "exec_command",
            {"cmd": command, "workdir": folder},
            f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}",
            lambda call: self.event("exec_command_end", call_id=call, cwd=folder, **ended),
        )

    def patch(self, name, status="completed"):
        ended = {"changes": {f"{self.cwd}/{name}": {"type": "update"}}, "status": status}
        if self.form == "items":
            return self.item("FileChange", **ended)
        text = f"*** Begin Patch\n*** Update File: {name}\n@@\n-a\n+b\n*** End Patch"
        return self.call("apply_patch", text, "", lambda call: self.event("patch_apply_end", call_id=call, **ended))

    def _message(self, role, text):
        return self.line("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])
