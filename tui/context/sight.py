"""Reading all that the screen shows for one reader. It runs in background work."""

from typing import NamedTuple

from lamina.core.connect.api import connection
from lamina.core.context.api import (
    OFF_BY_DEFAULT,
    About,
    Audience,
    ClientPart,
    Context,
    RecentMemory,
    build_context,
    client_parts,
    reader_in_use,
    start_context,
    text_for_the_screen,
)
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.text.markdown import Markdown
from lamina.core.workspace.connection import CODEX
from lamina.tui.finder import Finder
from lamina.tui.services import Services
from lamina.tui.widgets.document_view import Reading

READERS: dict[Audience, str] = {"code": "Claude Code", "codex": "Codex", "chat": to_translate("a chat")}
_NOT_SHOWN = to_translate(
    "Claude Code loads this file whole. Lamina does not show it, since it is SECRET or is no memory file."
)


class Choices(NamedTuple):
    """What the user has chosen for one copy. Only the reader bears on the start text."""

    reader: Audience | None = None
    """None until the reader in use is known."""
    topic: str = ""
    budget: int | None = None
    off: frozenset[str] = OFF_BY_DEFAULT


class Sight(NamedTuple):
    """What a reader is given."""

    memory: Memory
    reader: Audience
    is_the_start: bool
    """The context is the start hook's own text, so a change to it is kept."""
    is_connected: bool
    context: Context
    reading: Reading
    loaded: list[ClientPart]
    """What the reader loads by itself."""
    next_reader: Audience
    """Codex is among the readers only where it is connected."""

    @property
    def loaded_tokens(self) -> int:
        return sum(each.tokens for each in self.loaded if each.switched_on)

    def reading_of(self, part: ClientPart) -> Reading:
        text = text_for_the_screen(self.memory, part)
        reading = Reading(Markdown(tr(_NOT_SHOWN) if text is None else text))
        reading.identity = part.document.path
        return reading


def read_sight(services: Services, choices: Choices, finder: Finder | None) -> Sight:
    """Build the start text for Claude Code, or else a context for one copy."""
    memory, about = services.fresh_memory(), None
    reader = choices.reader or reader_in_use(memory.workspace, services.library)
    if finder:
        with services.progress(tr("Indexing")) as progress:
            services.index.current(memory, progress)
            services.index.catch_up(memory, services.library, progress)
        about = About(choices.topic, services.index, finder.ready_meaning())
    if is_the_start := reader == "code" and not about:
        context = start_context(RecentMemory(memory.workspace, memory))
    else:
        context = build_context(memory, choices.budget, reader, choices.off, about)
    loaded, is_connected = client_parts(memory) if reader == "code" else [], connection(memory.workspace) is not None
    readers = [each for each in READERS if each != "codex" or connection(memory.workspace, CODEX) or each == reader]
    following = readers[(readers.index(reader) + 1) % len(readers)]
    return Sight(
        memory, reader, is_the_start, is_connected, context, Reading(Markdown(context.text)), loaded, following
    )
