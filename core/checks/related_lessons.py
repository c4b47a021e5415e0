"""Which lessons repeat, overrule or go with one another, and which the permanent layers already state."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.checks.compare.contradiction import contradiction
from lamina.core.checks.compare.neighbours import neighbours
from lamina.core.checks.compare.paraphrase import Corpus
from lamina.core.checks.compare.relation import essence, subject_of
from lamina.core.checks.compare.terms import sentences
from lamina.core.checks.statements import statements
from lamina.core.layers.caching import once
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import newest_distinct, raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.text.words import fingerprint


class LessonRelations(NamedTuple):
    """Which lessons repeat, share a theme with or overrule which, by their keys."""

    lessons: list[Lesson]
    """The distinct ones that are not restricted, oldest first."""
    twins: dict[str, set[str]]
    """The same lesson in other words."""
    themes: dict[str, set[str]]
    overruled: set[str]
    """Contradicted by a later one."""


@once
def lesson_relations(memory: Memory) -> LessonRelations:
    """Compare the lessons with one another, and return their repeats, shared themes and contradictions."""
    found = newest_distinct([each for each in raw_lessons(memory) if not each.document.sensitivity.is_restricted])[::-1]
    kin, corpus = (
        LessonRelations(found, defaultdict(set), defaultdict(set), set()),
        Corpus([each.rule for each in found]),
    )
    words = [subject_of(each.rule) | corpus.words(at) for at, each in enumerate(found)]
    for first, second in neighbours(words, 0.25, alone_up_to=4):
        older, newer = found[first], found[second]
        if contradiction(older.rule, newer.rule):
            kin.overruled.add(older.key)
            continue
        if corpus.say_the_same(first, second):
            shared = [kin.twins, kin.themes]
        else:
            shared = [kin.themes] if corpus.share_a_theme(first, second) else []
        for links in shared:
            links[older.key].add(newer.key)
            links[newer.key].add(older.key)
    return kin


def already_permanent(memory: Memory, texts: Sequence[str]) -> set[str]:
    """Return the keys of those texts that a permanent layer states, in these words or others."""
    if not (texts := list(dict.fromkeys(texts))):
        return set()
    stored = list(
        dict.fromkeys(each.meaning for each in statements(memory) if not each.lesson and not each.document.file.outside)
    )
    corpus = Corpus([*stored, *texts])
    said = set(corpus.essences[: len(stored)])
    found = {text for text in texts if all(essence(sentence) in said for sentence in sentences(text))}
    words = [corpus.words(at) for at in range(len(stored) + len(texts))]
    for first, second in neighbours(words, 0.5, among=len(stored)):
        if (text := texts[second - len(stored)]) not in found and corpus.say_the_same(first, second):
            found.add(text)
    return set(map(fingerprint, found))
