"""Finds a restricted file's lines in a session, however they got there: from a program, or pasted."""

from collections import defaultdict

from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer

_WORD = regex(r"\w+")
_FEWEST_WORDS = 5
"""A shorter line may well be said by chance."""

_Words = tuple[str, ...]


def level_repeated_in(memory: Memory, text: str) -> Sensitivity:
    """Return the strictest tag of the files of which this text has a whole line, unless an open file has it too."""
    level = Sensitivity.INTERNAL
    if by_opening := _restricted_lines_by_opening(memory):
        said = _lowercase_words(text)
        for at, opening in enumerate(zip(*(said[skip:] for skip in range(_FEWEST_WORDS)), strict=False)):
            for line, tag in by_opening.get(opening, ()):
                if (
                    tag > level
                    and said[at : at + len(line)] == line
                    and f" {' '.join(line)} " not in _words_of_open_files(memory)
                ):
                    level = tag
    return level


@once
def _restricted_lines_by_opening(memory: Memory) -> dict[_Words, list[tuple[_Words, Sensitivity]]]:
    found = defaultdict(list)
    for document in (memory.read(file) for file in memory.discovery.files if file.layer is not Layer.ARCHIVE):
        if document.sensitivity.is_restricted:
            page = Markdown(document.secret_text()) if document.is_secret else document.page
            for line in (line for line in map(_lowercase_words, page.visible_lines()) if len(line) >= _FEWEST_WORDS):
                found[line[:_FEWEST_WORDS]].append((line, document.sensitivity))
    return found


@once
def _words_of_open_files(memory: Memory) -> str:
    texts = (each.page.text for each in memory.documents() if not each.sensitivity.is_restricted)
    return f" {' '.join(word for text in texts for word in _lowercase_words(text))} "


def _lowercase_words(text: str) -> _Words:
    return tuple(_WORD.findall(text.lower()))
