"""The one request that Lamina makes of a model, whether in the session, through a drafter or by the clipboard."""

from collections.abc import Sequence

from lamina.core.drafting.exchanges import SessionExchange
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.layers.lessons.reading import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.requests import request_texts
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import for_a_model
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.model import ASIDE, Exchange
from lamina.core.text.display import printable
from lamina.core.text.headings import Topic
from lamina.core.text.language import wording
from lamina.core.text.words import end_of, keywords, shorten
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.dated_facts import is_a_fact
from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.status import status_update

_RECORD_CHARACTERS = 60_000
_LAST_IN_FULL = 3
_PROMPT, _REPLY = 3_000, 4_000
_MOST_ITEMS, _MOST_COMMITS, _MOST_LESSONS = 80, 60, 8
_RELATED = 0.8


@for_a_model
def request_for(memory: Memory, known: Prefill, *, with_exchanges: bool = True) -> str:
    """Return the request. A model inside the session has the exchanges already."""
    exchanges = known.work.exchanges if with_exchanges else ()
    items, headings = _open_items(memory, known), wording(memory.language).topics
    replaces_the_state = (
        "(state)" in items and not known.state_label and status_update(memory).mode is StatusMode.REWRITE
    )
    texts = request_texts(memory.language)
    instructions = texts["wrap-up"].format(
        opening=texts["of a session" if exchanges else "of this chat"].strip(),
        verdicts=texts["verdicts"] + texts["state is replaced"] * replaces_the_state if items else "",
        **{str(topic): headings[topic] for topic in Topic},
    )
    commits = "\n".join(f"- {each.sha} {each.subject}" for each in known.commits[-_MOST_COMMITS:])
    material = {
        "status_items": items,
        "lessons_already_kept": _related_lessons(memory, known),
        "commits": commits,
        "session": _numbered(exchanges),
        "at_the_end": facts_of(known),
    }
    blocks = [f"<{name}>\n{text}\n</{name}>" for name, text in material.items() if text]
    notice = [texts["material"].strip()] if blocks else []
    return printable(mask("\n\n".join([instructions.rstrip(), *notice, *blocks]), memory.harmless)) + "\n"


@for_a_model
def facts_of(known: Prefill) -> str:
    """Return what git and the transcript show for certain, a line each."""
    facts = {
        "Branch": known.work.branch,
        "Pull requests opened": " ".join(known.ending.links),
        "Last failed command": " ".join(filter(None, [known.ending.failing, known.ending.error])),
        "To-dos not ticked off": "; ".join(known.ending.to_dos),
        "Not committed" if known.work.branch else "Edited": ", ".join(known.files[:30]),
    }
    return "\n".join(f"{label}: {text}" for label, text in facts.items() if text)


def _open_items(memory: Memory, known: Prefill) -> str:
    if (status := status_in_use(memory)) is None:
        return ""
    own = [each for each in known.items if not is_a_fact(each.text)][:_MOST_ITEMS]
    listed = (f"- {each.id} ({each.topic}): {shorten(' '.join(each.text.split()), 400)}" for each in own)
    return memory.for_claude(status.document, "\n".join(listed)) or ""


def _related_lessons(memory: Memory, known: Prefill) -> str:
    """List the lessons that the session has nearly all the words of, so that the answer need not repeat them."""
    said = keywords(" ".join(each.block.text[:4_000] for each in known.work.exchanges[-40:]))
    kept = newest_distinct([each for each in lessons(memory) if memory.for_claude(each.document, "") is not None])
    related = [each for each in kept if len((own := keywords(each.item[:300])) & said) >= _RELATED * max(3, len(own))]
    return "\n".join(
        f"- {each.key[:8]}: {shorten(' '.join(each.item.split()), 300)}" for each in related[:_MOST_LESSONS]
    )


def _numbered(exchanges: Sequence[SessionExchange]) -> str:
    """Return the exchanges as text. In a long session the earlier ones get shorter, and at last the middle goes."""
    early, last = exchanges[:-_LAST_IN_FULL], exchanges[-_LAST_IN_FULL:]
    ending = [_as_text(each.block, each.agent, 1) for each in last]
    room = _RECORD_CHARACTERS - sum(map(len, ending))
    for share in (1, 0.6, 0.35, 0.2, 0.1):
        if sum(map(len, texts := [_as_text(each.block, each.agent, share) for each in early])) <= room:
            break
    numbered = [f"[{number}]\n{text}" for number, text in enumerate([*texts, *ending], 1)]
    size, gone = sum(map(len, numbered)), 0
    while size > _RECORD_CHARACTERS * 1.05 and len(numbered) > _LAST_IN_FULL + 1:
        size, gone = size - len(numbered.pop(1)), gone + 1
    numbered[1:1] = [f"({gone:,} exchanges are left out here.)"] if gone else []
    return "\n\n".join(numbered)


def _as_text(exchange: Exchange, agent: str, share: float) -> str:
    lines = [f"User: {_both_ends(exchange.prompt, int(_PROMPT * share))}"] if exchange.prompt else []
    # The last reply says most. Of the others, the user's answers and the long ones are what matter.
    room, replies = int(_REPLY * share), exchange.replies
    shown = {len(replies) - 1: _both_ends(replies[-1], room)} if replies else {}
    for at in sorted(
        range(len(replies) - 1), key=lambda at: (replies[at].startswith(ASIDE), len(replies[at])), reverse=True
    ):
        if room > 100 or replies[at].startswith(ASIDE):
            shown[at] = _both_ends(replies[at], max(200, room * 2 // 3))
            room -= len(shown[at])
    for at, reply in enumerate(replies):
        if at in shown or (at + 1 in shown and replies[at + 1].startswith(ASIDE)):
            text = shown.get(at) or shorten(reply, 300)
            lines.append(f"User: {text.removeprefix(ASIDE)}" if text.startswith(ASIDE) else f"{agent}: {text}")
        elif "[learn" in reply.lower():
            lines += [f"{agent}: {lesson.text}" for lesson in tagged_lessons(reply)]
    deeds = {"Approved plan": exchange.plans, "Edited": exchange.files[:12], "Committed": exchange.commits}
    return "\n".join([*lines, *(f"({label}: {', '.join(names)})" for label, names in deeds.items() if names)])


def _both_ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{shorten(text, limit * 3 // 5)}\n{end_of(text, limit * 2 // 5)}"
