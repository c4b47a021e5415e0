"""How a session ended, in its own words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.privacy.policy import Exit
from lamina.core.sessions.agents import CLAUDE
from lamina.core.text.words import end_of, shorten

if TYPE_CHECKING:
    from lamina.core.sessions.model import Exchange, Session

_GOAL, _PROMPT, _EARLIER_PROMPT, _REPLIES = 200, 600, 160, 3_000
_WORTH_QUOTING = 200
_MOST_LISTED = 8


class Ending(NamedTuple):
    """What the next session is told of this one. It suits JSON, and holds nothing that is restricted."""

    goal: str = ""
    talk: list[list[str]] = []
    """The last few prompts, each with how Claude's reply closed. Oldest first."""
    failing: str = ""
    error: str = ""
    plan: str = ""
    """One that was approved in the last exchanges, with no commit since."""
    to_dos: list[str] = []
    links: list[str] = []
    commits: list[str] = []
    edited: list[str] = []
    held_back: int = 0
    """How many of its last exchanges are private."""
    agent: str = CLAUDE.name

    @property
    def last_prompt(self) -> str:
        return next((prompt for prompt, _ in reversed(self.talk) if prompt), "")

    @property
    def last_reply(self) -> str:
        return next((reply for _, reply in reversed(self.talk) if reply), "")


def ending_of(memory: Memory, session: "Session", way: Exit = Exit.CLAUDE) -> Ending:
    """Return how a session ended, once all of it has been checked for restricted reads."""
    from lamina.core.work.failing import last_failure  # a start hook mostly needs only the `Ending`

    allowed = quotable(memory, session.blocks, way)
    exchanges = [each for each, ok in zip(session.blocks, allowed, strict=True) if ok and not each.is_taken_back]
    first = next((each.prompt for each in exchanges if each.is_prompt), exchanges[0].prompt if exchanges else "")
    # The client makes a title from anything that was said.
    goal = session.summary.title if session.summary.title_rank and all(allowed) else " ".join(first[:2_000].split())
    failing, error = last_failure(exchanges)
    return Ending(
        shorten(goal, _GOAL),
        _last_talk(exchanges),
        failing,
        error,
        _open_plan(exchanges),
        _open_to_dos(exchanges)[:_MOST_LISTED],
        list(dict.fromkeys(link for each in exchanges for link in each.links))[-_MOST_LISTED:],
        [subject for each in exchanges for subject in each.commits][-_MOST_LISTED:],
        list(dict.fromkeys(name for each in reversed(exchanges) for name in each.files))[:200],
        allowed[::-1].index(True) if any(allowed) else len(allowed),
        session.summary.agent.name,
    )


def _last_talk(exchanges: Sequence["Exchange"]) -> list[list[str]]:
    """Return the last prompts and closing replies. A request for the wrap-up, and what follows it, say nothing new."""
    talk: list[list[str]] = []
    room = _REPLIES
    for exchange in reversed(exchanges[-12:]):
        if exchange.drafts and not (exchange.files or exchange.commits):
            continue
        reply = end_of(_closing_of(exchange.replies[: min(exchange.drafts.values(), default=None)]), room)
        prompt = shorten(exchange.prompt.strip(), _EARLIER_PROMPT if talk else _PROMPT)
        room -= len(reply) + (len(prompt) if talk else 0)
        talk.append([prompt, reply])
        if room < _WORTH_QUOTING:
            break
    return talk[::-1]


def _closing_of(replies: Sequence[str]) -> str:
    """Return an exchange's last message, with the ones before it while it is only a few words."""
    text = ""
    for reply in reversed(replies[-3:]):
        text = f"{reply}\n\n{text}".strip()
        if len(text) >= _WORTH_QUOTING:
            break
    return text


def _open_plan(exchanges: Sequence["Exchange"]) -> str:
    for exchange in reversed(exchanges[-3:]):
        if exchange.commits or exchange.plans:
            return "" if exchange.commits else exchange.plans[-1]
    return ""


def _open_to_dos(exchanges: Sequence["Exchange"]) -> list[str]:
    """Return Claude's to-dos that were neither ticked off nor dropped."""
    is_open: dict[str, bool] = {}
    for exchange in exchanges:
        is_open |= {task.text: not task.done for task in exchange.tasks} | dict.fromkeys(exchange.dropped_tasks, False)
    return [shorten(text, _GOAL) for text, waits in is_open.items() if waits]
