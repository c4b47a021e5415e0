"""Edits to the text of a note. Each touches only its own lines."""

import re

from lamina.core.privacy.sensitivity import Sensitivity, Tag, sensitivity_of, tags_in
from lamina.core.text.editing import add_items
from lamina.core.text.header_edits import line_of, set_key
from lamina.core.text.markdown import Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import carry_over, join_lines, splice, split_lines
from lamina.core.text.wikilinks import PLAIN

_TAG = regex(r"""(?i)^(\s*["']?sensitivity["']?\s*:\s*)[^#]*?(\s+#.*)?$""")


def with_body(text: str, body: str) -> str:
    """Return the note with its body replaced. Its title heading stays, unless the new text brings its own."""
    page = Markdown(text)
    heading = None if body.startswith("#") else _title_heading(page)
    kept = page.lines[: heading.body if heading else page.body_start]
    return carry_over(text, join_lines([*kept, *([""] if kept else []), *body.split("\n")]))


def with_title(text: str, title: str) -> str:
    """Return the note with a new title, in its header, its heading or both."""
    page = Markdown(text)
    key, heading = next((key for key in ("title", "name") if page.meta.get(key)), None), _title_heading(page)
    if heading and heading.body == heading.start + 1 and (key is None or heading.title == page.meta[key]):
        text = splice(text, heading.start, heading.body, [f"# {title}"])
        return set_key(text, key, title) if key else text
    return set_key(text, key or "title", title)


def with_tag(text: str, level: Sensitivity) -> str:
    """Set the note's tag. Every other tag in it follows, in whatever form, since the strictest would count."""
    page = Markdown(text)
    if sensitivity_of(page) is level and (level.is_restricted or line_of(page, "sensitivity") is not None):
        return text
    for other in sorted(set(tags_in(page)), key=lambda tag: (tag.line, tag.start), reverse=True):
        line = split_lines(text)[other.line]
        if other.level is not level and not (page.kinds[other.line] is Kind.HEADER and _TAG.match(line)):
            text = splice(text, other.line, other.line + 1, _retagged(line, other, level))
    page = Markdown(text)
    for index, line in enumerate(page.lines):
        if page.kinds[index] is Kind.HEADER and (tag := _TAG.match(line)):
            text = splice(text, index, index + 1, [f"{tag[1].rstrip()} {level.name}{tag[2] or ''}"])
    return set_key(text, "sensitivity", level.name)


def _retagged(line: str, tag: Tag, level: Sensitivity) -> list[str]:
    """Return the line with this tag at the new level. An item of a list is taken out, and a flag switched off."""
    before, old, after = line[: tag.start], line[tag.start : tag.stop], line[tag.stop :]
    if tag.form == "value":
        return [f"{before}{' ' * old.startswith(' ')}{level.name}{after}"]
    if level > tag.level:
        return [line]
    if tag.form == "flag":
        return [f"{before}false{after}"]
    before, after = before.rstrip("\"'`"), after.lstrip("\"'`")
    rest = before + after[1:].lstrip() if after.startswith(",") else before.rstrip(" ,") + after
    return [rest] if rest.strip(" -") else []


def with_relation(text: str, kind: str, target: str) -> str:
    """Return the note with a list item that links to the target, unless it already has that item."""
    target = re.sub(r"[\[\]|#\n]", " ", target).strip()
    item = f"[[{target}]]" if kind == PLAIN else f"{kind} [[{target}]]" if "_" in kind else f"{kind}: [[{target}]]"
    page = Markdown(text)
    return text if f"- {item}" in page.lines else add_items(page, None, [item])


def _title_heading(page: Markdown) -> Section | None:
    first = page.sections[0] if page.sections else None
    return first if first and first.level == 1 and not any(page.items(page.body_start, first.start)) else None
