"""What Claude's tool calls say about the work: files, commands, commits, to-dos, choices and errors that were fixed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct, field

from lamina.core.privacy.credentials import mask
from lamina.core.sessions.draft_key import draft_key
from lamina.core.sessions.model import ASIDE, DECLINED, CommandFix, Exchange, Task, ToolCall
from lamina.core.sessions.observing import brief_error
from lamina.core.sessions.prompts import rejection_reason
from lamina.core.sessions.records import MessagePart, Record
from lamina.core.sessions.shown_files import located, shown_by, shown_in
from lamina.core.text.regex import regex
from lamina.core.text.words import word_set

_EDITS = word_set("Edit MultiEdit Write NotebookEdit")
_DELEGATES = word_set("Skill Task Agent")
_OTHERS_FOLLOWED = word_set("Bash Read Grep TodoWrite TaskCreate TaskUpdate ExitPlanMode AskUserQuestion")
_SHELLS = word_set("Bash PowerShell Monitor")
_FOLLOWED = _EDITS | _DELEGATES | _OTHERS_FOLLOWED
_COMMITTED = regex(r"^\[[^\]\n]+ [0-9a-f]{7,}\] (.+)", re.MULTILINE)
_ERROR_LINE = regex(
    r"^.{0,80}?(?:\b[A-Z]\w+(?:Error|Exception): |command not found|not recognized|No module named|Permission denied"
    r"|[Uu]n(?:known|recognized) (?:option|argument|command|flag)|Cannot find module|[Mm]issing (?:script|header"
    r"|dependency)"
    r"|\berror(?:\[\w+\])?: ).*",
    re.MULTILINE,
)
_INSTALLS = regex(
    r"\b(?:pip3?|uv|npm|pnpm|yarn|apt|apt-get|brew|cargo|poetry|gem|dnf|conda) (?:-\S+ )*(?:install|add) +[\w@-]"
)
_OPENS_A_REQUEST = regex(r"\b(?:pr|mr) create\b|create_(?:pull|merge)_request")
_REQUEST_LINK = regex(r"https://[\w.-]+/[\w./-]{1,200}/(?:pull|pull-requests|merge_requests)/\d+")
_LONGEST_COMMAND = 400
_OUTPUT_READ = 6_000
_FAILURES_KEPT = 4


class TranscriptPlace(NamedTuple):
    """Where in the transcript a record is, and where in the project Claude was."""

    line: int
    folder: str
    relative: Callable[[str], str]


class _Todo(Struct, gc=False):
    content: str = ""
    status: str = ""


class _Input(Struct, gc=False):
    file_path: str = ""
    notebook_path: str = ""
    path: str = ""
    command: str = ""
    plan: str = ""
    text: str = ""
    skill: str = ""
    subagent_type: str = ""
    subject: str = ""
    status: str = ""
    task_id: str | int = field(default="", name="taskId")
    todos: list[_Todo] = field(default_factory=list)


class _ToolResult(Struct, gc=False):
    answers: dict[str, str | list[str]] = field(default_factory=dict)
    task: dict[str, str | int | None] = field(default_factory=dict)
    plan: str | None = None


class _WaitingCall(Struct, array_like=True, gc=False):
    name: str
    subject: str
    line: int


class _FailedCommand(Struct, array_like=True, gc=False):
    command: str
    error: str
    edited: list[str]
    installed: str = ""


_decode_input = msgspec.json.Decoder(_Input).decode
_decode_outcome = msgspec.json.Decoder(_ToolResult).decode
_decode_output = msgspec.json.Decoder(str | list[MessagePart] | None).decode


class Tools(Struct, gc=False):
    """Follows calls to their results. It is saved with the session, so that reading can resume at any line."""

    waiting: dict[str, _WaitingCall] = field(default_factory=dict)
    todos: dict[str, bool] = field(default_factory=dict)
    task_names: dict[str, str] = field(default_factory=dict)
    failures: list[_FailedCommand] = field(default_factory=list)

    def called(self, part: MessagePart, exchange: Exchange, place: TranscriptPlace) -> None:
        """Record a tool call in its exchange, and keep it until its result arrives."""
        if part.name in _SHELLS:
            part = msgspec.structs.replace(part, name="Bash")
        if part.name not in _FOLLOWED:
            if part.name.startswith("mcp__"):
                self.waiting[part.id] = _WaitingCall(part.name, "", place.line)
            if part.name.endswith("lamina__propose_wrap_up"):
                with suppress(msgspec.MsgspecError, ValueError):
                    exchange.drafts[draft_key(_decode_input(part.input).text)] = len(exchange.replies)
            return
        try:
            given = _decode_input(part.input)
        except (msgspec.MsgspecError, ValueError, RecursionError):
            return  # the client answers such a call with an error
        subject = ""
        if part.name in ("Read", "Grep"):
            _append_if_new(exchange.read, place.relative(given.file_path or given.path))
            if part.name == "Grep":
                self.waiting[part.id] = _WaitingCall(part.name, "", place.line)
            return
        if part.name in _EDITS:
            subject = place.relative(given.file_path or given.notebook_path)
            subject = subject if subject and subject not in exchange.files else f"\0{subject}"
            _append_if_new(exchange.files, subject.strip("\0"))
        elif part.name == "Bash":
            subject = mask(given.command[: _LONGEST_COMMAND * 4])[:_LONGEST_COMMAND]
            exchange.commands.append(subject)
            _note_shown_files(exchange, shown_by(given.command), place)
        elif part.name in _DELEGATES:
            subject = mask(given.skill or given.subagent_type)[:_LONGEST_COMMAND]
        elif part.name == "TodoWrite":
            self._replace_todos(given.todos, exchange)
        elif part.name == "TaskCreate":
            self._note_task(subject := mask(given.subject), False, exchange)
        elif part.name == "TaskUpdate" and (name := self.task_names.get(str(given.task_id))):
            if given.status == "deleted":
                exchange.dropped_tasks.append(name)
            elif given.status:
                self._note_task(name, given.status == "completed", exchange)
        elif part.name == "ExitPlanMode":
            subject = mask(given.plan.strip())
            if subject:
                exchange.replies.append(subject)  # the reasons for a choice are often only here
        self.waiting[part.id] = _WaitingCall(part.name, subject, place.line)

    def answered(self, part: MessagePart, record: Record, exchange: Exchange, place: TranscriptPlace) -> None:
        """Match a tool's result to its call, and record the outcome in the exchange."""
        call = self.waiting.pop(part.tool_use_id, None)
        output = _output_text(part.content) if part.is_error else None
        is_delegated = call is not None and (call.name in _DELEGATES or call.name.startswith("mcp__"))
        if call and (is_delegated or call.name in ("Grep", "Bash")):
            _note_shown_files(exchange, shown_in(output or _output_text(part.content)), place)
        if call and (is_delegated or call.name in _EDITS or call.name == "Bash"):
            error = output and (brief_error(output) if rejection_reason(output) is None else DECLINED)
            if output is None and _OPENS_A_REQUEST.search(f"{call.name} {call.subject}"):
                note_links(exchange, _output_text(part.content))
            exchange.calls.append(ToolCall(call.name, call.subject.strip("\0"), error, call.line))
        if output is not None:
            self._note_failure(call, output, exchange)
        elif call is None or is_delegated:
            return
        elif call.name in _EDITS:
            for failure in self.failures:
                _append_if_new(failure.edited, call.subject.strip("\0"))
        elif call.name == "Bash":
            self._note_command_success(call.subject, part, exchange)
        elif call.name not in ("TodoWrite", "Grep"):
            self._note_result(call, _parse_tool_result(record.tool_use_result), exchange)

    def _note_failure(self, call: _WaitingCall | None, output: str, exchange: Exchange) -> None:
        """Note a call that failed or was declined, and take back the file or command that it had listed."""
        reason = rejection_reason(output)
        if reason:
            exchange.objections.append(mask(reason))
            exchange.replies.append(ASIDE + exchange.objections[-1])
        if call and call.name in _EDITS and call.subject in exchange.files:  # only this call had named the file
            exchange.files.remove(call.subject)
        elif call and call.name == "Bash" and reason is not None and call.subject in exchange.commands:
            exchange.commands.remove(call.subject)
        elif call and call.name == "Bash" and (error := _ERROR_LINE.findall(output[-_OUTPUT_READ:])):
            earlier = [failure for failure in self.failures[-_FAILURES_KEPT:] if failure.command != call.subject]
            self.failures = [*earlier, _FailedCommand(call.subject, mask(error[-1].strip())[:200], [])]

    def _note_command_success(self, command: str, part: MessagePart, exchange: Exchange) -> None:
        """Note the commits that a successful command made, and any earlier failure that it fixed."""
        if "commit" in command and "git" in command:
            exchange.commits += [mask(subject.strip()) for subject in _COMMITTED.findall(_output_text(part.content))]
        for failure in self.failures:
            same = failure.command == command
            if not same and _INSTALLS.search(command):
                failure.installed = command
            elif same or (not failure.edited and _is_variant(failure.command, command)):
                if failure.edited or failure.installed or not same:
                    exchange.fixes.append(
                        CommandFix(
                            failure.command, failure.error, "" if same else command, failure.edited, failure.installed
                        )
                    )
                self.failures = [other for other in self.failures if other is not failure]

    def _note_result(self, call: _WaitingCall, outcome: _ToolResult, exchange: Exchange) -> None:
        """Note the result of a new task, an approved plan or an answered question."""
        if call.name == "TaskCreate":
            self.task_names[str(outcome.task.get("id") or len(self.task_names) + 1)] = call.subject
        elif call.name == "ExitPlanMode" and (plan := call.subject or mask((outcome.plan or "").strip())):
            if not call.subject:
                exchange.replies.append(plan)
            if plan.startswith("#"):
                exchange.plans.append(plan.partition("\n")[0].lstrip("# ").strip())
        for question, answer in outcome.answers.items():
            exchange.choices.append((mask(question), mask(answer if isinstance(answer, str) else ", ".join(answer))))
            exchange.replies += [exchange.choices[-1][0], ASIDE + exchange.choices[-1][1]]

    def _replace_todos(self, listed: list[_Todo], exchange: Exchange) -> None:
        # Each call repeats the whole list, and one that is known has been masked.
        texts = (each.content if each.content in self.todos else mask(each.content) for each in listed)
        todos = {text: each.status == "completed" for text, each in zip(texts, listed, strict=True)}
        exchange.dropped_tasks += [text for text, done in self.todos.items() if not done and text not in todos]
        for text, done in todos.items():
            self._note_task(text, done, exchange)
        self.todos = todos

    def _note_task(self, text: str, done: bool, exchange: Exchange) -> None:
        if text and self.todos.get(text) != done:
            self.todos[text] = done
            exchange.tasks = [*(task for task in exchange.tasks if task.text != text), Task(text, done)]


def note_links(exchange: Exchange, text: str) -> None:
    """Record the pull request that this text reports as opened."""
    for link in _REQUEST_LINK.findall(text[-_OUTPUT_READ:])[-1:]:
        _append_if_new(exchange.links, mask(link))


def _append_if_new(names: list[str], name: str) -> None:
    if name and name not in names:
        names.append(name)


def _note_shown_files(exchange: Exchange, names: Iterable[str], place: TranscriptPlace) -> None:
    if shown := [mask(place.relative(located(name, place.folder))) for name in names]:
        exchange.read = list(dict.fromkeys([*exchange.read, *shown]))


def _is_variant(failed: str, worked: str) -> bool:
    """True if a command does the same job another way, such as `uv run pytest` after `pytest`."""
    before, after = set(failed.split()), set(worked.split())
    return len(before & after) * 2 >= max(len(before), len(after) - 2) and "\n" not in failed + worked


def _output_text(content: Raw) -> str:
    try:
        output = _decode_output(content)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return ""
    return output if isinstance(output, str) else "\n".join(part.text for part in output or ())


def _parse_tool_result(result: Raw) -> _ToolResult:
    try:
        return _decode_outcome(result)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return _ToolResult()
