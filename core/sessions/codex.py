"""Reads a Codex rollout. Each line is put as Claude Code would have, so that one reader decides what it means.

What was said comes from the events alone: the model's own messages repeat it, among injected instructions. Older
rollouts have a kind of event for each thing, and newer ones have `item_completed`.
"""

import shlex
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct, field

from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions import codex_files, records
from lamina.core.sessions.codex_lines import Line, Payload, as_object, as_string, parse_line, path_of, text_of
from lamina.core.sessions.prompts import INTERRUPTED, REJECTED
from lamina.core.sessions.reader import TranscriptReader
from lamina.core.sessions.records import Message, MessagePart, Record, Usage
from lamina.core.sessions.shown_files import located, shown_by
from lamina.core.text.regex import regex

_Call = tuple[str, dict[str, Any]]
"""One of Claude Code's tools, with its input."""
_INJECTED = ("<user_instructions>", "<environment_context>", "# AGENTS.md instructions", "<hook_prompt", "<skill>")
_AFTER_THE_EDITORS_PART = "## My request for Codex:"
_PATCH = "*** Begin Patch"
_PATCHED = regex(r"(?m)^\*\*\* (Add|Update|Delete|Move) (?:File|to): (.+?)\r?$")
_HEADER = regex(r"(?s)(?:Command|Chunk ID|Wall time|Exit code):.{0,20000}?\nOutput:\n")
_EXIT_CODE = regex(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,12})")
_STILL_RUNS = regex(r"(?m)^Process running with session ID (\d+)")
_JS_STRING = regex(r"""(?s)(workdir["']?\s*:\s*)?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|`((?:[^`\\]|\\.)*+)`)""")
_JS_ESCAPE = regex(r"(?s)\\(.)")
_NOW_ON = regex(r"(?m)^(?:Switched to (?:a new |and reset )?branch '(\S+)'|\[(\S+) [0-9a-f]{7,}\] )")
_ELSEWHERE = regex(r"\b(?:cd|pushd|ssh) | -C ")
_LONGEST_CHAIN = 100


class _OpenCall(Struct, array_like=True, gc=False):
    parts: int
    """A patch is a call for each of its files."""
    folder: str
    may_switch_branch: bool


