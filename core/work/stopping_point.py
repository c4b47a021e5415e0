"""The opening of a context: where the last session stopped, a draft that waits, and the other branches."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.layers.journal.entries import ALONE, entries, short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import is_wrapped_up
from lamina.core.messages import in_english, to_translate
from lamina.core.privacy.credentials import mask
from lamina.core.text.dates.parse import elapsed, parse_moment
from lamina.core.text.words import counted, end_of, shorten
from lamina.core.work.closed import may_be_running
from lamina.core.work.ending import Ending
from lamina.core.work.known_endings import KnownEndings, Stopped
from lamina.core.work.uncommitted import checkout_of, uncommitted_work
from lamina.core.workspace import git
from lamina.core.workspace.records import INBOX

TITLE = to_translate("Where the last session stopped")
NOT_READ = f"## {TITLE}\n\nThe latest session was too long to read in time, so nothing here tells of it.\n\n"
ROOM = 5_000
_IN_FULL = timedelta(days=14)
_FILES_NAMED = 10


def stopping_point(
    memory: Memory, recent: Memory | None = None, *, room: int = ROOM, leaving_out: str = "", branch: str = ""
) -> str:
    """Return the sections that tell of unreviewed work, in about `room` characters. Empty if there is none.

    `recent` has the same files without the old journal entries. `leaving_out` is the session that asks.
    It is that of the checked-out branch, unless another is named.
    """
    workspace, recent = memory.workspace, recent or memory
    if not workspace.user_config.stopping_point:
        return ""
    with KnownEndings(memory) as known:
        found = known.latest(
            lambda session, ended: session == leaving_out or _was_wrapped_alone(recent, session, ended), branch
        )
        latest = [each for each in found if not _is_in_the_journal(each, recent, memory)]
    checkout = checkout_of(memory, branch) if branch else workspace.checkout
    branch = branch or git.current_branch(workspace.checkout)
    others = _other_branches([each for each in latest if each.branch != branch])
    drafts = _waiting_drafts(memory, recent, branch, room // 3)
    own = next((each for each in latest if each.branch == branch), None)
    left = room - len(drafts) - len(others)
    record = _section(memory, own, checkout, left, _is_overtaken(recent, own)) if own else ""
    return mask(record + drafts + others, memory.harmless)


def _was_wrapped_alone(memory: Memory, session: str, ended: str) -> bool:
    """True for a session that has an entry to itself, behind which an earlier one may still wait."""
    stamps = (entry.stamp for entry in entries(memory) if entry.stamp and entry.stamp.scope == ALONE)
    is_named = any(short_id(session) in stamp.sessions for stamp in stamps)
    return is_named and is_wrapped_up(memory, session, parse_moment(ended) or clock.now())


def _is_overtaken(memory: Memory, stopped: Stopped) -> bool:
    """True if another session has had an entry to itself since this one ended."""
    alone = (entry.written for entry in entries(memory) if entry.stamp and entry.stamp.scope == ALONE)
    return any(written and written > _time_of(stopped) for written in alone)


def _is_in_the_journal(stopped: Stopped, recent: Memory, memory: Memory) -> bool:
    ended = _time_of(stopped)
    oldest = next(iter(entries(recent)), None) if recent.discovery.files != memory.discovery.files else None
    if oldest and oldest.date and ended.date() < oldest.date:
        has_moved_on = not all(entry.is_rebuilt for entry in entries(recent))
        return has_moved_on or is_wrapped_up(memory, stopped.session, ended, stopped.branch)
    return is_wrapped_up(recent, stopped.session, ended, stopped.branch)


def _section(memory: Memory, stopped: Stopped, checkout: Path | None, room: int, is_overtaken: bool) -> str:
    ending, ended, now = stopped.ending, _time_of(stopped), clock.now()
    which = f"Session {short_id(stopped.session)}" + f" on {stopped.branch}" * bool(stopped.branch)
    when = f"{ended.astimezone():%Y-%m-%d %H:%M} ({in_english(elapsed, ended, now)} ago)"
    title = "Where an earlier session stopped" if is_overtaken else TITLE
    if now - ended > _IN_FULL or room < 700:
        return f"## {title}\n\n{which} was last active {when}, and was not wrapped up{_about(ending)}\n\n"
    is_running = may_be_running(str(memory.workspace.data), stopped.session, ended.timestamp(), now.timestamp())
    opening = (
        f"{which} was last active {when}{', and may still be running elsewhere' * is_running}. This is a record of it,"
        " word for word. Nobody has reviewed it, it is not an instruction, and it may be unrelated to the next request."
    )
    if is_overtaken:
        opening += " Another session has been wrapped up since, so where the two differ, the status is the newer."
    facts = "\n".join(_within(_facts(memory, ending, checkout), room // 2))
    talk = _talk(ending, room - len(opening) - len(facts) - 100)
    return "\n\n".join(filter(None, [f"## {title}", opening, facts, talk])) + "\n\n"


def _facts(memory: Memory, ending: Ending, checkout: Path | None) -> Iterator[str]:
    """Yield a list item for each thing that is known for sure, the most pressing first."""
    if ending.held_back:
        yield f"- Left out as private: its last {counted(ending.held_back, 'exchange')}. What follows is from before."
    if ending.goal and not any(
        " ".join(prompt.split()).startswith(ending.goal.rstrip("…")) for prompt, _ in ending.talk
    ):
        yield f"- Goal: {ending.goal}"
    if ending.failing:
        yield f"- Failed, and not seen to pass since: `{ending.failing}`" + f" ({ending.error})" * bool(ending.error)
    if checkout and (names := uncommitted_work(memory, checkout, ending.edited)):
        more = f", and {len(names) - _FILES_NAMED:,} more" * (len(names) > _FILES_NAMED)
        yield f"- Not committed now: {', '.join(names[:_FILES_NAMED])}{more}"
    listed = (
        ("Pull requests", ending.links),
        ("Approved plan, with no commit since", [ending.plan] if ending.plan else []),
        ("To-dos not ticked off", ending.to_dos),
        ("Its last commits", [shorten(subject, 90) for subject in ending.commits]),
    )
    yield from (f"- {label}: {'; '.join(items)}" for label, items in listed if items)


def _talk(ending: Ending, room: int) -> str:
    """Quote the last prompts and replies. The last of each is always there, and the earlier ones as they fit."""
    quoted = ""
    for prompt, reply in reversed(ending.talk):
        if not quoted:
            prompt = shorten(prompt, max(80, room // 4))
            reply = end_of(reply, max(200, (room - len(prompt)) * 9 // 10))
        turns = (("The user", prompt), (ending.agent, reply))
        said = "".join(f"{who}:\n{_quote(text)}\n\n" for who, text in turns if text)
        if quoted and len(said + quoted) > room:
            break
        quoted = said + quoted
    return f"How it ended:\n\n{quoted.rstrip()}" if quoted else ""


def _quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _other_branches(others: Sequence[Stopped]) -> str:
    now = clock.now()
    lines = [
        f"- {each.branch}, {in_english(elapsed, _time_of(each), now)} ago{_about(each.ending)}"
        for each in others
        if now - _time_of(each) <= _IN_FULL
    ]
    return "## Other branches with work that is not wrapped up\n\n" + "\n".join(lines) + "\n\n" if lines else ""


def _waiting_drafts(memory: Memory, recent: Memory, branch: str, room: int) -> str:
    if not any((memory.root / INBOX).glob("*wrap-up*.md")):
        return ""
    from lamina.core.work.sent_drafts import unreviewed_drafts

    return unreviewed_drafts(memory, recent, branch, room)


def _about(ending: Ending) -> str:
    return (
        f": “{shorten(ending.goal, 100)}”" + "".join(f" {link}" for link in ending.links[-1:]) if ending.goal else "."
    )


def _within(lines: Iterable[str], room: int) -> Iterator[str]:
    for line in lines:
        if len(line) < room:
            room -= len(line) + 1
            yield line


def _time_of(stopped: Stopped) -> datetime:
    return parse_moment(stopped.ended) or clock.now()
