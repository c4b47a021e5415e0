"""The draft that needs no model. It states facts only, since rules that guess at meaning are mostly wrong."""

from collections.abc import Iterator, Sequence

from lamina.core.drafting.corrections import plain_corrections
from lamina.core.drafting.exchanges import SessionExchange
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_journal_line
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.sessions.model import Exchange
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import counted, coverage, fingerprint
from lamina.core.workspace.git import Commit

_COMMITS_SHOWN = 15
_MOST_TO_DOS = 4
_SAME_THING = 0.6
# Looking and checking is how work gets done, not what got done.
_ONLY_LOOKS = regex(
    r"(?i)^(?:re-?)?(?:read|examine|check|run|verify|analy[sz]e|understand|explore|review|test|look|search|find"
    r"|identify|investigate|inspect|ensure|confirm|research|locate|debug|validate|commit|push|stage|present"
    r"|summari[sz]e|report|wait|list|plan|design|determine|compare|try|discover|reply|respond|ask|merge"
    r"|leer|revisar|comprobar|ejecutar|verificar|analizar|entender|explorar|probar|buscar|investigar)\b"
)
_IS_A_MERGE = regex(r"Merge (?:remote-tracking )?branch ")


def compose_draft(
    commits: Sequence[Commit],
    exchanges: Sequence[SessionExchange],
    told: Sequence[str] = (),
    taken_back: Sequence[Commit] = (),
) -> list[DraftLine]:
    """Return a draft's lines: commits, pull requests, finished to-dos, `[LEARN]` lines and plain corrections.

    What `told` already says, or what was `taken_back`, is left out.
    """
    found = [DraftLine(Topic.SHIPPED, each.subject, commit=each.sha) for each in commits[-_COMMITS_SHOWN:]]
    if (earlier := len(commits) - _COMMITS_SHOWN) > 0:
        found.insert(0, DraftLine(Topic.SHIPPED, f"{counted(earlier, 'earlier commit')} (see git log)"))
    committed = [each.subject for each in (*commits, *taken_back)]
    committed_there = [subject for each in exchanges for subject in each.block.commits]
    for exchange in exchanges:
        own = [
            *_finished_to_dos(exchange.block, [*committed, *committed_there, *told]),
            *_commits_and_links(exchange.block, committed),
            *lessons_in(exchange),
        ]
        found += [line._replace(session=exchange.session, block=exchange.number) for line in own]
    distinct = {fingerprint(line.text): line for line in reversed(found)}
    known = set(map(fingerprint, told))
    kept = [line for line in found if distinct[key := fingerprint(line.text)] is line and key not in known]
    return sorted(kept, key=lambda line: JOURNAL_TOPICS.index(line.topic))


def lessons_in(exchange: SessionExchange) -> list[DraftLine]:
    """Return an exchange's `[LEARN]` lines or, where nobody has put the lesson so, the user's plain corrections."""
    block = exchange.block
    corrections = [
        DraftLine(Topic.LEARNED, text, corrects=True) for text in plain_corrections(block, exchange.previous)
    ]
    for texts in (block.replies, [block.prompt]):
        if tagged := [line for text in texts if "[learn" in text.lower() for line in tagged_lessons(text)]:
            return [line._replace(corrects=bool(corrections)) for line in tagged]
    return [line._replace(quote=block.prompt[:300]) for line in corrections]


def _commits_and_links(exchange: Exchange, known: Sequence[str]) -> Iterator[DraftLine]:
    """Yield the commits that only the transcript still knows of, and the pull requests."""
    yield from (DraftLine(Topic.SHIPPED, s) for s in exchange.commits if s not in known and not _IS_A_MERGE.match(s))
    yield from (DraftLine(Topic.SHIPPED, f"Pull request: {link}") for link in exchange.links)


def _finished_to_dos(exchange: Exchange, said: Sequence[str]) -> list[DraftLine]:
    """Return the first to-dos that Claude ticked off in an exchange, unless a commit tells of that work."""
    done = (as_journal_line(task.text) for task in exchange.tasks if task.done and not _ONLY_LOOKS.match(task.text))
    new = [text for text in done if text and all(coverage(text, other) < _SAME_THING for other in said)]
    return [] if exchange.commits and len(new) > 2 else [DraftLine(Topic.SHIPPED, text) for text in new[:_MOST_TO_DOS]]
