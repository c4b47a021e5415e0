"""Has a model answer a request: through the command in the user's own config, or their own `claude` or `codex`."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import TypeVar

from lamina.core.drafting import codex_without_tools
from lamina.core.drafting.answer import Answer, read_answer
from lamina.core.errors import UserError, cause
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.agents import CLAUDE, CODEX
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Summary
from lamina.core.text.decoding import decode
from lamina.core.text.words import shorten
from lamina.core.workspace.config import Drafter
from lamina.core.workspace.connection import SILENCED
from lamina.core.workspace.programs import end_with_its_children, full_path, installed
from lamina.core.workspace.workspace import Workspace

T = TypeVar("T")
DRAFTED = to_translate("the drafter")
"""Who a drafter's answer is said to be from."""
FAILURES_IN_A_ROW = 2
"""After so many, the remaining requests are not sent."""
# No tools, hooks, memory or MCP servers, and no transcript. `--bare` would do too, but it ignores the user's login.
_CLAUDE_FLAGS = (
    "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--output-format", "json",
    "--system-prompt", "Answer the request.",
)  # fmt: skip
_FLAGS = {CLAUDE: _CLAUDE_FLAGS, CODEX: codex_without_tools.FLAGS}
_AGENT_SECONDS = 300
_RECENT_SESSIONS = 20
_MAX_ANSWER, _MAX_LISTING = 1_000_000, 20_000_000
_SCREEN_COLUMNS = 4_000
_POLL_SECONDS = 0.05


def drafter_for(workspace: Workspace, sessions: Iterable[Summary]) -> Drafter:
    """Return the user's drafter, or else the agent that held these sessions. Raises UserError if there is neither."""
    if drafter := workspace.user_config.drafter:
        return drafter
    hint = tr("Name its command under [drafter] in {config_file}.", config_file=workspace.homes.config_file)
    sessions = list(sessions)
    agent, *others = {each.agent for each in sessions} or {CLAUDE}
    if any(each.is_imported_chat for each in sessions):
        raise UserError(tr("No drafter is set up, and Claude Code did not hold this session."), hint=hint)
    if others:
        hint = tr(
            "Wrap up one session at a time, with `lamina wrap --session ID`. "
            "Or name its command under [drafter] in {config_file}.",
            config_file=workspace.homes.config_file,
        )
        raise UserError(tr("No drafter is set up, and different agents held these sessions."), hint=hint)
    program = installed(agent.program)
    if program is None or not os.path.isabs(program):  # a relative one would be the project's
        raise UserError(
            tr("No drafter is set up, and `{program}` is not on the PATH.", program=agent.program), hint=hint
        )
    return Drafter((program, *_FLAGS[agent]), _AGENT_SECONDS)


def usual_drafter(workspace: Workspace) -> Drafter:
    """Return the user's drafter, or else the agent that held the project's latest session."""
    if drafter := workspace.user_config.drafter:
        return drafter
    latest = (each.summary for each in Library(workspace).listing(limit=_RECENT_SESSIONS))
    return drafter_for(workspace, islice((each for each in latest if not each.is_imported_chat), 1))


def who_pays(drafter: Drafter) -> str:
    """Say whose account a drafter's answer is charged to."""
    if drafter.command[1:] == _FLAGS[CODEX]:
        return tr(
            "Its tools, hooks and MCP servers are switched off. It counts against the account that your Codex uses."
        )
    if PurePath(drafter.command[0]).stem != "claude":
        return tr("Any cost goes to the account that this command uses.")
    if os.environ.get("ANTHROPIC_API_KEY"):
        return tr("It is billed to the ANTHROPIC_API_KEY in your environment.")
    return tr("It counts against the account that your Claude Code is signed in to.")


def run_drafter(
    drafter: Drafter, text: str, read: Callable[[str, str], T], cancelled: Callable[[], bool] = lambda: False
) -> T:
    """Run the drafter on a request, and `read` its answer. Raises UserError, with the cause, if there is none.

    It runs in an empty folder, so that a tool which reads the current project's settings finds none.
    """
    name = tr("The drafter ({name})", name=PurePath(drafter.command[0]).name)
    with tempfile.TemporaryDirectory() as folder:
        command: Sequence[str] = drafter.command
        run = partial(_run, folder=folder, name=name, seconds=drafter.seconds, cancelled=cancelled)
        if command[1:] == _FLAGS[CODEX]:
            command = codex_without_tools.without_tools(
                command[0], Path(folder), lambda words: run(words, "", most=_MAX_LISTING)[1]
            )
        code, output, complaint = run(command, text, most=_MAX_ANSWER)
    if command is not drafter.command and "\nERROR: " in complaint:  # Codex first repeats the request there
        complaint = complaint.rpartition("\nERROR: ")[2]
    output, has_failed = _result_in(output)
    if code or has_failed:
        how = tr("ended with code {code}", code=code) if code else tr("failed")
        raise UserError(f"{name} {how}{_quoted(output if has_failed else complaint or output)}")
    with suppress(UserError):
        return read(mask(output), name)
    raise UserError(tr("{name} did not answer the request{output}", name=name, output=_quoted(output)))


