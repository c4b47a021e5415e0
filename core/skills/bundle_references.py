"""Joining a folder's references into one file, so that a package stays under the limit on files."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from lamina.core.convert.converted import fenced
from lamina.core.text.decoding import decode
from lamina.core.text.relinking import relink
from lamina.core.text.safe_names import safe_names
from lamina.core.text.words import natural_order
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_BUNDLE = "all.md"


def bundle_references_to_fit(files: Mapping[str, bytes], limit: int) -> dict[str, bytes]:
    """Return the files with folders of references joined, each into one file, until they are within the limit.

    The fullest folders go first. If that is too little, whole trees are joined.
    """
    texts = {
        name: decode(content) for name, content in files.items() if name.startswith(("references/", "referencias/"))
    }
    joinable = sorted((name for name, text in texts.items() if not text.problem and not text.binary), key=natural_order)
    groups: dict[str, list[str]] = {}
    for depth in range(max((name.count("/") for name in joinable), default=0), 0, -1):
        by_folder: dict[str, list[str]] = defaultdict(list)
        for name in joinable:
            by_folder["/".join(name.split("/")[:-1][:depth])].append(name)
        groups, count = {}, len(files)
        for folder, names in sorted(by_folder.items(), key=lambda each: (-len(each[1]), each[0])):
            if count > limit and len(names) > 1:
                groups[folder], count = names, count - len(names) + 1
        if count <= limit:
            break
    joined = {name for names in groups.values() for name in names}
    homes = safe_names((f"{folder}/{_BUNDLE}" for folder in groups), files.keys() - joined)
    renamed = {name: home for home, names in zip(homes, groups.values(), strict=True) for name in names}
    result = {
        name: _with_links_updated(name, name, content, renamed) for name, content in files.items() if name not in joined
    }
    for home, names in zip(homes, groups.values(), strict=True):
        listed = "".join(f"- {name}\n" for name in names)
        chapters = (
            _bundle_section_for_file(name, _with_links_updated(name, home, files[name], renamed)) for name in names
        )
        result[home] = b"\n".join([f"# {posixpath.dirname(home)}\n\n{listed}".encode("utf-8", "replace"), *chapters])
    return result


def _bundle_section_for_file(name: str, content: bytes) -> bytes:
    text = decode(content).text.rstrip()
    body = text if name.lower().endswith((*MARKDOWN_SUFFIXES, ".txt")) else fenced(text)
    return f"# File: {name}\n\n{body}\n".encode("utf-8", "replace")


def _with_links_updated(old: str, new: str, content: bytes, renamed: Mapping[str, str]) -> bytes:
    if not old.lower().endswith(MARKDOWN_SUFFIXES):
        return content
    return relink(decode(content).text, old, new, renamed).encode("utf-8", "replace")
