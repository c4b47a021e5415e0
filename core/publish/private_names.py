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
    """Text that names an unpublished file, and how strictly to match it."""

    text: str
    is_loose: bool = False
    then: str = ""

    @property
    def pattern(self) -> str:
        """The regular expression that finds this phrase."""
        return (
            _loose_pattern(self.text)
            if self.is_loose
            else _whole_word_pattern(_any_unicode_form_pattern(self.text)) + f"(?={self.then})"
        )


class PrivateNames:
    """Knows which links and phrases name a public file, and which would give an unpublished one away."""

    def __init__(self, memory: Memory, public: Collection[Document]) -> None:
        self._paths = {document.name for document in public}
        self._folders = {str(folder) for name in self._paths for folder in PurePosixPath(name).parents}
        self._public = {key for document in public for key in _link_keys(document, document.name)}
        shown = {_folded_words(part) for each in public for part in (each.title, *without_suffix(each.name).split("/"))}
        shown |= {_folded_words(each.path.name) for each in public}
        shown |= {(word,) for words in shown for word in words}
        self._hidden: set[str] = set()
        phrases: set[tuple[tuple[str, ...], _Phrase]] = set()
        for document in memory.documents():
            if document.name not in self._paths:
                name = _name_in_project(memory, document)
                self._hidden.update(_link_keys(document, name))
                phrases.update(
                    (words, each) for each in _revealing_phrases(document, name) if (words := _folded_words(each.text))
                )
        # Each is filed under its rarest word, so that a file is searched only for the few that it could have.
        counts = Counter(word for words, _ in phrases for word in words)
        self._by_word: dict[str, list[tuple[set[str], _Phrase]]] = defaultdict(list)
        for words, phrase in phrases:
            spaced = {word for word in words if not _HAS_UNSPACED.search(word)}
            if words not in shown:
                self._by_word[min(spaced, key=counts.__getitem__, default="")].append((spaced, phrase))

    def is_public_note(self, target: str) -> bool:
        """True if a `[[link]]` names a public note, by title, file name or the end of a path."""
        return (
            not (bare := _bare_link_target(target))
            or bare in self._public
            or ("/" not in bare and _slug(bare) in self._public)
        )

    def is_hidden_note(self, target: str) -> bool:
        """True if a `[[link]]` names a note that exists and is not published."""
        return not self.is_public_note(target) and not self._hidden.isdisjoint(
            {_bare_link_target(target), _slug(_bare_link_target(target))}
        )

    def is_public_path(self, target: str, folder: str) -> bool:
        """True if a Markdown link, in a file of this folder, points to a published file or folder."""
        if not (path := unquote(re.split(r"[#?]", target)[0])):
            return True
        name = posixpath.normpath(path.lstrip("/") if path.startswith("/") else posixpath.join(folder, path))
        return name in self._paths or name in self._folders or f"{name}.md" in self._paths

    def mentions_in(self, text: str) -> re.Pattern[str] | None:
        """Return a pattern for the titles, names and folders of unpublished files that this text may have, or None."""
        words = {"", *_WORD.findall(fold(text)), *_WORD.findall(fold(unquote(text)))}
        words |= {*_WORD.findall(fold(re.sub(f"[{_UNSPACED}]", " ", text)))}
        filed = (each for word in words & self._by_word.keys() for each in self._by_word[word])
        patterns = {phrase.pattern for needed, phrase in filed if needed <= words}
        if not patterns:
            return None
        return re.compile("|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))))


def _name_in_project(memory: Memory, document: Document) -> str:
    if document.file.private:
        return document.path.relative_to(memory.workspace.private_notes).as_posix()
    return document.path.name if document.file.outside else document.name


def _link_keys(document: Document, name: str) -> Iterator[str]:
    """Yield each name by which a `[[link]]` could refer to this file."""
    parts = fold(without_suffix(name)).split("/")
    yield from ("/".join(parts[start:]) for start in range(len(parts)))
    aliases = (document.page.meta.get(key, "").split(",") for key in ("id", "name", "aliases"))
    names = (parts[-1], document.title, *(alias for listed in aliases for alias in listed))
    yield from filter(None, (_slug(each.strip(" []")) for each in names))


def _revealing_phrases(document: Document, name: str) -> Iterator[_Phrase]:
    """Yield each phrase that names this file. A lone, ordinary word counts only where it is surely a name."""
    path, is_restricted = PurePosixPath(name), document.sensitivity.is_restricted
    is_a_note = document.layer is Layer.NOTES or is_restricted
    for phrase in filter(_is_specific_to_project, (document.title, path.stem, document.page.meta.get("id", ""))):
        is_title = phrase == document.title
        if _is_distinctive(phrase):
            yield _Phrase(phrase, is_loose=is_a_note or is_title)
        elif is_title and is_a_note and len(phrase) > 2:
            yield _Phrase(phrase)
    if fold(path.stem) not in _CONVENTIONAL:
        yield _Phrase(path.name, is_loose=True)
    for folder in filter(_is_specific_to_project, path.parts[:-1]):
        yield _Phrase(folder, is_loose=True) if is_restricted or _is_distinctive(folder) else _Phrase(folder, then="/")


def _is_specific_to_project(phrase: str) -> bool:
    return fold(phrase).lstrip(".") not in _CONVENTIONAL and any(map(str.isalpha, phrase))


def _is_distinctive(phrase: str) -> bool:
    """True if the phrase has several words, or one that no dictionary has."""
    is_coined = len(phrase) > 5 and any(map(str.isdigit, phrase))
    return len(_folded_words(phrase)) > 1 or is_coined or (len(phrase) > 1 and bool(_HAS_UNSPACED.search(phrase)))


def _loose_pattern(phrase: str) -> str:
    """Return a regex for the phrase in any case, with its own marks or any spacing between its words."""
    pieces = re.split(r"([^\W_]+)", unicodedata.normalize("NFC", phrase))[1:-1]
    parts = (
        f"(?:{re.escape(piece)}|{_GAP})" if odd % 2 else _any_unicode_form_pattern(piece)
        for odd, piece in enumerate(pieces)
    )
    return _whole_word_pattern(f"(?i:{''.join(parts)})")


def _any_unicode_form_pattern(text: str) -> str:
    forms = {unicodedata.normalize(form, text) for form in ("NFC", "NFD")}
    forms |= {fold(text)} if fold(text) != text.lower() else set()
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _whole_word_pattern(pattern: str) -> str:
    """Wrap a regex so that it does not match within a longer word, in scripts that have spaces between words."""
    letter = f"[^\\W_{_UNSPACED}]"
    return pattern if _HAS_UNSPACED.search(pattern) else f"(?<!{letter}){pattern}(?!{letter})"


def _folded_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))


def _bare_link_target(target: str) -> str:
    return re.sub(r"^(?:\.{0,2}/)+", "", fold(without_suffix(re.split(r"\\?[|#^]", target)[0].strip())))


def _slug(text: str) -> str:
    return slug(text, 300)
