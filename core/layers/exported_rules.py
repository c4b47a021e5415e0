"""Holds back the rules that `export agents` copied into AGENTS.md, once their source is restricted."""

import posixpath
from collections.abc import Iterator, Sequence

from lamina.core.layers.document import Document
from lamina.core.layers.marks import FURTHER_RULES, SCOPE, exported_lines
from lamina.core.privacy.credentials import mask
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import plain, words
from lamina.core.workspace.past_tags import tags_of_missing_files, with_hashed_name
from lamina.core.workspace.workspace import Workspace

_POINTER = regex(r"- \[(.*)\]\([^()]*\)(?:, for `.*`)?")
# What an export adds to a line or moves in it: "See" before an import, and the target of a link.
_REWORDED = regex(r"""^See (?=\[)|(?<=\]: )\S+|(?<=\]\()[^()]*|\b(?:src|href)=["'][^"']*""")


def restricted_copies(agents: Markdown, rules: Sequence[Document], workspace: Workspace) -> frozenset[int]:
    """Return the exported lines of AGENTS.md that may be from a restricted file.

    That file may have been reworded or removed since, so a line stays only if an open file still has it.
    """
    if not (block := exported_lines(agents)):
        return frozenset()
    if not any(each.sensitivity.is_restricted for each in rules) and not _had_restricted_rules(workspace):
        return frozenset()
    still_open = {
        _gist(line) for each in rules if not each.sensitivity.is_restricted for line in _exportable_lines(each)
    }
    still_open |= {"", _gist(FURTHER_RULES)}
    return frozenset(index for index in block[1:-1] if _gist(agents.lines[index]) not in still_open)


def _had_restricted_rules(workspace: Workspace) -> bool:
    """True if a restricted rules file used to be in the project."""
    main = {with_hashed_name("CLAUDE.md"), with_hashed_name(".claude/CLAUDE.md")}
    return any(
        name in main or posixpath.dirname(name).startswith(".claude/rules") for name in tags_of_missing_files(workspace)
    )


def _exportable_lines(document: Document) -> Iterator[str]:
    yield from (document.title, SCOPE.format(document.page.meta.get("paths", "")))
    block = exported_lines(document.page)
    yield from (*document.page.visible_lines(0, block.start), *document.page.visible_lines(block.stop))


def _gist(line: str) -> str:
    """Return a line's plain words, which stay the same when an export moves its links or masks its credentials."""
    pointer = _POINTER.fullmatch(line)
    return " ".join(words(plain(pointer[1] if pointer else _REWORDED.sub("", mask(line)))))