class RolloutReader(TranscriptReader, gc=False):
    """A Codex session, and all that is needed to go on reading its rollout."""

    folder: str = ""
    branch: str = ""
    turn: str = ""
    time: str = ""
    calls: dict[str, _OpenCall | None] = field(default_factory=dict)
    """None once it has ended. Both a call and an event may tell of one command."""
    running: dict[str, str] = field(default_factory=dict)
    """The call that started each process which outlasted it."""
    lacks_history: bool = False

    def open(self, path: Path) -> AbstractContextManager[BinaryIO]:
        return codex_files.opened(path)

    def read_on(self, path: Path) -> None:
        self.session.summary.origin = "codex"
        if not self.offset:
            self._begin(path, None, 0)
            self.line = 0
        super().read_on(path)
        if self.lacks_history and self.session.blocks:  # nobody can tell what was read in the part that is gone
            first = self.session.blocks[0]
            first.tag = max(first.sensitivity, Sensitivity.UNREADABLE).name
        self._set_title_by_rank("custom-title", codex_files.title_of(path, self.stated_id))

    def _begin(self, path: Path, later: Payload | None, depth: int) -> None:
        """Take in a rollout's first line, after the history that a fork or a rewind has left in earlier files."""
        with self.open(path) as stream:
            first = next(
                (found for line, _ in islice(records.lines(stream), 1) for found in parse_line(line) or ()), None
            )
        if first is None or first.type != "session_meta":
            self.lacks_history |= later is not None
            return
        about, summary = first.payload, self.session.summary
        if base := about.history_base:
            earlier = codex_files.earlier_rollout(path, base.thread_id) if depth < _LONGEST_CHAIN else None
            self.lacks_history |= earlier is None
            if earlier:
                self._begin(earlier, about, depth + 1)
                self._read_history(earlier, base.end_byte_offset, is_rewound=self.stated_id == about.id)
        self.stated_id = about.id or ""
        self.folder = summary.cwd = about.cwd or ""
        self.branch = (about.git and about.git.branch) or ""
        summary.is_scripted = about.source in ("exec", "mcp")

    def _read_history(self, path: Path, end: int, *, is_rewound: bool) -> None:
        """Read an earlier file up to `end`. If it is this same session's, the rest is what the user took back."""
        exchanges, offset, kept = self.session.blocks, 0, None
        self.line = 0
        with self.open(path) as stream:
            for line, length in records.lines(stream):
                if offset >= end and kept is None:
                    kept = len(exchanges)
                    if not is_rewound:
                        break
                offset += length
                self.line += 1
                for record in self.records_in(line) or ():
                    self._add_record(record, line)
        for exchange in exchanges[kept:] if kept is not None else ():
            exchange.is_taken_back = True

    def _add_record(self, record: Record, line: bytes) -> None:
        # Tags are looked for in the record, since the line may have a tool's output as JSON inside JSON.
        super()._add_record(record, msgspec.json.encode(record.message) if b"ensitivity" in line else b"")

    def records_in(self, line: bytes) -> list[Record] | None:
        with suppress(RecursionError):
            if (found := parse_line(line)) is not None:
                return [record for each in found for record in self._translated(each)]
        return None

    def _translated(self, line: Line) -> Iterator[Record]:
        payload, self.time = line.payload, line.timestamp
        if self.turn < self.stated_id and (began := codex_files.made_at_ns(self.turn)):
            # An older fork repeats its parent's turns, all with the time of the fork.
            self.time = datetime.fromtimestamp(began / 1e9, UTC).isoformat()
        if line.type == "turn_context":
            self.folder = path_of(payload.cwd) or self.folder
        elif line.type == "compacted":
            yield Record("system", "compact_boundary")
        elif line.type == "response_item":
            yield from self._of_the_model(payload)
        elif line.type == "event_msg":
            yield from self._of_an_event(payload.item or payload)

    def _of_an_event(self, event: Payload) -> Iterator[Record]:
        kind, name = event.type, event.call_id or event.id or ""
        if kind in ("user_message", "UserMessage"):
            yield from self._prompt(event.id, event.message or text_of(event.content))
        elif kind in ("agent_message", "AgentMessage", "Plan"):
            yield self._record("assistant", event.message or event.text or text_of(event.content))
        elif kind in ("exec_command_end", "CommandExecution"):
            yield from self._call(name, _of_a_command(event.command), path_of(event.cwd))
            yield from self._result(name, event.aggregated_output or "", event.exit_code, event.status)
        elif kind in ("patch_apply_end", "FileChange"):
            changes = (event.changes or {}).items()
            files = [(str(change.get("type")), file) for file, change in changes]
            files += [("move", moved) for _, change in changes if isinstance(moved := change.get("move_path"), str)]
            yield from self._call(name, _of_a_patch(files))
            yield from self._result(name, event.stderr or "", None, event.status)
        elif kind in ("mcp_tool_call_end", "McpToolCall"):
            call = event.invocation or event
            yield from self._call(name, [(f"mcp__{call.server}__{call.tool}", as_object(call.arguments))])
            result = as_object(event.result)
            yield from self._result(name, text_of(result), int("Err" in result), event.status)
        elif kind == "task_started":
            self.turn = event.turn_id or ""
            self.session.summary.window = event.model_context_window or self.session.summary.window
        elif kind == "token_count" and event.info and (used := event.info.last_token_usage) and used.input_tokens:
            yield Record("assistant", message=Message(usage=Usage(used.input_tokens)))
        elif kind == "turn_aborted":
            yield self._record("user", INTERRUPTED)
        elif kind == "thread_rolled_back":
            standing = [each for each in self.session.blocks if each.is_prompt and not each.is_taken_back]
            for exchange in standing[::-1][: max(0, event.num_turns)]:
                exchange.is_taken_back = True

    def _prompt(self, name: str | None, text: str) -> Iterator[Record]:
        if text.startswith(_INJECTED):
            return
        attached, _, typed = text.partition(_AFTER_THE_EDITORS_PART) if text.startswith("# ") else ("", "", "")
        # A fork keeps a turn's ID, so this is the same there.
        name = name or f"{self.turn or self.time}-{len(self.session.blocks)}-{zlib.crc32(text.encode()):x}"
        yield self._record("user", typed or text, name=name)
        yield from self._shown(attached if typed else "")

    def _of_the_model(self, item: Payload) -> Iterator[Record]:
        name = item.call_id or ""
        if item.type.endswith("_output"):
            yield from self._output(name, item.output)
        elif item.type.endswith("_call"):
            yield from self._tool_call(name, item)
        elif item.type == "agent_message":  # a subagent's report
            yield from self._shown(text_of(item.content))
        elif item.role == "user" and (text := text_of(item.content)).startswith("<user_shell_command>"):
            yield from self._named_by([text.partition("<command>")[2].partition("</command>")[0]], [self.folder])
            yield from self._shown(text)

    def _tool_call(self, name: str, item: Payload) -> Iterator[Record]:
        given, tool = as_object(item.arguments or item.action or item.input), item.name or ""
        script = item.input if isinstance(item.input, str) else as_string(given.get("input"))
        folder = located(as_string(given.get("workdir") or given.get("working_directory")), self.folder)
        if (item.namespace or tool).startswith("mcp__"):
            server = f"{item.namespace.rstrip('_')}__" if item.namespace else ""
            yield from self._call(name, [(server + tool, given)])
        elif tool == "apply_patch":
            yield from self._call(name, _of_a_patch(_PATCHED.findall(script)))
        elif tool == "update_plan" and isinstance(steps := given.get("plan"), list):
            todos = [{"content": each.get("step"), "status": each.get("status")} for each in map(as_object, steps)]
            yield from self._call(name, [("TodoWrite", {"todos": todos})])
        elif tool == "write_stdin":
            self.running[name] = self.running.get(str(given.get("session_id")), name)
            yield from self._named_by([as_string(given.get("chars"))], [self.folder])
        elif command := given.get("cmd") or given.get("command"):
            yield from self._call(name, _of_a_command(command), folder)
        elif file := as_string(given.get("file_path") or given.get("path")):
            yield from self._call(name, [("Read", {"file_path": file})])
        elif script:
            yield from self._script(name, script)

    def _script(self, name: str, script: str) -> Iterator[Record]:
        """Note what a script may read. Its commands have events too, but only once they have ended."""
        texts, folders = list[str](), [self.folder]
        for is_a_folder, *forms in _JS_STRING.findall(script):
            text = _JS_ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], "".join(forms))
            if is_a_folder:
                folders.append(located(text, self.folder))
            elif _PATCH not in text:
                texts.append(f"cat {text}" if " " not in text else text)
        if "lamina__" in script and "exec_command" not in script and "write_stdin" not in script:
            self.calls[name] = _OpenCall(0, "", False)  # it gets only what Lamina has let out
        else:
            yield from self._named_by(texts, folders)

    def _output(self, name: str, output: object) -> Iterator[Record]:
        name, text = self.running.pop(name, name), text_of(output)
        header = found[0] if (found := _HEADER.match(text)) else ""
        if process := _STILL_RUNS.search(header):
            self.running[process[1]] = name
            yield from self._shown(text)
            return
        stated = as_object(as_object(output).get("metadata")).get("exit_code")
        code = int(found[1]) if (found := _EXIT_CODE.search(header)) else stated if isinstance(stated, int) else None
        was_refused = code is None and ("rejected by user" in text[:300] or text.startswith("aborted by user"))
        has_failed = code is None and text.startswith(("apply_patch verification failed", "exec_command failed"))
        yield from self._result(name, text[len(header) :], code, "declined" if was_refused else "failed" * has_failed)

    def _call(self, name: str, calls: list[_Call], folder: str = "") -> Iterator[Record]:
        """Yield the record of a call, unless it is known already."""
        if name and name in self.calls:
            return
        folder, parts = folder or self.folder, []
        for number, (tool, given) in enumerate(calls):
            if tool in ("Read", "Edit"):
                given = {"file_path": located(given["file_path"], folder)}
            parts.append(MessagePart("tool_use", id=f"{name} {number}", name=tool, input=_raw(given)))
        command = "".join(given["command"] for tool, given in calls if tool == "Bash")
        is_git_here = "git " in command and folder == self.folder and not _ELSEWHERE.search(command)
        self.calls[name] = _OpenCall(len(parts), folder, is_git_here)
        yield self._record("assistant", parts, folder)

    def _result(self, name: str, text: str, code: int | None, status: str | None) -> Iterator[Record]:
        """Yield the record that ends a call. Output that ends none can still show a file."""
        if (call := self.calls.get(name)) is None:
            yield from self._shown(text)
            return
        self.calls[name] = None
        if call.may_switch_branch and (branches := _NOW_ON.findall(text)):
            self.branch = "".join(branches[-1])
        content = _raw(REJECTED[0] if status == "declined" else f"Exit code {code}\n{text}" if code else text)
        has_failed = bool(code) or status in ("failed", "declined")
        parts = [
            MessagePart("tool_result", tool_use_id=f"{name} {number}", is_error=has_failed, content=content)
            for number in range(call.parts)
        ]
        yield self._record("user", parts, call.folder)

    def _named_by(self, commands: list[str], folders: list[str]) -> Iterator[Record]:
        """Yield a read of each file that these commands may print, in any of these folders."""
        names = {located(name, folder) for each in commands for name in shown_by(each) for folder in folders}
        reads = [MessagePart("tool_use", name="Read", input=_raw({"file_path": mask(name)})) for name in sorted(names)]
        yield from [self._record("assistant", reads)] if reads else ()

    def _shown(self, text: str) -> Iterator[Record]:
        """Yield a search that gave this text, which counts for the files and tags in it and for nothing else."""
        if text:
            yield self._record("assistant", [MessagePart("tool_use", name="Grep", input=_raw({}))])
            yield self._record("user", [MessagePart("tool_result", content=_raw(text))])

    def _record(self, kind: str, content: str | list[MessagePart], folder: str = "", name: str | None = None) -> Record:
        message, cwd = Message(content=content), folder or self.folder
        return Record(kind, uuid=name, timestamp=self.time, cwd=cwd, git_branch=self.branch, message=message)


def _of_a_command(command: object) -> list[_Call]:
    """Return the calls that a command amounts to. It is a text, or the arguments of a shell or another program."""
    words = [str(word) for word in command] if isinstance(command, list) else [as_string(command)]
    is_a_line = len(words) == 1 or (len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c"))
    text = words[-1] if is_a_line else shlex.join(words)
    patch = _of_a_patch(_PATCHED.findall(text)) if _PATCH in text else []
    return patch if patch and text.startswith("apply_patch") else [("Bash", {"command": text}), *patch]


def _of_a_patch(files: list[tuple[str, str]]) -> list[_Call]:
    """Return an edit for each file, and a read unless it is new: a patch quotes the lines around its changes."""
    reads: list[_Call] = [("Read", {"file_path": file}) for how, file in files if how.lower() != "add"]
    return reads + [("Edit", {"file_path": file}) for _, file in files]


def _raw(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))
