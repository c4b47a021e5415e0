"""The conventional places of each layer. Paths are compared in lower case and without accents."""

import re

from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer

STATUS_FOLDERS = ("", ".claude/", "docs/", "doc/", "memory/", "journal/", "memory-bank/")
_HOSTS = "{,.claude/,docs/,doc/,memory/}"
_JOURNAL_FOLDERS = (
    "{journal,journals,bitacora,diario,sessions,sesiones,session-logs,session_logs,"
    "devlog,dev-log,dev_log,dev-journal,worklog,work-log,work_log}"
)
_NOTE_TREES = "{memory,.memory,brain-memory,agent-memory,project-memory,session-memory,knowledge-memory,user-memory}"

# The first match wins. `*` stays within a name, `**/` is any depth, and `.md` is any Markdown suffix.
_TABLE: tuple[tuple[Layer | None, str], ...] = (
    (Layer.PERSONAL, "**/claude.local.md"),
    (Layer.ARCHIVE, ".lamina/archive/**"),
    (None, ".lamina/**"),
    (Layer.PERSONAL, ".claude/agent-memory-local/**.md"),
    (Layer.INSTINCTS, ".claude/homunculus/{,projects/*/}instincts/**{.md,.yaml,.yml}"),
    (None, ".claude/{homunculus,agents,commands}/**"),
    (Layer.LEARNINGS, ".claude/skills/learned/**.md"),
    (Layer.SKILL, "{.claude,.agents}/skills/**.md"),
    (Layer.RULES, ".claude/rules/**.md"),
    (Layer.STATUS, f"{{{','.join(STATUS_FOLDERS)}}}{{status,estado,progress,activecontext}}.md"),
    (Layer.STATUS, "{,.claude/,docs/}{project_status,project-status,handover,next_session,next-session}.md"),
    (Layer.STATUS, "docs/{spec,program,project,planning,plans,dev,agents,ai}/{status,progress}.md"),
    (Layer.STATUS, "{,.claude/}{compact,task}.md"),
    (Layer.ARCHIVE, f"{_HOSTS}{{_archive,archive}}/{_JOURNAL_FOLDERS}/**.md"),
    (Layer.SESSIONS, "{sessions,sesiones}/*chat*.txt"),
    (Layer.JOURNAL, f"{_HOSTS}{_JOURNAL_FOLDERS}/**.md"),
    (Layer.JOURNAL, "*/{session-logs,session_logs,docs/journal,docs/bitacora}/**.md"),
    (Layer.JOURNAL, f"{_HOSTS}{{bitacora,journal,diario,devlog,worklog,session-log,session_log}}.md"),
    (Layer.JOURNAL, ".claude/memory/{journal,session-log,session_log}.md"),
    (Layer.LEARNINGS, f"{_HOSTS}{{learnings,corrections,aprendizajes,correcciones}}/**.md"),
    (Layer.LEARNINGS, "{.claude,docs,doc,{,.claude/}memory}/{lessons,lecciones}/**.md"),  # at the top, it is a course
    (
        Layer.LEARNINGS,
        "{,.claude/,docs/,doc/,memory/,.claude/memory/,.memory/,tasks/,memory-bank/}"
        "{lessons,lessons-learned,lessons_learned,learnings,"
        "corrections,lecciones,aprendizajes,correcciones,consolidated_learnings,raw_reflection_log}.md",
    ),
    (Layer.FACTS, f"{_HOSTS}{{facts,memory-bank}}/**.md"),
    (Layer.FACTS, f"{_HOSTS}{{facts,projectbrief}}.md"),
    (Layer.NOTES, f"{{,.claude/}}{_NOTE_TREES}/**.md"),
    (Layer.NOTES, "{,.claude/}{longterm-memory/**,memory}.md"),
    (Layer.STATUS, "**/{handoff,handoff-*,handoff_*,*-handoff,*_handoff}.md"),
    (None, "**/handoffs/readme.md"),
    (Layer.STATUS, "**/handoffs/*.md"),
    (Layer.RULES, "**/{claude,agents}.md"),
    (Layer.RULES, "project.md"),
)

# Other tools keep these. Lamina reads them, and neither adds to them nor syncs them unless the user says so.
_OF_OTHER_TOOLS: tuple[tuple[str, Layer | None, str], ...] = (
    ("GSD", Layer.FACTS, ".planning/project.md"),
    ("GSD", None, ".planning/"),
    ("Serena", Layer.FACTS, ".serena/memories/"),
    ("spec-kit", Layer.RULES, ".specify/memory/constitution.md"),
    ("spec-kit", None, ".specify/"),
    ("Kiro", Layer.FACTS, ".kiro/steering/"),
    ("Kiro", None, ".kiro/"),
    ("Task Master", None, ".taskmaster/"),
    ("Cursor", Layer.RULES, ".cursor/rules/"),
    ("Cursor", Layer.RULES, ".cursorrules"),
    ("Cline", Layer.RULES, ".clinerules"),
    ("Windsurf", Layer.RULES, ".windsurf/rules/"),
    ("Copilot", Layer.RULES, ".github/copilot-instructions.md"),
    ("Gemini", Layer.RULES, "gemini.md"),
)
_STARTS_OF_OTHER_TOOLS = tuple(start for _, _, start in _OF_OTHER_TOOLS)
# In any folder, these are a memory bank's, whether in camel case or with dashes.
_OF_A_MEMORY_BANK = ("projectbrief.md", "productcontext.md", "systempatterns.md", "techcontext.md")

