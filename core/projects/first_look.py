"""What to tell the user when Lamina first opens a memory that it did not write."""

from typing import NamedTuple

from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import is_laminas, status_in_use
from lamina.core.messages import tr, tr_count
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.recent import is_new_to_show
from lamina.core.workspace.status_choice import is_in_doubt


class FirstLook(NamedTuple):
    summary: str
    is_in_doubt: bool


def first_look(memory: Memory) -> FirstLook | None:
    """Return what was found, the first time only. There is nothing to say of a status that Lamina or the user set."""
    status = status_in_use(memory)
    is_settled = memory.workspace.configured(Layer.STATUS) or (status and is_laminas(status.document.page))
    if is_settled or not is_new_to_show(memory.workspace):
        return None
    return FirstLook(_summary(memory), is_in_doubt(memory.discovery.statuses))


def _summary(memory: Memory) -> str:
    """Sum up what was found, as in "the status docs/NOW.md, 12 lessons and 3 journal files"."""
    status, count = status_in_use(memory), len({lesson.key for lesson in lessons(memory)})
    parts = [
        tr("the status {name}", name=status.document.name) if status else tr("no status"),
        *([tr_count("{count:,} lesson", "{count:,} lessons", count)] * bool(count)),
    ]
    if journal := memory.files(Layer.JOURNAL):
        parts.append(tr_count("{count:,} journal file", "{count:,} journal files", len(journal)))
    return tr("{first} and {last}", first=", ".join(parts[:-1]), last=parts[-1]) if parts[1:] else parts[0]
