"""Exports the rules that any coding agent can follow into a marked block of AGENTS.md."""

import os
from collections.abc import Iterator

from lamina.core import limits
from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.marks import EXPORT_BEGIN, EXPORT_END, FURTHER_RULES, SCOPE, exported_lines, generated_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import agents_file, always_loaded, imports_of
from lamina.core.layers.superseded import superseded_lines
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.personal_text import names_one_persons_folder
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text import links
from lamina.core.text.editing import append
from lamina.core.text.markdown import BULLET, RULE, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import carry_over, join_lines, splice, split_lines
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

_MOST_LINES = 200
_ONLY_FOR_CLAUDE = regex(
    r"(?i:\bclaude\b(?! (?:api|sdk))|\bsub-?agents?\b|\bsubagentes?\b|slash[- ]commands?|\bplan mode\b|\bmcp__|\[LEARN"
    r"|\b(?:opus|sonnet|haiku)\b|\bultrathink\b|\bauto[- ]?memory\b|SKILL\.md)"
    r"|\b(?:PreToolUse|PostToolUse|PreCompact|SessionStart|UserPromptSubmit|TodoWrite|AskUserQuestion|WebFetch|WebSearch)\b"
    r"|\b(?:Task|Bash|Edit|Write|Read|Grep|Glob|Agent|Skill)`? tool\b|(?:^|[\s`(])/(?:compact|clear|init|memory|resume"
    r"|model)\b(?!/)"
    r"|(?i:\b(?:run|use|invoke|type|usa|ejecuta)) `?/[a-z][\w:-]*`?(?:[\s.,]|$)(?!endpoint|route|path|for|as)"
    r"|^\W*`/[a-z][\w-]*(?: [^`]*)?`"
)


def stage_export(staging: Staging, memory: Memory) -> None:
    """Stage the project's rules as Lamina's block in AGENTS.md, and warn about what is left out."""
    path = memory.root / agents_file(memory)
    if any(
        os.path.realpath(path) == os.path.realpath(memory.root / name) for name in ("CLAUDE.md", ".claude/CLAUDE.md")
    ):
        staging.warn("duplicate", path, tr("is the same file as CLAUDE.md, so there is nothing to export"))
        return
    page = staging.page(path)
    if (tag := sensitivity_of(page)) is not Sensitivity.INTERNAL:
        raise UserError(tr("{name} is tagged {name2}, and the rules are not.", name=path.name, name2=tag.name))
    old = exported_lines(page)
    if not old and "<!-- lamina:agents:" in page.text:
        raise UserError(
            tr("{name} has only one of the two marks around Lamina's block.", name=path.name),
            hint=tr("Repair it first."),
        )
    said = {fingerprint(item.text) for item in page.items() if item.start not in old}
    body = list(_export_lines(memory, said))
    for document in (doc for doc in always_loaded(memory) if doc.layer is Layer.RULES and doc.path != path):
        if left_out := sorted(_claude_or_local_lines(document.page)):
            message = tr_count(
                "has {count:,} line for Claude or one machine only, left out of the export",
                "has {count:,} lines for Claude or one machine only, left out of the export",
                len(left_out),
            )
            staging.warn("setup", document.path, message, left_out[0] + 1)
    if not body and not old:
        staging.warn(
            "setup", path, tr("is left as it is: the rules hold nothing that it lacks and that other agents can use")
        )
        return
    block = [EXPORT_BEGIN, *body, "", EXPORT_END]
    text = (
        splice(page.text, old.start, old.stop, block) if old else append(page.text or f"# {memory.root.name}\n", block)
    )
    staging.write(path, carry_over(page.text, text))
    if any(name.lower().endswith("agents.md") for doc in always_loaded(memory) for _, name in imports_of(doc)):
        staging.warn("duplicate", path, tr("is imported by CLAUDE.md, so Claude will read these rules twice"))


def _export_lines(memory: Memory, said: set[str]) -> Iterator[str]:
    """Yield the exported lines: CLAUDE.md whole, other rules files while they fit, and links to the rest."""
    loaded, room = always_loaded(memory), memory.workspace.config.budgets.rules_lines or _MOST_LINES
    scoped = [
        doc for doc in memory.own_documents(Layer.RULES) if doc.name.startswith(".claude/rules/") and doc not in loaded
    ]
    pointers = []
    for document in (*loaded, *scoped):
        is_main = document.path.name.lower() == "claude.md"
        if document.layer is not Layer.RULES or document.name == agents_file(memory) or document.describes_its_folder:
            continue
        kept = links.moved(
            _lines_for_other_agents(document, said), document.path.parent.as_posix(), memory.root.as_posix()
        )
        if not kept or not document.is_current or (text := memory.for_claude(document, join_lines(kept))) is None:
            continue
        where = document.page.meta.get("paths", "")
        if is_main or len(kept) <= room:
            room -= len(kept)
            yield from ("", *([SCOPE.format(where), ""] if where else []), *split_lines(text))
        else:
            pointers.append(f"- [{document.title}]({document.name})" + (f", for `{where}`" if where else ""))
    yield from ("", FURTHER_RULES, "", *pointers) if pointers else ()


