"""The context as a hook hands it to Claude Code, which takes only so many characters."""

from collections.abc import Callable

from lamina.core.flows.rehydrate import build_context
from lamina.core.layers.memory import Memory
from lamina.core.text.display import printable
from lamina.core.workspace.workspace import Workspace

# Worded as facts: orders in a hook's output can trip Claude's defences against injection.
_ABOUT_LAMINA = (
    "## About this memory\n\n"
    "Lamina keeps it. The `lamina` MCP server has `search` and `read` for the rest, past sessions included, and "
    "`propose` for anything worth keeping, which the user then reviews. A line of a reply in the form "
    "`[LEARN] Category: rule` is saved as a lesson."
)
_CHARACTERS_PER_TOKEN = 3.4


def memory_for_briefing(workspace: Workspace) -> Memory:
    return Memory(workspace)


def briefing(memory: Memory, recap: str, size_of: Callable[[str], int], limit: int) -> str:
    """`size_of` measures a text as it will be sent."""
    ending = "\n\n".join(filter(None, [recap, _ABOUT_LAMINA]))
    room = limit - size_of(ending)
    budget = min(memory.workspace.config.budgets.context_tokens, int(room / _CHARACTERS_PER_TOKEN * 0.94))
    while budget > 0:
        text = printable(f"{build_context(memory, budget, 'code').text.rstrip()}\n\n{ending}".lstrip())
        if (excess := size_of(text) - limit) <= 0:
            return text
        budget = int(budget * room / (room + excess) * 0.97)
    return printable(ending)
