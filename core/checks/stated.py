"""Tells which texts the rules, the facts or a skill already state."""

from collections.abc import Sequence

from lamina.core.checks.compare import contradiction, essence
from lamina.core.checks.shortlist import Shortlist, share_most_words
from lamina.core.checks.statements import statements
from lamina.core.layers.memory import Memory
from lamina.core.text.sentences import sentences
from lamina.core.text.words import coverage, fingerprint
from lamina.core.workspace.layer import Layer

_COVERED = 0.75


def already_permanent(memory: Memory, texts: Sequence[str]) -> set[str]:
    """Return the keys of the texts that a permanent line repeats, or has nearly all the words of and no other value."""
    if not (texts := list(dict.fromkeys(texts))):
        return set()
    said = statements(memory, (Layer.RULES, Layer.FACTS, Layer.SKILL))
    stored = list(dict.fromkeys(each.meaning for each in said if not each.document.file.outside))
    essences, shortlist = set(map(essence, stored)), Shortlist([*stored, *texts])

    def is_stated(index: int, text: str) -> bool:
        near = (other for other, _ in shortlist.nearest(index, 12) if other < len(stored))
        return all(essence(sentence) in essences for sentence in sentences(text)) or any(
            share_most_words([shortlist.words[index], shortlist.words[other]])
            and coverage(text, stored[other]) >= _COVERED
            and not contradiction(text, stored[other])
            for other in near
        )

    return {fingerprint(text) for index, text in enumerate(texts, len(stored)) if is_stated(index, text)}
