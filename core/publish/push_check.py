"""The pre-push check: every outgoing commit is read, since a later one cannot take back what an earlier one had."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import PRIVATE
from lamina.core.messages import tr
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.publish.no_longer_public import PublicVersions
from lamina.core.publish.repository import PublicRepository
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.git_process import Git
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_BOILERPLATE = regex(
    r"(?:readme|licen[cs]e|copying|notice|authors|contributing|changelog|code_of_conduct|security)[\w.-]*|\.github/.*"
)
_AT_ONCE = 500


class Leak(NamedTuple):
    """Something in an outgoing commit that must not become public."""

    commit: str
    notice: Notice


def check_push(folder: Path, remote: str, refs: str, project: Memory | None) -> list[Leak]:
    """Return the leaks in the commits that are about to be pushed.

    `refs` is what git gives a pre-push hook. Without the project, only the files' own tags are known.
    """
    git = Git(folder)
    rows = [fields for line in refs.splitlines() if len(fields := line.split()) == 4 and fields[1].strip("0")]
    if not rows:
        return []
    known = [f"^{old}" for old in git.objects(row[3] for row in rows)]
    already = ["--not", f"--remotes={remote}"] if remote in git.text("remote").split("\n") else []
    commits = git.text("rev-list", "--reverse", *(row[1] for row in rows), *known, *already, "--").split()
    harmless, leaks = project.harmless if project else frozenset(), []
    for name, content in git.objects([*commits, *(row[1] for row in rows)]).items():  # annotated tags too
        for found in find_credentials(decode(content).text.partition("\n\n")[2], harmless)[:1]:
            leaks.append(
                Leak(
                    name,
                    Notice(
                        "secret",
                        "",
                        1,
                        tr("its message has what looks like a credential ({kind})", kind=tr(found.kind)),
                    ),
                )
            )
    files = list(_files_in_commits(git, commits).items())
    public = PublicVersions(project, PublicRepository(folder))
    for start in range(0, len(files), _AT_ONCE):
        contents = git.objects(blob for (_, blob), _ in files[start : start + _AT_ONCE])
        for (name, blob), commit in files[start : start + _AT_ONCE]:
            page = Markdown(decode(contents[blob]).text)
            leaks += (Leak(commit, each) for each in _leaks_in_file(name, page, public.withheld, harmless))
            if sensitivity_of(page) is Sensitivity.PUBLIC:
                public.add(commit, name, page)
    lapsed = tr("was PUBLIC then, but is not any more")
    return leaks + [Leak(commit, Notice("sensitivity", name, 1, lapsed)) for commit, name in public.lapsed()]


def _files_in_commits(git: Git, commits: list[str]) -> dict[tuple[str, str], str]:
    """Map each (name, blob) in these commits to the first that brings it. A merge brings what no parent has."""
    options = ("--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
    output = git.run("diff-tree", *options, given="".join(f"{commit}\n" for commit in commits).encode())
    fields, found, commit = iter(os.fsdecode(output).split("\0")), dict[tuple[str, str], str](), ""
    for field in fields:
        if not field.startswith(":"):
            commit = field.strip()
            continue
        facts, name = field.lstrip(":").split(), next(fields)
        mode, blob = facts[len(facts) // 2 - 1], facts[-2]
        if mode not in ("000000", "160000"):
            found.setdefault((name, blob), commit)
    return found


def _leaks_in_file(name: str, page: Markdown, withheld: set[str], harmless: frozenset[str]) -> Iterator[Notice]:
    for found in find_credentials(page.text, harmless):
        yield Notice(
            "secret",
            name,
            found.line,
            tr("line {line} looks like a credential ({kind})", line=found.line, kind=tr(found.kind)),
        )
    layer = patterns.layer_of(fold(name))
    level, is_markdown = sensitivity_of(page), name.lower().endswith(MARKDOWN_SUFFIXES)
    is_tagged = level is not Sensitivity.INTERNAL or bool(re.match(r"(?i)internal", page.meta.get("sensitivity", "")))
    is_a_note = layer is not None or name in withheld or (is_markdown and not _BOILERPLATE.fullmatch(name.lower()))
    if layer is Layer.PERSONAL or name.startswith(PRIVATE):
        yield Notice("sensitivity", name, 1, tr("is a personal file"))
    elif level is Sensitivity.UNREADABLE and (is_a_note or is_markdown):
        yield Notice("sensitivity", name, 1, tr("has a sensitivity tag that cannot be read"))
    elif level not in (Sensitivity.PUBLIC, Sensitivity.UNREADABLE) and (is_tagged or is_a_note):
        yield Notice(
            "sensitivity", name, 1, tr("is tagged {name}", name=level.name) if is_tagged else tr("is not tagged PUBLIC")
        )