# Beside a SKILL.md, the tutor layout keeps its other layers too.
BESIDE_SKILL = {
    "bitacora.md": Layer.JOURNAL,
    "compact.md": Layer.STATUS,
    "task.md": Layer.STATUS,
    "claude.md": Layer.RULES,
}
ORIGINALS_SUFFIX = ".original.pdf"
"""Ends the name of an exercise's PDF of pages whose text may not be faithful."""
SKILL_RESOURCES = ("references", "referencias", "scripts", "assets")
# These count as notes only when two of them stand together: `projects/` alone is usually code.
PEOPLE_FOLDERS = ("identity", "people", "projects")
BESIDE_PEOPLE = "knowledge"

_GLOB = {
    "**/": "(?:.*/)?",
    "**": ".*",
    "*": "[^/]*",
    "{": "(?:",
    "}": ")",
    ",": "|",
}
_GLOB_PART = regex(r"\*\*/|\*\*|.")
_DAILY_NOTE = regex(r"(?:^|/)memory/\d{4}-\d\d-\d\d\.md$")
_LONG_SUFFIX = regex(r"\.(?:markdown|mdx)$")


def _glob_to_regex(glob: str) -> str:
    return _GLOB_PART.sub(lambda part: _GLOB.get(part[0]) or re.escape(part[0]), glob)


_LAYERS = regex("|".join(f"({_glob_to_regex(glob)})" for _, glob in _TABLE), re.DOTALL)
_GRAPH_FILE = regex(_glob_to_regex("{,*/,.claude/*/}{memory,knowledge-graph,knowledge_graph}{.jsonl,.json}"))
_MEMORY_FOLDER = regex(
    _glob_to_regex(
        f"{{.claude,.lamina,.agents,{_NOTE_TREES},longterm-memory,*/session-logs,*/session_logs,{_HOSTS}"
        f"{{{_JOURNAL_FOLDERS},learnings,corrections,lessons,lecciones,facts,memory-bank,handoffs}}}}{{,/**}}"
    )
)


def layer_of(name: str) -> Layer | None:
    """Return the layer that a lower-case path belongs to, or None."""
    match = _LAYERS.fullmatch(_LONG_SUFFIX.sub(".md", name) if name[-1:] in "nx" else name)
    return _TABLE[match.lastindex - 1][0] if match and match.lastindex else None


def owner_of(name: str) -> str:
    """Return the other tool that keeps the file at this path, or an empty string."""
    return _other_tools_row(name.lower())[0]


def layer_by_another_convention(name: str) -> Layer | None:
    """Return the layer of a lower-case path that another tool keeps, or that a memory bank or decision log has."""
    folder, _, file_name = name.rpartition("/")
    is_a_decision_log = file_name == "decisions.md" and f"{folder}/".lstrip("/") in STATUS_FOLDERS
    if is_a_decision_log or (
        file_name.replace("-", "").replace("_", "") in _OF_A_MEMORY_BANK and folder.count("/") < 3
    ):
        return Layer.FACTS
    return Layer.JOURNAL if is_a_daily_note(name) else _other_tools_row(name)[1]


def is_a_daily_note(name: str) -> bool:
    """True for `memory/YYYY-MM-DD.md`, wherever that folder is."""
    return "memory/" in name and bool(_DAILY_NOTE.search(name))


def is_of_a_memory_bank(name: str) -> bool:
    """True for one of the files in which a memory bank describes the project."""
    return "memory-bank/" in name or layer_by_another_convention(name.lower()) is Layer.FACTS


def _other_tools_row(name: str) -> tuple[str, Layer | None, str]:
    rows = _OF_OTHER_TOOLS if name.startswith(_STARTS_OF_OTHER_TOOLS) else ()
    return next((row for row in rows if name.startswith(row[2])), ("", None, ""))


def may_be_a_graph(name: str) -> bool:
    """True if the MCP memory server's file could have this name. Other files do too, so its content decides."""
    return bool(_GRAPH_FILE.fullmatch(name))


def is_memory_folder(name: str) -> bool:
    """True for a folder that may hold memory, and so is walked even when git ignores it."""
    return name in ("docs", "doc", "tasks") or bool(_MEMORY_FOLDER.fullmatch(name))


def is_in_an_archive_folder(name: str) -> bool:
    """True if a path passes through a folder such as `archive/` or `_archived/`."""
    return any(folder.lower().strip("._") in ("archive", "archives", "archived") for folder in name.split("/")[:-1])
