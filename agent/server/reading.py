"""The tools that read. Every reply is bounded, names its sources, and has only what Claude may have."""

from collections.abc import Iterator

from lamina.core import limits
from lamina.core.changes.apply import finish_interrupted_write
from lamina.core.context.api import About, build_context
from lamina.core.errors import UserError
from lamina.core.layers.docs import find_document, read_docs
from lamina.core.layers.inbox import inbox
from lamina.core.layers.journal.entries import short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.privacy.credentials import mask
from lamina.core.search.commit_log import SHORT_HASH
from lamina.core.search.hits import Hit, whole_text
from lamina.core.search.index import Index
from lamina.core.search.rows import digest
from lamina.core.search.scope import Scope
from lamina.core.search.searched_layers import COMMIT_PREFIX, Beside, searched_layer
from lamina.core.search.semantic import prepare_semantic_search
from lamina.core.search.syntax import parse
from lamina.core.sessions.library import Library
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line, printable
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate
from lamina.core.workspace.workspace import Workspace
from lamina.core.wrapup.api import prefills, request_for

# Claude Code warns about a reply of over 10,000 tokens.
MOST_TOKENS = 8_000
_RECENT_SESSIONS = 20
_PAGE_TOKENS = 5_000
_MOST_HITS = 20
_HIT_CHARACTERS = 900
_SESSION = regex(r"session[: ]([\w-]+)(?:#(\d{1,9}))?")
_COMMIT = regex(r"commit[: ]([0-9a-f]{7,64})")
_WITH_LINE = regex(r"(.+):(\d{1,9})")


