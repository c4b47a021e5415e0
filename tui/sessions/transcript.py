"""A session as a text to read."""

from bisect import bisect_right

from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.search.forget_session import visible_exchanges
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Exchange
from lamina.core.text.dates.parse import local_time
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines, split_lines
from lamina.core.text.words import shorten
from lamina.tui.widgets.document_view import Reading

_COMMANDS_SHOWN = 6


class Transcript(Reading):
    """A session's exchanges as one Markdown text, ready to show. Make it in background work."""

    def __init__(self, memory: Memory, library: Library, listed: Listed) -> None:
        self.listed, self.blocks = listed, visible_exchanges(memory, library.session(listed))
        self._starts: list[int] = []
        lines: list[str] = []
        for exchange in self.blocks:
            self._starts.append(len(lines))
            lines += _exchange_as_markdown(exchange)
        super().__init__(Markdown(join_lines(lines)))
        self.identity = listed.summary.id

    def line_of(self, number: int) -> int:
        """Return the line at which an exchange starts. Exchanges and lines both count from 1."""
        return self._starts[max(0, min(number, len(self._starts)) - 1)] + 1 if self._starts else 1

    def number_at(self, line: int) -> int:
        """Return the number of the exchange that a line is in."""
        return max(1, bisect_right(self._starts, line - 1))


def _exchange_as_markdown(exchange: Exchange) -> list[str]:
    about = [
        local_time(exchange.time) or tr("Undated"),
        exchange.branch,
        tr("after a compaction") if exchange.after_compaction else "",
        exchange.tag,
    ]
    lines = [f"# {' · '.join(filter(None, about))}", "", *(f"> {line}" for line in split_lines(exchange.prompt)), ""]
    for reply in exchange.replies:
        lines += [*split_lines(reply), *filter(None, [Markdown(reply).open_fence if "```" in reply else ""]), ""]
    if exchange.files:
        lines.append(tr("**Edited** {files}", files=", ".join(f"`{name}`" for name in exchange.files)))
    commands = [shorten(command.partition("\n")[0], 80).replace("`", "'") for command in exchange.commands]
    lines += [tr("**Ran** `{command}`", command=command) for command in commands[:_COMMANDS_SHOWN]]
    if len(commands) > _COMMANDS_SHOWN:
        lines.append(
            tr_count(
                "**Ran** {count:,} more command", "**Ran** {count:,} more commands", len(commands) - _COMMANDS_SHOWN
            )
        )
    return [*lines, ""]
