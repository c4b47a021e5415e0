"""Everything that instincts are mined from. A session that is known from several sources counts once."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.errors import UserError
from lamina.core.instincts.corrections import corrections_in
from lamina.core.instincts.logs import PROMPT, Observation, sessions_in_log
from lamina.core.instincts.model import SAID, SessionStep, SessionTrail
from lamina.core.instincts.moves import EDITS
from lamina.core.layers.bookkeeping import is_memory_path
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Exchange, Session
from lamina.core.sessions.observing import LOG, OLDER_LOG
from lamina.core.sessions.shown_files import shown_by
from lamina.core.sessions.sources import forgotten
from lamina.core.text.display import printable
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.own_folders import own_folders

_SESSIONS = 200
_TRANSCRIPT_BYTES = 150_000_000
_ARCHIVED_LOGS = 2
_NUMBER = regex(r"\d+")
_AFTER_SOME_WORK = Exchange("", "", 1, replies=["Done."])


def log_files(memory: Memory) -> list[tuple[Path, bool]]:
    """Return each observation log's path, and whether it is shared by all the user's projects."""
    workspace, own = memory.workspace, memory.root / ".claude" / "homunculus"
    homes = [own, *own.glob("projects/*")]
    homes += [path.parent for layer, path in own_folders(workspace) if layer is Layer.INSTINCTS]
    found = [(workspace.data / name, False) for name in (OLDER_LOG, LOG)]
    for home in dict.fromkeys(homes):
        archived = sorted(home.glob("observations.archive/*.jsonl"))[-_ARCHIVED_LOGS:]
        logs = [*archived, home / "observations.archive.jsonl", home / "observations.jsonl"]
        if home.is_relative_to(own):
            found += [(log, False) for log in logs if workspace.holds(log) and log.resolve().suffix == ".jsonl"]
        else:
            found += [(log, home.parent.name != "projects") for log in logs]
    return [(path, is_shared) for path, is_shared in found if os.path.isfile(path)]


def session_trails(memory: Memory) -> list[SessionTrail]:
    """Return each session's steps: from its transcript, or from a log where the transcript has no tool calls."""
    transcribed, reruns = _trails_from_transcripts(memory)
    found = {trail.session: trail for trail in transcribed}
    gone, first_source = forgotten(memory.workspace) | reruns, dict[str, Path]()
    complete = {name for name, trail in found.items() if any(step.tool != SAID for step in trail.steps)}
    for path, is_shared in log_files(memory):
        sessions = sessions_in_log(path)
        root = _common_root([each for observations in sessions.values() for each in observations])
        for session, observations in sessions.items():
            source = path.parent.parent if path.parent.name == "observations.archive" else path.parent
            if session in gone or session in complete or first_source.setdefault(session, source) != source:
                continue
            is_foreign = is_shared and session not in found and _is_another_project(memory, observations)
            trail = found.setdefault(session, SessionTrail(session, [], is_foreign))
            logged_root = _common_root(observations) if is_shared else root
            trail.steps.extend(_logged_steps(memory, memory.workspace.name_of(path), observations, logged_root))
    return [trail for trail in found.values() if trail.steps]


def _trails_from_transcripts(memory: Memory) -> tuple[list[SessionTrail], set[str]]:
    """Return the steps of recent transcripts, and the IDs of the sessions that only repeat a script."""
    library, sessions, paths, size = Library(memory.workspace), list[Session](), {}, 0
    for listed, session in library.each():
        with suppress(OSError, UserError):
            sessions.append(session or library.session(listed))
            paths[sessions[-1].summary.id] = listed.path
        size += listed.size
        if len(sessions) == _SESSIONS or size > _TRANSCRIPT_BYTES:
            break
    library.save()
    found = {name: SessionTrail(name, []) for name in paths}
    scripted = {session.summary.id for session in sessions if session.summary.is_scripted}
    distinct = _without_reruns(sessions)
    for exchange in quotable_exchanges(memory, reversed(distinct)):
        time, line, path = exchange.block.time, exchange.block.line, paths[exchange.session]
        said = [] if exchange.session in scripted else corrections_in(exchange.block, exchange.previous)
        steps = [SessionStep(time, SAID, rule, None, path, line, printable(quote)) for rule, quote in said]
        steps += [SessionStep(time, c.tool, c.subject, c.error, path, c.line or line) for c in exchange.block.calls]
        found[exchange.session].steps.extend(filter(None, (_normalise_step(memory, step) for step in steps)))
    return list(found.values()), scripted - {session.summary.id for session in distinct}


def _without_reruns(sessions: list[Session]) -> list[Session]:
    """Drop all but the latest of the sessions that a script started with the same prompt, numbers aside."""
    kept: dict[str, Session] = {}
    for session in sessions:
        is_scripted = session.summary.is_scripted and session.blocks
        kept.setdefault(_NUMBER.sub("", session.blocks[0].prompt) if is_scripted else session.summary.id, session)
    return list(kept.values())


def _logged_steps(memory: Memory, name: str, observations: list[Observation], root: str) -> Iterator[SessionStep]:
    """Yield a log's observations as steps, leaving out those that touch restricted files."""
    for each in observations:
        if each.tool == PROMPT:
            for rule, quote in corrections_in(Exchange("", "", 1, each.subject), _AFTER_SOME_WORK):
                yield SessionStep(each.time, SAID, printable(rule), None, name, each.line, printable(quote))
            continue
        logged = SessionStep(each.time, each.tool, each.subject, each.error, name, each.line)
        if step := _normalise_step(memory, logged, root):
            touched = Exchange("", "", 1, commands=[step.subject], files=[step.subject] if step.tool in EDITS else [])
            touched.read += shown_by(step.subject) if step.tool == "Bash" else ()
            if quotable(memory, [touched])[0]:
                yield step


def _normalise_step(memory: Memory, step: SessionStep, logged_root: str = "") -> SessionStep | None:
    """Return the step with printable text and a path from the project's root, or None if it edits the memory."""
    subject = printable(step.subject)
    if step.tool in EDITS:
        subject = subject.replace("\\", "/").removeprefix(f"{memory.root.as_posix()}/")
        if _is_absolute(subject):  # logged on another machine, or before a move
            subject = subject.partition(f"/{memory.root.name}/")[2] or subject.removeprefix(logged_root)
        if is_memory_path(memory, subject):
            return None
    return step._replace(subject=subject, error=step.error and printable(step.error))


def _common_root(observations: list[Observation]) -> str:
    """Return the deepest folder that holds nearly all the files in a log."""
    paths = {
        each.subject.replace("\\", "/") for each in observations if each.tool != "Bash" and _is_absolute(each.subject)
    }
    counts = Counter(path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/")
    return max((folder for folder, count in counts.items() if count >= 0.9 * len(paths)), key=len, default="")


def _is_another_project(memory: Memory, observations: list[Observation]) -> bool:
    """True if the observations name files, and none is in this project's folder."""
    paths = [each.subject for each in observations if each.tool != "Bash" and _is_absolute(each.subject)]
    return bool(paths) and not any(f"/{memory.root.name}/" in path.replace("\\", "/") for path in paths)


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or (path[1:2] == ":" and PureWindowsPath(path).is_absolute())
