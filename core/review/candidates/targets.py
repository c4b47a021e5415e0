"""Where a candidate should go. CLAUDE.md is the last layer to grow."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lamina.core.checks.budget import Level, meter_for
from lamina.core.layers.caching import once
from lamina.core.layers.facts import facts_path
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import PERSONAL_FILE
from lamina.core.layers.rules import rules_path
from lamina.core.layers.skill import skill_path
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.personal_text import why_personal
from lamina.core.text.sentences import sentences
from lamina.core.text.words import slug
from lamina.core.workspace.layer import Layer

# Beyond this it is an explanation, which every session need not read.
_LONGEST_RULE = 240


def is_personal(memory: Memory, text: str) -> bool:
    """True if the text is about one person or machine, or holds a credential."""
    return bool(why_personal(text) or find_credentials(text, memory.harmless))


def target_for(memory: Memory, layer: Layer, rules: Sequence[str], category: str) -> str:
    """Choose the file for these rules: in this layer, unless they are personal, or it is full or absent."""
    if any(is_personal(memory, rule) for rule in rules):
        return PERSONAL_FILE
    path = _in_the_rules(memory, rules, category) if layer is Layer.RULES else None
    if path is None and _promotes_to_the_rules(memory):
        path = _in_the_rules(memory, rules, category) or rules_path(memory)
    path = skill_path(memory) if layer is Layer.SKILL else path or _in_the_facts(memory, rules, category)
    return memory.workspace.name_of(path)


def _promotes_to_the_rules(memory: Memory) -> bool:
    """True if the project has rules to add to and no facts, so that a promotion starts no new layer."""
    has_facts = memory.open_documents(Layer.FACTS) or memory.folders(Layer.FACTS)
    has_rules = memory.at(rules_path(memory)) is not None
    return has_rules and not has_facts and not memory.workspace.configured(Layer.FACTS)


def _in_the_facts(memory: Memory, rules: Sequence[str], category: str) -> Path:
    """Return the facts file that most of the rules fit, each judged by its first sentence."""
    return Counter(facts_path(memory, "".join(sentences(rule)[:1]), category) for rule in rules).most_common(1)[0][0]


def _in_the_rules(memory: Memory, rules: Sequence[str], category: str) -> Path | None:
    """Return a rules file that has room for these rules, or None."""
    rooms = _room_in_the_rules(memory)
    for path, room in filter(None, (rooms.get(slug(category)), rooms[""])):
        if len(rules) <= room and max(map(len, rules)) <= _LONGEST_RULE:
            return path
    return None


@once
def _room_in_the_rules(memory: Memory) -> dict[str, tuple[Path, int]]:
    """Map each subject to its rules file, and the lines that the file can take before it warns."""
    paths = {slug(doc.path.stem).lstrip("0123456789-"): doc.path for doc in memory.open_documents(Layer.RULES)}
    rooms = {}
    for subject, path in (paths | {"": rules_path(memory)}).items():
        document = memory.at(path)
        meter = meter_for(Layer.RULES, path, document.page.text if document else "", memory.workspace.config.budgets)
        if meter and (not subject or path.parent.name == "rules"):
            rooms[subject] = path, int(meter.limit * meter.warn_from) - meter.used if meter.level < Level.WARN else 0
    return rooms
