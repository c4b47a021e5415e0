"""Finds every reason why a skill's upload would fail."""

import posixpath
from collections.abc import Iterator, Sequence

from lamina.core.checks.budget import Level, meter_for
from lamina.core.checks.finding import Finding, Severity
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill
from lamina.core.messages import tr
from lamina.core.skills.contents import MAIN, NEVER_SHIPPED, SkillContents, SkillFile, files_under, shipped_parts
from lamina.core.skills.header_rules import header_faults
from lamina.core.text.decoding import decode
from lamina.core.text.links import links_in
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import is_safe, safe_part
from lamina.core.text.words import fold
from lamina.core.workspace.layer import Layer

MOST_FILES = 200
TOO_MANY, UNSAFE_NAME, STAYS_BEHIND = "too many files", "unsafe name", "stays behind"
_LARGEST = 30_000_000


def check_skill(memory: Memory, skill: Skill, contents: SkillContents) -> list[Finding]:
    """Validate a skill for upload, and return the findings, the gravest first. Only an error stops a pack."""
    found = [
        *_check_skill_md(memory, skill, contents.files),
        *_check_file_names_and_sizes(memory, skill, contents.files),
        *left_behind(memory, skill),
    ]
    for notice in contents.left_out:
        severity = Severity.ERROR if notice.path == skill.file.name else Severity.WARNING
        found.append(Finding(notice.check, severity, notice.path, 1, notice.message))
    return sorted(found, key=lambda finding: list(Severity).index(finding.severity))


def _check_skill_md(memory: Memory, skill: Skill, files: Sequence[SkillFile]) -> Iterator[Finding]:
    if not files or files[0].name != MAIN:
        return
    name, text = skill.file.name, decode(files[0].content).text
    for fault in header_faults(text, None if skill.folder == memory.root else skill.folder.name):
        yield Finding("frontmatter", fault.severity, name, fault.line, fault.message)
    meter = meter_for(Layer.SKILL, skill.file.path, text, memory.workspace.config.budgets)
    if meter and meter.level > Level.FINE:
        severity = Severity.NOTE if meter.level is Level.NOTE else Severity.WARNING
        yield Finding(
            "budget",
            severity,
            name,
            1,
            tr("has {used:,} of {limit:,} lines; distilling shrinks it", used=meter.used, limit=meter.limit),
        )
    page, names = Markdown(text), {file.name for file in files}
    for link in links_in(page):
        target = posixpath.normpath(link.name)
        if target not in names and not any(each.startswith(f"{target}/") for each in names):
            yield Finding(
                "link", Severity.WARNING, name, link.line, tr("links to {name}, which the skill lacks", name=link.name)
            )
    for number, line in enumerate(page.lines, 1):
        if line.startswith("!`") or " !`" in line:
            yield Finding(
                "setup", Severity.NOTE, name, number, tr("runs a shell command whenever Claude Code loads it")
            )


def _check_file_names_and_sizes(memory: Memory, skill: Skill, files: Sequence[SkillFile]) -> Iterator[Finding]:
    main, seen = skill.file.name, dict[str, str]()
    if len(files) > MOST_FILES:
        message = tr(
            "has {number:,} files, over the limit of {most_files}; a pack can bundle them",
            number=len(files),
            most_files=MOST_FILES,
        )
        yield Finding("budget", Severity.ERROR, main, 1, message, TOO_MANY)
    if (size := sum(len(file.content) for file in files)) > _LARGEST:
        message = tr(
            "has {size:.0f} MB of files, over the limit of {largest} MB", size=size / 10**6, largest=_LARGEST // 10**6
        )
        yield Finding("budget", Severity.ERROR, main, 1, message)
    for file in files:
        shown = memory.workspace.name_of(file.path)
        if not is_safe(file.name):
            safe = "/".join(map(safe_part, file.name.split("/")))
            message = tr("has characters in its path that an upload rejects; a safe name is {safe}", safe=safe)
            yield Finding("setup", Severity.ERROR, shown, 1, message, UNSAFE_NAME)
        elif seen.setdefault(file.name.lower(), file.name) != file.name:
            message = tr("differs only in case from {seen}", seen=seen[file.name.lower()])
            yield Finding("setup", Severity.WARNING, shown, 1, message, UNSAFE_NAME)
        if file.name != MAIN and file.path.name.lower() == "skill.md":
            yield _nested_skill_finding(shown)


def left_behind(memory: Memory, skill: Skill) -> Iterator[Finding]:
    """Yield a finding for each thing in a skill's own folder that does not go into its copies."""
    shipped = shipped_parts(memory, skill, skill.folder)
    for top in sorted(skill.folder.iterdir()) if skill.folder != memory.root else ():
        if top == skill.file.path or fold(top.name) in NEVER_SHIPPED or top in shipped:
            continue
        inside = list(files_under(top))
        yield from (
            _nested_skill_finding(memory.workspace.name_of(path)) for path in inside if path.name.lower() == "skill.md"
        )
        if inside:
            message = tr("stays behind: it is not in a resource folder, and SKILL.md does not name it")
            yield Finding("setup", Severity.NOTE, memory.workspace.name_of(top), 1, message, STAYS_BEHIND)


def _nested_skill_finding(name: str) -> Finding:
    return Finding("setup", Severity.ERROR, name, 1, tr("is a second, nested SKILL.md, and an upload allows only one"))
