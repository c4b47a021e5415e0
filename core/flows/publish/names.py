"""The names that a public file may use, and those that would give another file away."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, slug, word_set
from lamina.core.workspace.layer import Layer

# Any project has these, so they tell nothing about this one.
_CONVENTIONAL = word_set(
    "agent agent-memory agents archive claude claude.local compact conventions diario doc docs estado facts general "
    "handoff identity index instincts journal knowledge knowledge-memory lamina learnings lessons longterm-memory "
    "memory memory-bank note notes people pitfalls progress project project-memory projects rag readme references "
    "retired rules session session-memory sessions skill skills stack status task user user-memory"
)
_WORD = regex(r"[^\W_]+")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_HAS_UNSPACED = regex(f"[{_UNSPACED}]")
_SUFFIX = regex(r"(?i)\.(?:md|markdown|mdx)$")
_GAP = r"(?:[\W_]{1,8}?|%20)"


class Names:
    def __init__(self, memory: Memory, public: Collection[Document]) -> None:
        self._paths = {document.name for document in public}
        self._folders = {str(folder) for name in self._paths for folder in PurePosixPath(name).parents}
        self._public = {key for document in public for key in _keys(document, document.name)}
        shown = {_words(part) for each in public for part in (each.title, *_SUFFIX.sub("", each.name).split("/"))}
        shown |= {(word,) for words in shown for word in words}
        self._hidden: set[str] = set()
        self._by_first_word: dict[str, set[str]] = defaultdict(set)
        for document in memory.documents():
            if document.name in self._paths:
                continue
            name = _inner_name(memory, document)
            self._hidden.update(_keys(document, name))
            for phrase, pattern in _telling(document, name):
                if (words := _words(phrase)) and words not in shown and name not in self._paths:
                    self._by_first_word["" if _HAS_UNSPACED.search(words[0]) else words[0]].add(pattern)

    def is_public_note(self, target: str) -> bool:
        """For what a `[[link]]` names: a title, a file's name, or the end of a path."""
        return not (bare := _bare(target)) or bare in self._public or ("/" not in bare and _slug(bare) in self._public)

    def is_hidden_note(self, target: str) -> bool:
        return not self.is_public_note(target) and not self._hidden.isdisjoint({_bare(target), _slug(_bare(target))})

    def is_public_path(self, target: str, folder: str) -> bool:
        """For the target of a Markdown link in a file of this folder."""
        if not (path := unquote(re.split(r"[#?]", target)[0])):
            return True
        name = posixpath.normpath(path.lstrip("/") if path.startswith("/") else posixpath.join(folder, path))
        return name in self._paths or name in self._folders or f"{name}.md" in self._paths

    def mentions_in(self, text: str) -> re.Pattern[str] | None:
        """Matches each title, file name and folder of another file that this text could have."""
        words = {"", *_WORD.findall(fold(text)), *_WORD.findall(fold(unquote(text)))}
        words |= {*_WORD.findall(fold(re.sub(f"[{_UNSPACED}]", " ", text)))}
        patterns = {pattern for word in words & self._by_first_word.keys() for pattern in self._by_first_word[word]}
        if not patterns:
            return None
        return re.compile("|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))))


def _inner_name(memory: Memory, document: Document) -> str:
    if document.file.private:
        return document.path.relative_to(memory.workspace.private_notes).as_posix()
    return document.path.name if document.file.outside else document.name


def _keys(document: Document, name: str) -> Iterator[str]:
    parts = fold(_SUFFIX.sub("", name)).split("/")
    yield from ("/".join(parts[start:]) for start in range(len(parts)))
    aliases = (document.page.meta.get(key, "").split(",") for key in ("id", "name", "aliases"))
    names = (parts[-1], document.title, *(alias for listed in aliases for alias in listed))
    yield from filter(None, (_slug(each.strip(" []")) for each in names))


def _telling(document: Document, name: str) -> Iterator[tuple[str, str]]:
    """Each phrase that names this file, with its pattern. A lone, ordinary word counts only where it is a name."""
    path, is_restricted = PurePosixPath(name), document.sensitivity.is_restricted
    is_a_note = document.layer is Layer.NOTES or is_restricted
    for phrase in filter(_is_its_own, (document.title, path.stem, document.page.meta.get("id", ""))):
        is_title = phrase == document.title
        if _is_distinctive(phrase):
            yield phrase, _pattern(phrase) if is_a_note or is_title else _whole(_spelled(phrase))
        elif is_title and is_a_note and len(phrase) > 2:
            yield phrase, _whole(_spelled(phrase))
    if fold(path.stem) not in _CONVENTIONAL:
        yield path.name, _whole(f"(?i:{_spelled(path.name)})")
    for folder in filter(_is_its_own, path.parts[:-1]):
        is_a_name = is_restricted or _is_distinctive(folder)
        yield folder, _pattern(folder) if is_a_name else _whole(_spelled(folder)) + "(?=/)"


def _is_its_own(phrase: str) -> bool:
    return fold(phrase).lstrip(".") not in _CONVENTIONAL and any(map(str.isalpha, phrase))


def _is_distinctive(phrase: str) -> bool:
    """Several words, or one that no dictionary has."""
    is_coined = len(phrase) > 5 and any(map(str.isdigit, phrase))
    return len(_words(phrase)) > 1 or is_coined or (len(phrase) > 1 and bool(_HAS_UNSPACED.search(phrase)))


def _pattern(phrase: str) -> str:
    """In any case, and with any marks between its words."""
    words = _WORD.findall(unicodedata.normalize("NFC", phrase))
    return _whole(f"(?i:{_GAP.join(map(_spelled, words))})")


def _spelled(text: str) -> str:
    forms = {unicodedata.normalize(form, text) for form in ("NFC", "NFD")}
    forms |= {fold(text)} if fold(text) != text.lower() else set()
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _whole(pattern: str) -> str:
    """Not within a longer word, in the scripts that have spaces between words."""
    letter = f"[^\\W_{_UNSPACED}]"
    return pattern if _HAS_UNSPACED.search(pattern) else f"(?<!{letter}){pattern}(?!{letter})"


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


def _bare(target: str) -> str:
    return re.sub(r"^(?:\.{0,2}/)+", "", fold(_SUFFIX.sub("", re.split(r"\\?[|#^]", target)[0].strip())))


def _slug(text: str) -> str:
    return slug(text, 300)
