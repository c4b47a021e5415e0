"""Where a candidate should go. CLAUDE.md is the last layer to grow."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lamina.core.checks.budget import Level, rules_meter
from lamina.core.layers.caching import once
from lamina.core.layers.facts import facts_path
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import PERSONAL_FILE
from lamina.core.layers.rules import rules_path
from lamina.core.layers.skill import skill_path
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.personal_text import why_personal
from lamina.core.text.editing import bullets
from lamina.core.text.sentences import sentences
from lamina.core.text.splice import join_lines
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
    """Return the subject's rules file, or else the main one, if these rules leave it clear of its budget."""
    for path in filter(None, (_rules_by_subject(memory).get(slug(category)), rules_path(memory))):
        document = memory.at(path)
        text = join_lines([*(document.page.lines if document else ()), *bullets(rules)])
        if (
            max(map(len, rules)) <= _LONGEST_RULE
            and rules_meter(text, memory.workspace.config.budgets).level < Level.WARN
        ):
            return path
    return None


@once
def _rules_by_subject(memory: Memory) -> dict[str, Path]:
    paths = (document.path for document in memory.open_documents(Layer.RULES) if document.path.parent.name == "rules")
    return {subject: path for path in paths if (subject := slug(path.stem).lstrip("0123456789-"))}
