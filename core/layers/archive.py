"""The archive: text that left a working layer, kept and searchable."""

from datetime import datetime
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.layers.ignored_text import add_rules, is_ignored
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.editing import append
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import edits, join_lines, split_lines
from lamina.core.text.words import fold, slug
from lamina.core.workspace import patterns
from lamina.core.workspace.allowed_secrets import harmless_matches
from lamina.core.workspace.layer import Layer

PERSONAL_SHELF = "personal"
IGNORED_SHELF = "ignored"


def retire_removed_text(staging: Staging, source: Path, before: str, after: str, now: datetime) -> None:
    """Archive the lines that an edit takes out of a file, each under the heading that it had."""
    page = Markdown(before)
    if lines := _removed_lines_by_heading(page, split_lines(after), now):
        add_retired(staging, source, sensitivity_of(page), lines, now)


def add_retired(staging: Staging, source: Path, sensitivity: Sensitivity, lines: list[str], now: datetime) -> None:
    """Append lines to this month's archive file for the source that they came from."""
    name, title = f"retired/{now:%Y-%m}-{slug(source.stem) or 'text'}", staging.workspace.name_of(source)
    add_to_archive(staging, name, f"Retired from {title}", sensitivity, lines, source)


def add_to_archive(
    staging: Staging, name: str, title: str, sensitivity: Sensitivity, lines: list[str], source: Path
) -> None:
    """Append lines to a file of the archive.

    Restricted and personal text goes to the archive outside the project, and git-ignored text to an ignored folder.
    """
    workspace = staging.workspace
    if workspace.is_beyond(source) or patterns.layer_of(fold(workspace.name_of(source))) is Layer.PERSONAL:
        name, sensitivity = f"{PERSONAL_SHELF}/{name}", max(sensitivity, Sensitivity.PRIVATE)
    home = workspace.private_notes / "archive" if sensitivity.is_restricted else workspace.archive
    if not sensitivity.is_restricted and is_ignored(workspace, source):
        home /= IGNORED_SHELF
        add_rules(staging, home, ["*"])
    path = home / (f"{name}-{sensitivity.name.lower()}.md" if sensitivity.is_restricted else f"{name}.md")
    header = [*header_lines({"sensitivity": sensitivity.name}), ""] if sensitivity.is_restricted else []
    text = staging.text(path) or join_lines([*header, f"# {title}"])
    staging.write(path, append(text, split_lines(mask(join_lines(lines), harmless_matches(workspace)))))


def _removed_lines_by_heading(page: Markdown, after: list[str], now: datetime) -> list[str]:
    # A line that only moved, or only got today's date, has not been removed.
    surviving = {_without_date_value(line) if index < 12 else line.strip() for index, line in enumerate(after)}
    lines: list[str] = []
    current = None
    for start, stop, _, _ in edits(page.lines, after):
        kept = [
            page.lines[i].strip() in surviving or (i < 12 and _without_date_value(page.lines[i]) in surviving)
            for i in range(start, stop)
        ]
        if all(stays or not page.lines[index].strip() for index, stays in enumerate(kept, start)):
            continue
        first = next(index for index in range(start, stop) if page.lines[index].strip())
        section = next((section for section in reversed(page.sections) if section.start < first < section.stop), None)
        if not lines or section != current:
            lines += ["", f"## {now.date()}" + (f": {section.title}" if section and section.level > 1 else ""), ""]
        lines += page.lines[start:stop]
        current = section
    return lines[1:]


def _without_date_value(line: str) -> str:
    label, colon, value = line.strip().partition(":")
    return label if colon and value.strip(" *").replace("-", "").isdigit() and value.count("-") == 2 else line.strip()
