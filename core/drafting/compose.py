"""Putting a draft together from commits and exchanges. A short true draft beats a long noisy one."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from lamina.core.drafting.from_claude import draft_lines_from_claude, is_worth_doing, left_open
from lamina.core.drafting.from_user import draft_lines_from_user
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_journal_line
from lamina.core.sessions.model import Exchange
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import counted, coverage, fingerprint, keywords
from lamina.core.workspace.git import Commit

_MOST = {Topic.SHIPPED: 8, Topic.UNCLEAR: 3}
"""For one session. No decision, lesson or next step is left out."""
_COMMITS_SHOWN = 15
_FILES_SHOWN = 5
_ALWAYS_KEPT = 5
_SAME_THING = 0.6
_NEARLY_THE_SAME = 0.85
_PURPOSE = regex(r" (?:for|para) ([^,;]+?)(?: instead)?(?:$|[,;])")
_EDITED = {"en": "Edited {}", "es": "Editado {}"}


class SessionExchange(NamedTuple):
    """An exchange with its place in a session. `previous` is None at the start, or if it may not be quoted."""

    session: str
    number: int
    block: Exchange
    previous: Exchange | None
    is_last: bool


def compose_draft(
    commits: Sequence[Commit],
    exchanges: Sequence[SessionExchange],
    edited: Sequence[str],
    language: str,
    told: Sequence[str] = (),
    taken_back: Sequence[Commit] = (),
    *,
    with_files: bool = True,
) -> list[DraftLine]:
    """Return a journal draft's lines, from commits, exchanges and the files that git sees as `edited`.

    What `told` already says, or what was `taken_back`, is left out.
    """
    found = [
        DraftLine(Topic.SHIPPED, commit.subject, commit=commit.sha, weight=6) for commit in commits[-_COMMITS_SHOWN:]
    ]
    if len(commits) > _COMMITS_SHOWN:
        found.insert(
            0,
            DraftLine(
                Topic.SHIPPED, f"{counted(len(commits) - _COMMITS_SHOWN, 'earlier commit')} (see git log)", weight=6
            ),
        )
    for exchange in exchanges:
        own = [
            *draft_lines_from_user(exchange.block, exchange.previous),
            *draft_lines_from_claude(exchange.block, language),
            *(left_open(exchange.block) if exchange.is_last else ()),
        ]
        found += [finding._replace(session=exchange.session, block=exchange.number) for finding in own]
    found += _unfinished(exchanges)
    found = [each for each in found if not _was_taken_back(each, taken_back)]
    kept = [
        finding for topic in JOURNAL_TOPICS for finding in _best([each for each in found if each.topic is topic], told)
    ]
    done = [finding.text for finding in kept if finding.topic is Topic.SHIPPED]
    kept = [each for each in kept if not _is_done(each, done)]
    return [*kept, *(_edited([*commits, *taken_back], exchanges, edited, language) if with_files else ())]


def _was_taken_back(finding: DraftLine, commits: Sequence[Commit]) -> bool:
    """True if the line reports work whose commit was reverted later."""
    is_a_report = finding.topic is Topic.SHIPPED and not finding.commit
    return is_a_report and any(_repeats(finding, commit.subject) for commit in commits)


def _is_done(finding: DraftLine, shipped: list[str]) -> bool:
    """True if the line is a next step or a plan that is already under Shipped."""
    if finding.topic is Topic.DECISIONS and finding.text.startswith("Plan: "):
        return coverage(finding.text.removeprefix("Plan: "), " ".join(shipped)) >= _SAME_THING
    return finding.topic is Topic.NEXT and any(coverage(finding.text, text) >= 0.9 for text in shipped)


def _unfinished(exchanges: Sequence[SessionExchange]) -> Iterator[DraftLine]:
    """Yield a next step for each of Claude's to-dos that was neither done nor dropped."""
    waiting: dict[str, SessionExchange] = {}
    for exchange in exchanges:
        for text in (*exchange.block.dropped_tasks, *(task.text for task in exchange.block.tasks if task.done)):
            waiting.pop(text, None)
        waiting |= {
            task.text: exchange
            for task in exchange.block.tasks
            if not task.done and task.text not in exchange.block.dropped_tasks
        }
    for text, exchange in waiting.items():
        if is_worth_doing(text) and (line := as_journal_line(text)):
            yield DraftLine(Topic.NEXT, line, exchange.session, exchange.number, weight=2)


def _best(found: list[DraftLine], told: Sequence[str]) -> list[DraftLine]:
    """Return each session's weightiest distinct lines, in their original order. Among equals, the later wins."""
    chosen: list[int] = []
    for index in sorted(range(len(found)), key=lambda index: (found[index].weight, index), reverse=True):
        each, others = found[index], [found[other].text for other in chosen]
        if fingerprint(each.text) in map(fingerprint, [*told, *others]) or any(_repeats(each, text) for text in told):
            continue
        has_room = sum(found[other].session == each.session for other in chosen) < _MOST.get(each.topic, len(found))
        if each.weight >= _ALWAYS_KEPT or (has_room and not any(_repeats(each, text) for text in others)):
            chosen.append(index)
    return [found[index] for index in sorted(chosen)]


def _repeats(finding: DraftLine, other: str) -> bool:
    """True if the line says the same as `other`. Two decisions for the same purpose count as the same."""
    if finding.topic is Topic.DECISIONS:
        mine, theirs = (
            keywords(match[1]) if (match := _PURPOSE.search(text)) else None for text in (finding.text, other)
        )
        if mine and mine == theirs and finding.text.split()[0] == other.split()[0]:
            return True
    alike = _SAME_THING if finding.topic is Topic.SHIPPED else _NEARLY_THE_SAME
    return len(keywords(finding.text)) >= 3 and coverage(finding.text, other) >= alike


def _edited(
    commits: Sequence[Commit], exchanges: Sequence[SessionExchange], edited: Sequence[str], language: str
) -> Iterator[DraftLine]:
    """Yield one line that lists the project's edited files which no commit accounts for."""
    committed = {name for commit in commits for name in commit.files}
    by_claude = {name: exchange for exchange in exchanges for name in exchange.block.files if _is_inside(name)}
    uncommitted = [name for name in by_claude if not any(f"/{other}".endswith(f"/{name}") for other in committed)]
    names = list(
        dict.fromkeys(
            [*edited, *(name for name in uncommitted if not any(other.endswith(f"/{name}") for other in edited))]
        )
    )
    if names:
        short = [name if len(names) < 3 else PurePosixPath(name).name for name in names]
        listed = ", ".join(list(dict.fromkeys(short))[:_FILES_SHOWN]) + (
            f" +{len(names) - _FILES_SHOWN}" if len(names) > _FILES_SHOWN else ""
        )
        exchange = next((by_claude[name] for name in names if name in by_claude), None)
        text = _EDITED.get(language, _EDITED["en"]).format(listed)
        yield DraftLine(
            Topic.SHIPPED, text, exchange.session if exchange else None, exchange.number if exchange else None
        )


def _is_inside(name: str) -> bool:
    """True if the path is relative, and so inside the project."""
    return not name.startswith(("/", "~")) and not PureWindowsPath(name).is_absolute()
