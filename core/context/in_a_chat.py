"""What a chat in a claude.ai Project has already, cannot act on, or is done with."""

from collections.abc import Iterable, Iterator

from lamina.core.context.chunk import Chunk
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.marks import instruction_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import project_md_document
from lamina.core.text.regex import regex
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

_A_PATH = regex(r"`[^`\s]*(?:/|\.md)[^`\s]*`")


def for_a_chat(memory: Memory, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Yield the chunks with a pointer in place of each uploaded file, and without what the Project's instructions say.

    Lamina's own orders to read and write files go too, since a chat has none.
    """
    record, exercise, instructions = exercise_record(memory), active_exercise(memory), project_md_document(memory)
    is_pasted = instructions is not None and fingerprint(instructions.page.text) == record.instructions
    uploaded = {doc for doc in exercise.documents if exercise.name_of(doc) in record.uploaded} if exercise else set()
    pointed_at = set()
    for chunk in chunks:
        document = chunk.document
        if document in uploaded:
            if document not in pointed_at:
                pointed_at.add(document)
                yield Chunk(document, f"- `{document.path.name}` is in this Project's files.", is_lamina_speaking=True)
        elif document is instructions and is_pasted and not chunk.is_lamina_speaking:
            continue
        elif not (
            document.layer is Layer.RULES
            and chunk.line - 1 in instruction_lines(document.page)
            and _A_PATH.search(chunk.text)
        ):
            yield chunk
