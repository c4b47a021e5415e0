"""Tells which files an agent is given and their owner keeps up. A fault in any other misleads nobody."""

import json

from lamina.core.connect.state import connection
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import is_laminas
from lamina.core.text.header_edits import line_of
from lamina.core.text.regex import regex
from lamina.core.workspace.evidence import is_a_hand_off, status_name_weight
from lamina.core.workspace.layer import Layer

_A_PLAIN_NAME = 2.9
"""The weight of a name such as STATUS.md, which a reader who sees it trusts."""
_WHERE_NO_CLIENT_LOOKS = regex(r"(?!plugins?/)(?:\w[^/]*/)+skills/")
_SKILL_FOLDER = regex(r".*?skills/([^/]+)/")
_READ_WITH_A_SKILL = regex(r"(?i)(?:^|/)(?:skill\.md$|referenc\w+/)")


def is_relied_on(memory: Memory, document: Document) -> bool:
    """True for the rules and the facts, a skill that a client loads, and whatever else sessions are led to."""
    name = document.name
    match document.layer:
        case Layer.SKILL:
            return bool(_READ_WITH_A_SKILL.search(name)) and not _WHERE_NO_CLIENT_LOOKS.match(name)
        case Layer.STATUS:
            is_chosen = is_laminas(document.page) or document.path == memory.workspace.configured(Layer.STATUS)
            is_plain = status_name_weight(name) >= _A_PLAIN_NAME and not name.startswith(".")
            is_found = is_plain or is_a_hand_off(name) or _is_named_in_the_rules(memory, document)
            return is_chosen or is_found or bool(connection(memory.workspace))  # then the start hook sends it
        case Layer.NOTES | Layer.LEARNINGS:  # a note with a tag is one that Lamina serves
            is_an_index = document.describes_its_folder or document.path.name.lower() == "memory.md"
            is_served = is_an_index or line_of(document.page, "sensitivity") is not None
            return not document.is_put_away and (is_served or _is_named_in_the_rules(memory, document))
    return not document.is_put_away


def skill_folder(document: Document) -> str:
    """Return the folder of the skill that a file is part of, or ""."""
    match = _SKILL_FOLDER.match(document.name) if document.layer is Layer.SKILL else None
    return match[0] if match else ""


def is_installed(memory: Memory, document: Document) -> bool:
    """True in someone else's skill, which an update overwrites: a lock file lists it, or it has its own licence."""
    if not (folder := skill_folder(document)):
        return False
    has_a_licence = any(project_files(memory).exists(f"{folder}LICENSE{end}") for end in ("", ".txt", ".md"))
    return has_a_licence or folder.split("/")[-2] in _locked_skills(memory)


@once
def _locked_skills(memory: Memory) -> frozenset[str]:
    files = project_files(memory)
    try:
        return frozenset(
            each for lock in files.named(r"skills-lock\.json") for each in json.loads(files.text(lock))["skills"]
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return frozenset()


def _is_named_in_the_rules(memory: Memory, document: Document) -> bool:
    return any(document.path.name in each.page.text for each in memory.documents(Layer.RULES))
