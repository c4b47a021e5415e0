"""The demo's sessions, written as Claude Code would write them, and the trend that they would have left."""

import json
import os
import uuid
from datetime import timedelta
from pathlib import Path
from typing import Any

from lamina.core import clock
from lamina.core.doctor.costs import Sample, keep_samples, measure_memory_cost
from lamina.core.layers.memory import Memory
from lamina.core.layers.starter_files import read_bundle
from lamina.core.sessions.observing import LOG
from lamina.core.setup.demo_writing import days_ago
from lamina.core.work.closed import note_closed
from lamina.core.workspace.storage import store
from lamina.core.workspace.workspace import Workspace

_GROWTH = ((39, 0.45), (32, 0.55), (25, 0.6), (18, 0.75), (11, 0.8), (8, 0.9), (2, 0.95))
_OBSERVED_DAYS = (11, 8, 4, 2)
_ROUTINE = """\
Edit | solutions/week{week}.py
Bash | ruff format solutions
Bash | pytest -q | ModuleNotFoundError: No module named 'solutions'
Bash | python -m pytest -q
Bash | rg def solutions
"""
_MINUTES_A_LINE = 3
_TOKENS_A_LINE = 4_700


def write_demo_sessions(workspace: Workspace) -> None:
    """Write the course's transcripts, observations and trend. Its Claude and data folders must be scratch ones."""
    _write_trend(workspace)
    _write_observations(workspace)
    _write_transcripts(workspace, "sessions.txt")


def write_developer_sessions(workspace: Workspace) -> None:
    """Write the developer's transcripts, all closed. Its Claude and data folders must be scratch ones."""
    workspace.register(looking=True)
    for path in _write_transcripts(workspace, "developer_sessions.txt"):
        note_closed(str(workspace.data), path.stem, clock.now().timestamp())


def _write_transcripts(workspace: Workspace, bundle: str) -> list[Path]:
    """Write a transcript for each script, whose label gives its title, its age in days and its branch."""
    folder, paths = workspace.homes.claude_project(workspace.root), []
    folder.mkdir(parents=True, exist_ok=True)
    for label, script in read_bundle(f"setup/demo_files/{bundle}").items():
        title, days, branch = label.split(" | ")
        lines, name = script.splitlines(), uuid.uuid5(uuid.NAMESPACE_URL, title)
        end = days_ago(int(days)) - timedelta(minutes=5) if int(days) else clock.now() - timedelta(minutes=2)
        records: list[dict[str, Any]] = [{"type": "ai-title", "aiTitle": title}]
        for number, line in enumerate(lines, 1):
            moment = end - timedelta(minutes=_MINUTES_A_LINE * (len(lines) - number))
            where = {"cwd": str(workspace.root), "gitBranch": branch, "timestamp": moment.isoformat()}
            for role, part in _messages_of(line, workspace.root):
                message = {"content": [part], "usage": {"input_tokens": _TOKENS_A_LINE * number}}
                records.append({"type": role, "uuid": f"{name}-{len(records)}", "message": message, **where})
        paths.append(path := folder / f"{name}.jsonl")
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        os.utime(path, (end.timestamp(), end.timestamp()))
    return paths


def _write_trend(workspace: Workspace) -> None:
    """Store cost samples, as if the doctor had been run after each of the last sessions."""
    today = measure_memory_cost(Memory(workspace))
    samples = []
    for days, share in _GROWTH:
        tokens = {
            layer: round(cost * (share if layer in ("learnings", "facts", "skill") else 1))
            for layer, cost in today.tokens.items()
        }
        samples.append(Sample(days_ago(days).date(), tokens, round(today.journal_words * share**2), today.status_words))
    keep_samples(workspace, samples)


def _write_observations(workspace: Workspace) -> None:
    """Store a log of tool calls, as if the project had been connected for its last sessions."""
    records = []
    for days in _OBSERVED_DAYS:
        for minute, line in enumerate(_ROUTINE.format(week=7 - days // 7).splitlines()):
            tool, subject, *error = line.split(" | ")
            time = (days_ago(days) - timedelta(minutes=60 - minute)).isoformat()
            record = {"version": 1, "time": time, "session": f"day-{days}", "tool": tool, "subject": subject}
            records.append(record | ({"error": error[0]} if error else {}))
    store(workspace.data / LOG, "".join(f"{json.dumps(record)}\n" for record in records).encode(), durable=False)


def _messages_of(line: str, root: Path) -> list[tuple[str, dict[str, Any]]]:
    """Return the role and content of each message that a script's line stands for."""
    speaker, _, text = line.replace("\\n", "\n").partition(": ")
    command, _, error = text.partition(" => ")
    todos = [
        {"content": each[4:], "status": "completed" if each.startswith("[x]") else "pending"}
        for each in text.split("; ")
    ]
    calls = {
        "edit": ("Edit", {"file_path": str(root / text)}),
        "run": ("Bash", {"command": command}),
        "todo": ("TodoWrite", {"todos": todos}),
    }
    if speaker not in calls:
        return [("user" if speaker == "you" else "assistant", {"type": "text", "text": text})]
    call = ("assistant", {"type": "tool_use", "name": calls[speaker][0], "input": calls[speaker][1]})
    return [call, ("user", {"type": "tool_result", "is_error": True, "content": error})] if error else [call]
