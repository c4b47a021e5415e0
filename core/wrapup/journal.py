"""Writing a journal entry: a new one, or what is missing from one that Claude wrote."""

from datetime import date
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry, Stamp
from lamina.core.layers.journal.naming import place_for
from lamina.core.layers.log_order import has_newest_entry_first
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.dates.parse import find_date
from lamina.core.text.editing import append, bullets
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.core.text.language import detect, language_of_headings, wording
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import insert_block, join_lines, split_lines
from lamina.core.text.words import fingerprint


def write_entry(
    staging: Staging, memory: Memory, draft: Draft, stamp: Stamp, number: int | None = None, *, with_state: bool = False
) -> Path:
    """Stage a new journal entry, in its own file or in a shared one, and return the path.

    The State is the status's, so the entry has it only `with_state`, or if it has nothing else.
    """
    place = place_for(memory, stamp.time, draft, number)
    heading = place.heading
    if draft.title and draft.title not in heading:
        heading += f" - {draft.title}"
    lines = [
        f"{'#' * place.level} {heading}",
        *_entry_body_lines(draft, place.level + 1, place.language, with_state or not draft.has_entry),
        "",
        str(stamp),
    ]
    existing = memory.at(place.path)
    # A shared file with a tag of its own would pass that tag on to the entry.
    if not place.shared or (existing and existing.sensitivity is not Sensitivity.INTERNAL):
        path = staging.free_path(place.path)
        staging.write(path, join_lines(lines))
        return path
    text = staging.text(place.path)
    if not text.strip() and place.level > 1:
        text = append(text, [f"# {place.file_title}"])
    above = _line_to_insert_above(Markdown(text), place.level, stamp.time.date())
    staging.write(place.path, append(text, lines) if above is None else insert_block(text, above, lines))
    return place.path


def complete_entry(staging: Staging, entry: JournalEntry, draft: Draft, stamp: Stamp, *, with_state: bool) -> Path:
    """Append what the entry lacks. Nothing in it is changed: a journal is append-only."""
    path, page = entry.document.path, entry.document.page
    own_text = "\n".join(page.lines[entry.start : entry.stop])
    said = {fingerprint(item.text) for item in page.items(entry.start, entry.stop)}
    missing = Draft(other={title: body for title, body in draft.other.items() if body not in own_text})
    for topic in Topic if with_state else JOURNAL_TOPICS:
        missing.add(topic, *(text for text in draft[topic] if fingerprint(text) not in said))
    if missing.is_empty and not stamp.scope and not stamp.sessions:
        return path
    sections = [section for section in page.sections if entry.start <= section.start < entry.stop]
    language = language_of_headings([section.title for section in sections]) or detect(own_text) or "en"
    level = min(entry.heading.level + 1, 6) if entry.heading else 2
    lines = [*_entry_body_lines(missing, level, language, with_state), "", str(stamp)][1:]
    text = staging.text(path)
    if entry.stop >= len(page.lines) or text != page.text:
        staging.write(path, append(text, lines))
    else:
        staging.write(path, insert_block(text, page.content_stop(entry.start, entry.stop), lines))
    return path


def entry_as_draft(entry: JournalEntry) -> Draft:
    draft = Draft()
    for topic in Topic:
        draft.add(topic, *(item.text for item in entry.items[topic]))
    return draft


def _line_to_insert_above(page: Markdown, level: int, day: date) -> int | None:
    """Return the line above which this day's entry goes in a shared file, or None if it goes last."""
    dated = [
        (section, found) for section in page.sections if section.level == level and (found := find_date(section.title))
    ]
    newest_first = has_newest_entry_first([section for section, _ in dated])
    return next((section.start for section, other in dated if (other <= day if newest_first else other > day)), None)


def _entry_body_lines(draft: Draft, level: int, language: str, with_state: bool = False) -> list[str]:
    hashes = "#" * level
    lines = ["", *_lines_with_fence_closed(draft.other[""])] if "" in draft.other else []
    for topic in Topic if with_state else JOURNAL_TOPICS:
        if draft[topic]:
            heading = f"{hashes} {wording(language).topics[topic]}"
            lines += ["", heading, "", *_lines_with_fence_closed(join_lines(bullets(draft[topic])))]
    for title, body in draft.other.items():
        if title:
            lines += ["", f"{hashes} {title}", "", *_lines_with_fence_closed(body)]
    return lines


def _lines_with_fence_closed(text: str) -> list[str]:
    """Split text into lines, and close any open code fence, which would swallow the sections after it."""
    fence = Markdown(text).open_fence
    return [*split_lines(text), *([f"  {fence}"] if fence else [])]