def _lines_for_other_agents(document: Document, said: set[str]) -> list[str]:
    """Return a rules file's lines for other agents, less what is only for Claude or already in AGENTS.md."""
    page = document.page
    dropped = generated_lines(page) | superseded_lines(page)
    dropped |= {index for index, kind in enumerate(page.kinds) if kind in (Kind.HEADER, Kind.COMMENT)}
    dropped |= _claude_or_local_lines(page)
    is_main = document.path.name.lower() == "claude.md"
    title = page.sections[0] if page.sections and page.sections[0] not in page.main_sections else None
    for section in page.sections:
        if section is title and (
            is_main or (not any(page.items(section.body, section.own_stop)) and page.main_sections)
        ):
            dropped |= set(range(section.start, section.body))
    for item in (item for item in page.items() if item.marker and fingerprint(item.text) in said):
        dropped |= set(range(item.start, item.stop))
    dropped |= {line - 1 for line, name in imports_of(document) if _is_claudes_import(name)}
    for section in page.sections:
        if all(
            i in dropped or page.kinds[i] is Kind.HEADING or not page.lines[i].strip(" -")
            for i in range(section.body, section.stop)
        ):
            dropped |= set(range(section.start, section.stop))
    return _drop_and_tidy(page, _imports_as_links(document), dropped)


def _is_claudes_import(name: str) -> bool:
    """True if an `@import` is of no use to other agents: it is for Claude, in a home folder, or AGENTS.md itself."""
    return bool(_ONLY_FOR_CLAUDE.search(name)) or name.startswith("~") or name.lower().endswith("agents.md")


def _imports_as_links(document: Document) -> list[str]:
    """Return the document's lines with each `@import` as a link, which other agents can follow."""
    lines = list(document.page.lines)
    for number, name in imports_of(document):
        line, link = lines[number - 1], f"[{name}]({name})"
        lines[number - 1] = f"See {link}." if line.strip() == f"@{name}" else line.replace(f"@{name}", link)
    return lines


def _claude_or_local_lines(page: Markdown) -> set[int]:
    """Return the lines that are for Claude or one machine only, by whole section, item, row or command."""
    dropped: set[int] = set()
    for section in page.sections[1 if page.sections and page.sections[0] not in page.main_sections else 0 :]:
        dropped |= set(range(section.start, section.stop)) if _ONLY_FOR_CLAUDE.search(section.title) else set()
    for item in page.items():
        lines = range(item.start, item.stop)
        dropped |= _table_rows_to_drop(page, lines) if item.text.startswith("|") else _item_lines_to_drop(page, lines)
    return {index for index in dropped - generated_lines(page) if page.lines[index].strip()} | {
        index for index in dropped if page.kinds[index] is Kind.CODE
    }


def _item_lines_to_drop(page: Markdown, lines: range, depth: int = 1) -> set[int]:
    code = {index for index in lines if page.kinds[index] is Kind.CODE and page.lines[index].strip()}
    below = lines[1:] if depth < limits.LIST_DEPTH else ()  # what is deeper goes or stays with this item
    nested = [i for i in below if page.kinds[i] is Kind.TEXT and BULLET.match(page.lines[i])]
    own = (page.lines[i] for i in range(lines.start, nested[0] if nested else lines.stop) if i not in code)
    commands = {index for index in code if _is_claude_or_local(page.lines[index])}
    if _is_claude_or_local("\n".join(own)) or (code and commands == code):
        return set(lines)
    children = page.items(nested[0], lines.stop) if nested else ()
    return commands.union(*(_item_lines_to_drop(page, range(child.start, child.stop), depth + 1) for child in children))


def _is_claude_or_local(text: str) -> bool:
    return bool(_ONLY_FOR_CLAUDE.search(text)) or names_one_persons_folder(text)


def _table_rows_to_drop(page: Markdown, lines: range) -> set[int]:
    rows = {index for index in lines if _ONLY_FOR_CLAUDE.search(page.lines[index])}
    return set(lines) if lines[0] in rows or len(rows) >= len(lines) - 2 else rows


def _drop_and_tidy(page: Markdown, lines: list[str], dropped: set[int]) -> list[str]:
    """Return the lines that are not dropped, with gaps closed up, titles demoted and an open fence closed."""
    kept: list[str] = []
    for index, line in enumerate(lines):
        is_gap = page.kinds[index] is Kind.TEXT and (not line.strip() or bool(RULE.match(line)))
        if index not in dropped and not (is_gap and (not kept or not kept[-1])):
            is_title = page.kinds[index] is Kind.HEADING and line.startswith("# ")
            kept.append("" if is_gap else f"#{line}" if is_title else line)
    kept += [page.open_fence] if page.open_fence and len(page.lines) - 1 not in dropped else []
    return kept[:-1] if kept and not kept[-1] else kept