def read_draft_answer(text: str, source: str) -> Answer:
    """Parse a drafter's answer to the wrap-up request. Raises UserError if it has no line and no verdict."""
    if (found := read_answer(text, source)).lines or found.verdicts:
        return found
    raise UserError(tr("{source} has no draft.", source=source))


def _run(
    command: Sequence[str], text: str, *, folder: str, name: str, seconds: int, most: int, cancelled: Callable[[], bool]
) -> tuple[int, str, str]:
    """Run a command on a text, and return its exit code, output and errors. It may write `most` bytes."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as errors:
        given.write(text.encode("utf-8", "replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                [full_path(command[0]), *command[1:]],
                stdin=given,
                stdout=answer,
                stderr=errors,
                cwd=folder,
                start_new_session=True,
                env=_environment(),
            )
        except OSError as error:
            raise UserError(tr("{name} did not start: {cause}.", name=name, cause=cause(error))) from None
        try:
            _wait(process, name, seconds, cancelled, lambda: os.fstat(answer.fileno()).st_size > most)
        finally:
            end_with_its_children(process, by_force=True)
            process.wait()
        answer.seek(0)
        errors.seek(0)
        return process.returncode, _as_on_a_screen(answer.read(most)), _as_on_a_screen(errors.read(most))


def _environment() -> dict[str, str]:
    """Return the user's environment, but silent for Lamina's hooks. `claude` would retry a refusal for minutes."""
    own = {key: value for key, value in os.environ.items() if key != "CLAUDECODE"}
    # Codex's trial run must reach this process, and not a proxy.
    direct = ",".join(filter(None, [own.get("NO_PROXY") or own.get("no_proxy"), "127.0.0.1"]))
    return {"CLAUDE_CODE_MAX_RETRIES": "2"} | own | {SILENCED: "1", "NO_PROXY": direct}


def _result_in(output: str) -> tuple[str, bool]:
    """Return the answer in `claude -p`'s JSON, and whether that reports a failure. Other output is the answer."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        report = json.loads(output)
        report = report[-1] if isinstance(report, list) else report  # as with the user's `verbose` setting
        if report["type"] == "result":
            has_failed = bool(report.get("is_error")) or report.get("subtype") != "success"
            return str(report.get("result") or report.get("subtype")), has_failed
    return output, False


def _quoted(output: str) -> str:
    return f": “{shorten(' '.join(mask(output).split()), 160)}”." if output else "."


def _as_on_a_screen(output: bytes) -> str:
    """Return what a terminal would end up showing. A program may colour its text, or go back and rewrite it."""
    if b"\x1b" not in output and b"\b" not in output and b"\r" not in output.replace(b"\r\n", b""):
        return decode(output).text.strip()
    import pyte

    lines = output.replace(b"\r\n", b"\n").split(b"\n")
    screen = pyte.Screen(_SCREEN_COLUMNS, len(lines) + len(output) // _SCREEN_COLUMNS + 1)
    pyte.ByteStream(screen).feed(b"\r\n".join(lines))
    rows = (screen.buffer[number] for number in range(screen.lines))
    return "\n".join("".join(row[x].data for x in range(max(row, default=-1) + 1)).rstrip() for row in rows).strip()


def _wait(
    process: subprocess.Popen[bytes],
    name: str,
    seconds: int,
    cancelled: Callable[[], bool],
    is_full: Callable[[], bool],
) -> None:
    """Wait for the drafter to end. Raises UserError if it is cancelled, takes too long or writes too much."""
    deadline = time.monotonic() + seconds
    while process.poll() is None:
        if cancelled():
            raise UserError(tr("{name} was cancelled.", name=name))
        if time.monotonic() > deadline or is_full():
            raise UserError(
                tr("{name} was stopped: it wrote too much.", name=name)
                if is_full()
                else tr("{name} was stopped: it took over {seconds} seconds.", name=name, seconds=seconds)
            )
        time.sleep(_POLL_SECONDS)
