"""The names that a public file may use, and those that would give another file away."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import without_suffix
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
_GAP = r"[\s_*`-]{1,8}|%20"


class _Phrase(NamedTuple):
    text: str
    is_loose: bool = False
    then: str = ""

    @property
    def pattern(self) -> str:
        return _loosely(self.text) if self.is_loose else _whole(_spelled(self.text)) + f"(?={self.then})"


class PrivateNames:
    def __init__(self, memory: Memory, public: Collection[Document]) -> None:
        self._paths = {document.name for document in public}
        self._folders = {str(folder) for name in self._paths for folder in PurePosixPath(name).parents}
        self._public = {key for document in public for key in _keys(document, document.name)}
        shown = {_words(part) for each in public for part in (each.title, *without_suffix(each.name).split("/"))}
        shown |= {_words(each.path.name) for each in public}
        shown |= {(word,) for words in shown for word in words}
        self._hidden: set[str] = set()
        phrases: set[tuple[tuple[str, ...], _Phrase]] = set()
        for document in memory.documents():
            if document.name not in self._paths:
                name = _inner_name(memory, document)
                self._hidden.update(_keys(document, name))
                phrases.update((words, each) for each in _telling(document, name) if (words := _words(each.text)))
        # Each is filed under its rarest word, so that a file is searched only for the few that it could have.
        counts = Counter(word for words, _ in phrases for word in words)
        self._by_word: dict[str, list[tuple[set[str], _Phrase]]] = defaultdict(list)
        for words, phrase in phrases:
            spaced = {word for word in words if not _HAS_UNSPACED.search(word)}
            if words not in shown:
                self._by_word[min(spaced, key=counts.__getitem__, default="")].append((spaced, phrase))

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
        filed = (each for word in words & self._by_word.keys() for each in self._by_word[word])
        patterns = {phrase.pattern for needed, phrase in filed if needed <= words}
        if not patterns:
            return None
        return re.compile("|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))))


def _inner_name(memory: Memory, document: Document) -> str:
    if document.file.private:
        return document.path.relative_to(memory.workspace.private_notes).as_posix()
    return document.path.name if document.file.outside else document.name


def _keys(document: Document, name: str) -> Iterator[str]:
    parts = fold(without_suffix(name)).split("/")
    yield from ("/".join(parts[start:]) for start in range(len(parts)))
    aliases = (document.page.meta.get(key, "").split(",") for key in ("id", "name", "aliases"))
    names = (parts[-1], document.title, *(alias for listed in aliases for alias in listed))
    yield from filter(None, (_slug(each.strip(" []")) for each in names))


def _telling(document: Document, name: str) -> Iterator[_Phrase]:
    """Each phrase that names this file. A lone, ordinary word counts only where it is surely a name."""
    path, is_restricted = PurePosixPath(name), document.sensitivity.is_restricted
    is_a_note = document.layer is Layer.NOTES or is_restricted
    for phrase in filter(_is_its_own, (document.title, path.stem, document.page.meta.get("id", ""))):
        is_title = phrase == document.title
        if _is_distinctive(phrase):
            yield _Phrase(phrase, is_loose=is_a_note or is_title)
        elif is_title and is_a_note and len(phrase) > 2:
            yield _Phrase(phrase)
    if fold(path.stem) not in _CONVENTIONAL:
        yield _Phrase(path.name, is_loose=True)
    for folder in filter(_is_its_own, path.parts[:-1]):
        yield _Phrase(folder, is_loose=True) if is_restricted or _is_distinctive(folder) else _Phrase(folder, then="/")


def _is_its_own(phrase: str) -> bool:
    return fold(phrase).lstrip(".") not in _CONVENTIONAL and any(map(str.isalpha, phrase))


def _is_distinctive(phrase: str) -> bool:
    """Several words, or one that no dictionary has."""
    is_coined = len(phrase) > 5 and any(map(str.isdigit, phrase))
    return len(_words(phrase)) > 1 or is_coined or (len(phrase) > 1 and bool(_HAS_UNSPACED.search(phrase)))


def _loosely(phrase: str) -> str:
    """In any case, and with its own marks or any spacing between its words."""
    pieces = re.split(r"([^\W_]+)", unicodedata.normalize("NFC", phrase))[1:-1]
    parts = (f"(?:{re.escape(piece)}|{_GAP})" if odd % 2 else _spelled(piece) for odd, piece in enumerate(pieces))
    return _whole(f"(?i:{''.join(parts)})")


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
    return re.sub(r"^(?:\.{0,2}/)+", "", fold(without_suffix(re.split(r"\\?[|#^]", target)[0].strip())))


def _slug(text: str) -> str:
    return slug(text, 300)