class Reader:
    """Answers the MCP tools `search`, `read` and `context`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._index, self._library = workspace, Index(workspace), Library(workspace)
        self._memory: Memory | None = None

    def search(self, query: str, layer: str, limit: int) -> str:
        """Return the best hits that Claude may read, as Markdown with their sources."""
        memory, scope, only = self._reload_memory(), Scope(self._index), searched_layer(layer) if layer else None
        limit = max(1, min(limit, _MOST_HITS))
        scope.refresh(memory, layer=only)
        meaning = prepare_semantic_search(scope, memory)
        # Hits that are held back must not use up the places, nor show through a count or a corrected spelling.
        results = scope.search(memory, query[: limits.QUERY_CHARACTERS], only, limit * 3 + 20, meaning)
        found: list[str] = []
        for hit in self._hits_claude_may_read(memory, results.hits):
            source = f"session:{short_id(hit.session)}#{hit.block}" if hit.session else f"{hit.path}:{hit.line}"
            source = hit.path if hit.commit else source
            label = local_time(hit.time or "") if hit.session or hit.commit else hit.title
            about = [hit.layer, label, "superseded" if hit.superseded else ""]
            text = (
                f"### {one_line(source)} ({one_line(', '.join(filter(None, about)))})\n\n{_excerpt_around_match(hit)}"
            )
            if len(found) == limit or estimate("".join([*found, text])) > _PAGE_TOKENS:
                break
            found.append(text)
        reply = [*parse(query).remarks, *(found or ["Nothing in the memory matches."])]
        return printable(mask("\n\n".join(reply), memory.harmless))

    def read(self, path: str, line: int) -> str:
        """Return a page of a memory file, a doc, a proposal, a commit message or an exchange, if Claude may read it."""
        memory, path = self._reload_memory(), path.strip()[: limits.QUERY_CHARACTERS]
        if session := _SESSION.fullmatch(path):
            return _page_from_line(path, self._exchange_text(memory, session[1], int(session[2] or 1)), line)
        if commit := _COMMIT.fullmatch(path):
            return _page_from_line(path, self._commit_text(memory, commit[1]), line)
        if not memory.has(path) and (cited := _WITH_LINE.fullmatch(path)):
            path, line = cited[1], int(cited[2]) if line == 1 else line
        name = memory.workspace.name_of(memory.workspace.locate(path))
        if proposal := next((p for p in (*inbox(memory).proposals, *inbox(memory).drafts) if p.name == name), None):
            return _page_from_line(f"{name} (waiting for review)", mask(proposal.text), line)
        document = find_document(memory, name)
        text = memory.for_claude(document, document.page.text) if document and not document.binary else None
        if text is None:  # one answer for both, so that it does not tell which private files exist
            raise UserError(
                f"{one_line(path)[:200]} is not a memory file that Claude may read.", hint="`search` finds those."
            )
        return _page_from_line(mask(name), text, line)

    def context(self, about: str, budget: int) -> str:
        """Return the project's context within a token budget, with passages on a topic if one is given."""
        memory, scope, topic = self._reload_memory(), Scope(self._index), None
        if about.strip():
            scope.refresh(memory, beside=False)
            topic = About(about[: limits.QUERY_CHARACTERS], self._index, prepare_semantic_search(scope, memory))
        built = build_context(memory, max(1, min(budget, MOST_TOKENS)), "chat", about=topic)
        return printable(built.text) or "The memory holds nothing that fits."

    def wrap_up_request(self, session: str) -> str:
        """Return the wrap-up request for the session that asks, which is the latest one unless it says."""
        memory = self._reload_memory()
        is_listed = session and any(
            each.summary.id == session for each in self._library.listing(limit=_RECENT_SESSIONS)
        )
        known = prefills(memory, self._library, session=session if is_listed else "")[0]
        return f"{request_for(memory, known, with_exchanges=False)}\nSend your answer with `propose_wrap_up`.\n"

    def _reload_memory(self) -> Memory:
        finish_interrupted_write(self._workspace)
        self._memory = Memory(self._workspace, self._memory)
        return self._memory

    def _hits_claude_may_read(self, memory: Memory, hits: list[Hit]) -> Iterator[Hit]:
        listed = {each.summary.id: each for each in self._library.listing()} if any(h.session for h in hits) else {}
        allowed: dict[str, list[bool]] = {}
        commits = self._open_commits()
        docs = read_docs(memory, {hit.path for hit in hits if hit.layer == Beside.DOCS})
        for hit in hits:
            doc = memory.find(hit.path) or docs.get(hit.path)
            if hit.commit:
                if hit.path in commits:
                    yield hit
            elif hit.session and hit.block and hit.session in listed:
                if hit.session not in allowed:
                    allowed[hit.session] = quotable(memory, self._library.session(listed[hit.session]).blocks)
                if any(allowed[hit.session][hit.block - 1 : hit.block]):
                    yield hit
            elif not hit.session and doc and memory.for_claude(doc, "") is not None:
                yield hit

    def _open_commits(self) -> set[str]:
        """Return the index's names for the commits that Claude may read."""
        view = dict(self._index.views()).get(self._index.commits)
        return view.manifest.files.keys() - view.manifest.restricted if view else set()

    def _commit_text(self, memory: Memory, sha: str) -> str:
        """Return a commit's message, masked. One that is held back gets the same error as one that does not exist."""
        self._index.follow_project(memory)
        named = [name for name in self._open_commits() if name.startswith(COMMIT_PREFIX + sha[:SHORT_HASH])]
        if len(named) != 1 or (view := self._index.commits.view) is None:
            raise UserError(f"{sha} is not a commit that Claude may read.", hint="`search` finds those.")
        return whole_text(view, digest(named[0].encode()))

    def _exchange_text(self, memory: Memory, name: str, number: int) -> str:
        """Return one exchange of a session, masked. Raises UserError if it is held back."""
        exchanges = self._library.session(self._library.find(name)).blocks
        if not 1 <= number <= len(exchanges):
            raise UserError(f"That session has exchanges 1 to {len(exchanges)}.")
        if not quotable(memory, exchanges)[number - 1]:
            raise UserError("That exchange may repeat a private file, so it is held back.")
        exchange = exchanges[number - 1]
        parts = [f"Exchange {number} of {len(exchanges)}, {local_time(exchange.time) or 'undated'}"]
        return mask("\n\n".join([*parts, f"User: {exchange.prompt}", *exchange.replies]), memory.harmless)


def _excerpt_around_match(hit: Hit) -> str:
    """The passage; of a long one, the part where the match is."""
    text = hit.text.strip()
    at = max(0, text.find(hit.snippet.strip("…")[:60]))
    start = 0 if len(text) <= _HIT_CHARACTERS else max(0, min(at - _HIT_CHARACTERS // 3, len(text) - _HIT_CHARACTERS))
    stop = start + _HIT_CHARACTERS
    return ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")


def _page_from_line(source: str, text: str, first: int) -> str:
    """Return as many lines from `first` on as fit one reply, with a heading and a note on how to read on."""
    lines, first = printable(text).removesuffix("\n").split("\n"), max(1, first)
    if first > len(lines):
        raise UserError(f"{source} ends at line {len(lines)}.")
    shown: list[str] = []
    left = _PAGE_TOKENS
    for line in lines[first - 1 :]:
        if estimate(line) >= left and shown:
            break
        kept = line
        while estimate(kept) >= left:
            kept = kept[: len(kept) * 4 // 5]
        shown.append(kept + (f" [… {len(line) - len(kept):,} more characters on this line]" if kept != line else ""))
        left -= estimate(kept) + 1
    last = first + len(shown) - 1
    more = f"\n\n[It goes on: read it again with line={last + 1}.]" if last < len(lines) else ""
    return f"### {source}, lines {first}-{last} of {len(lines)}\n\n" + "\n".join(shown) + more
