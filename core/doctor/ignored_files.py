"""Reports the git-ignored files that are left out of the memory or of a skill, and offers to allow them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.notices import findings_from_notices
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skills
from lamina.core.messages import tr
from lamina.core.projects.allow_ignored import stage_allowed
from lamina.core.skills.contents import ignored_parts
from lamina.core.workspace.discovery import passed_over_notices
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for the git-ignored files that are left out of the memory or of a skill."""
    by_folder = defaultdict(list)
    for name in memory.discovery.passed_over:
        by_folder[posixpath.dirname(name)].append(name)
    plain = findings_from_notices([*passed_over_notices(by_folder)], lambda: [*passed_over_notices(by_folder)])
    for finding, (folder, names) in zip(plain, by_folder.items(), strict=True):
        fixes = _fixes_that_allow_each(names)
        if folder and any(name.lower().endswith(MARKDOWN_SUFFIXES) for name in names):
            fixes = (
                Fix(tr("Allow all Markdown in {folder}/", folder=folder), partial(stage_allowed, names=[f"{folder}/"])),
                *fixes,
            )
        # It has the ID of the plain notice, whose place it takes.
        yield finding._replace(fixes=fixes)
    for skill in (each for each in skills(memory) if not each.file.outside):
        for name in ignored_parts(memory, skill).values():
            message = tr("is left out of the copies of {name}, because git ignores it", name=skill.file.name)
            yield Finding("setup", Severity.NOTE, name, 1, message, "git-ignored", fixes=_fixes_that_allow_each([name]))


def _fixes_that_allow_each(names: Iterable[str]) -> tuple[Fix, ...]:
    return tuple(Fix(tr("Allow {name}", name=name), partial(stage_allowed, names=[name])) for name in names)
