"""Reports memory that names missing files."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.doctor.mentioned_files import Mention, missing_mentions
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.memory import Memory
from lamina.core.text.splice import splice, split_lines
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import Layer

_OF_ANY_PROJECT = word_set("md json txt csv js yml yaml toml xml conf ini cfg")


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each missing file that the memory names in its prose."""
    files, (absent, elsewhere) = project_files(memory), missing_mentions(memory)
    by_name: dict[tuple[str, str], list[Mention]] = {}
    for each in (each for each in absent if not each.link and _should_exist_in_project(memory, each)):
        by_name.setdefault((each.document.name, each.name), []).append(each)
    for (document, name), mentions in by_name.items():
        moved = files.new_name_of(name)
        fix = Fix(f"Write {moved} instead", partial(_rewrite_mentions, mentions, moved), name in files.departed)
        fixes = (fix,) if moved and mentions[0].document.layer is not Layer.LEARNINGS else ()
        fate = f"is now {moved}" if moved else "was deleted" if files.was_tracked(name) else "does not exist"
        message = f"names {name}, which {fate}"
        yield Finding("ghost", Severity.WARNING, document, mentions[0].line, message, name, fixes=fixes)
    if elsewhere:
        first = {each.name: each for each in reversed(elsewhere)}
        related = tuple(
            FindingPlace(each.document.name, each.line, each.name) for each in list(first.values())[::-1][:12]
        )
        message = (
            f"names {related[0].text}, which is not here; nor are {len(first) - 1:,} more files that the memory names. "
            "If the memory was copied without its project, dismiss this"
        )
        yield Finding("ghost", Severity.NOTE, related[0].path, related[0].line, message, "most", related)


def _should_exist_in_project(memory: Memory, mention: Mention) -> bool:
    """True if git once had the file, or its name looks like this project's. A skill may speak of any project."""
    files, name = project_files(memory), mention.name
    if files.was_tracked(name):
        return True
    if mention.document.layer is Layer.SKILL:
        return name.startswith(("references/", "referencias/", "scripts/", "assets/"))
    suffix = posixpath.splitext(name)[1]
    if "/" in name:
        return bool(suffix) or files.exists(name.partition("/")[0])
    is_source = bool(suffix) and suffix[1:] not in _OF_ANY_PROJECT
    return is_source and not name.startswith(".") and suffix in files.suffixes


def _rewrite_mentions(mentions: Sequence[Mention], name: str, staging: Staging) -> None:
    for mention in mentions:
        path, old = mention.document.path, mention.document.page.lines[mention.line - 1]
        text = staging.text(path)
        if old in (lines := split_lines(text)):
            at = lines.index(old)
            staging.write(path, splice(text, at, at + 1, [old.replace(mention.written, name)]))
