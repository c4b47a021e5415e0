"""Finds the files that the memory names, in links and in prose, and which of them are missing."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.doctor.project_files import project_files
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.marks import generated_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_own_index
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.links import Link, links_in
from lamina.core.text.markdown import Kind
from lamina.core.text.regex import regex
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer

_DESCRIBE_TODAY = (Layer.RULES, Layer.FACTS, Layer.NOTES, Layer.SKILL, Layer.LEARNINGS)
_SUFFIXES = (
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|java|kt|swift|c|h|cpp|hpp|cs|rb|php|scala|ex|exs|dart|lua|r|sh|ps1|sql|md"
    "|json|ya?ml|toml|ini|cfg|conf|xml|html|css|scss|tex|qmd|ipynb|csv|txt|proto|tf|gd|gradle|rst"
)
_NAMED = regex(
    rf"(?i)\]\([^()]*\)|\b\w++://\S+|`(?:\./)?(?P<code>[\w.][\w./@-]*(?:/|\.(?:{_SUFFIXES})))(?::[\w:-]+)?`|`[^`]*`"
    rf"|(?<![\w/.@~$\\<{{*-])(?:\./)?(?P<bare>[\w.][\w.-]*/[\w./-]*\.(?:{_SUFFIXES}))(?![\w/*>}}-]|\.\w)"
)
_PLACEHOLDER = regex(
    r"YYYY|NNN|XX|\.\.\.|[{}<>*$]|(?i:(?:^|[/_.-])(?:foo|bar|baz|example|sample|your|my|some|name|file|filename|path/to|xyz|x|n)(?:[/_.-]|$))"
)
# A line may well name a file to say that it is gone, is not to exist, or is yet to come.
_NOT_A_CLAIM = regex(
    r"(?i)\b(?:e\.g|for example|such as|like|create[sd]?|generat\w+|writes?|saves?|outputs?|produces?|add|new|will"
    r"|would|planned|todo"
    r"|if|optional|never|no|not|don't|remov\w+|delet\w+|renam\w+|moved|replac\w+|formerly|old|was|used to|legacy"
    r"|instead"
    r"|por ejemplo|crea\w*|genera\w*|nunca|elimin\w+|borr\w+|renombr\w+|antes|si)\b|\[ \]|~~"
)
_BUILT = regex(
    r"(?:^|/)(?:dist|build|out|target|bin|obj|node_modules|\.?venv|coverage|tmp|logs?|__pycache__|\.git|\.next)(?:/|$)"
)
_BRANDS = regex(r"[A-Za-z]+\.js/")  # "Node.js/Vue.js"
_ENOUGH_TO_JUDGE = 6


class Mention(NamedTuple):
    """A place where the memory names a file."""

    document: Document
    line: int
    written: str
    name: str
    """From the workspace's root."""
    link: Link | None = None


class Missing(NamedTuple):
    """The mentions of files that do not exist."""

    mentions: list[Mention]
    elsewhere: list[Mention]
    """A memory that mostly names absent files was copied without its project. Those are not each a fault."""


@once
def missing_mentions(memory: Memory) -> Missing:
    """Return the memory's mentions of files that do not exist, leaving out ignored and built files."""
    files, found = project_files(memory), list(_file_mentions(memory))
    absent = [each for each in found if not _target_exists(memory, each)]
    ignored = git.ignored(memory.root, sorted({each.name for each in absent}))
    absent = [
        each
        for each in absent
        if each.name not in ignored and (files.was_tracked(each.name) or not _BUILT.search(each.name))
    ]
    named = {each.name for each in found if not memory.has(each.name) and not _names_only_memory_files(memory, each)}
    lacking = {each.name for each in absent if not files.was_tracked(each.name)}
    if len(lacking) < _ENOUGH_TO_JUDGE or len(lacking) * 3 < len(named) * 2:
        return Missing(absent, [])
    parted = Missing([], [])
    for each in absent:
        is_certain = (
            files.was_tracked(each.name) or _links_to_a_sibling(each) or _top_folder_has_source_files(memory, each)
        )
        (parted.mentions if is_certain else parted.elsewhere).append(each)
    return parted


def _names_only_memory_files(memory: Memory, mention: Mention) -> bool:
    found = project_files(memory).ending_in(mention.name)
    return bool(found) and all(map(memory.has, found))


def _top_folder_has_source_files(memory: Memory, mention: Mention) -> bool:
    """Its folder is here, with some of the project in it."""
    return "/" in mention.name and mention.name.partition("/")[0] in _top_folders_with_source_files(memory)


@once
def _top_folders_with_source_files(memory: Memory) -> set[str]:
    names = (name for name in project_files(memory).names if not name.startswith(".") and not name.endswith(".md"))
    return {name.partition("/")[0] for name in names if "/" in name and not memory.has(name)}


def _links_to_a_sibling(mention: Mention) -> bool:
    """True if this is a link within one folder of the memory, which is copied whole if at all."""
    is_in_a_folder = "/" in mention.document.name or mention.document.path.stem == "MEMORY"
    is_beside = posixpath.dirname(mention.name) == posixpath.dirname(mention.document.name)
    return is_in_a_folder and mention.link is not None and is_beside


def _target_exists(memory: Memory, mention: Mention) -> bool:
    files, beside = project_files(memory), posixpath.join(posixpath.dirname(mention.document.name), mention.written)
    if mention.link:
        return any(map(files.exists, (mention.name, mention.link.name.lstrip("/"), f"{mention.name}.md")))
    return files.exists(mention.name) or files.exists(beside) or bool(files.ending_in(mention.name))


def _file_mentions(memory: Memory) -> Iterator[Mention]:
    status = current_status(memory)
    documents = [doc for layer in _DESCRIBE_TODAY for doc in memory.own_documents(layer) if doc.is_current]
    for document in (*documents, *([status] if status and not log_sections(status.page) else [])):
        folder = posixpath.dirname(document.name)
        if document.sensitivity.is_restricted or is_own_index(document) or "template" in document.name.lower():
            continue
        for link in links_in(document.page):
            name = posixpath.normpath(
                link.name.lstrip("/") if link.name.startswith("/") else posixpath.join(folder, link.name)
            )
            if ("." in link.name or "/" in link.name) and not _PLACEHOLDER.search(link.name):
                yield Mention(document, link.line, link.written, name, link)
        yield from _file_mentions_in_prose(document)


def _file_mentions_in_prose(document: Document) -> Iterator[Mention]:
    page = document.page
    skipped = generated_lines(page)
    for section in page.sections if document.layer is Layer.STATUS else ():
        if topic_of(section.title) in (Topic.NEXT, Topic.SHIPPED, Topic.UNCLEAR):
            skipped |= set(range(section.start, section.stop))
    for index, line in enumerate(page.lines):
        if page.kinds[index] is Kind.TEXT and ("`" in line or "/" in line) and index not in skipped:
            names = [match["code"] or match["bare"] for match in _NAMED.finditer(line[:2000])]
            if any(names) and not _NOT_A_CLAIM.search(_NAMED.sub("", line[:2000])):
                for name in filter(None, names):
                    if not _PLACEHOLDER.search(name) and not _BRANDS.match(name):
                        yield Mention(document, index + 1, name, posixpath.normpath(name))
