"""What the stemmer does not know about words."""

from functools import cache

from lamina.core.search.analysis import stems, stems_of, terms
from lamina.core.text.regex import regex
from lamina.core.text.words import word_set

_IRREGULAR = """go goes went gone, get got gotten, make made, take took taken, give gave given, buy bought, win won,
bring brought, meet met, lose lost, find found, write wrote written, rewrite rewrote rewritten, run ran,
see saw seen, feel felt, think thought, teach taught, begin began begun, choose chose chosen, build built, say said,
rebuild rebuilt, break broke broken, tell told, come came, become became, send sent, keep kept,
eat ate eaten, speak spoke spoken, fly flew flown, drive drove driven, grow grew grown, draw drew drawn,
hold held, sell sold, spend spent, hear heard, know knew known, sing sang sung, fall fell fallen,
catch caught, throw threw thrown, forget forgot forgotten, hide hid hidden, freeze froze frozen, hang hung,
stick stuck, pay paid, sleep slept, understand understood, mean meant, learn learnt, show shown, wear wore worn,
swim swam, ride rode ridden, child children, person people, woman women, man men, mouse mice, foot feet,
tooth teeth, index indices, matrix matrices, vertex vertices, analysis analyses, criterion criteria"""
# Quantifiers, prepositions and the like. They are seldom the subject, yet `not` or `up` can tell two notes apart.
_FUNCTION_WORDS = word_set(
    "many much both more most some other such something not no just very ever like during because through over out "
    "up between according regarding again mucho algo entre durante"
)
# How someone asks about their own past, as opposed to what they ask about.
_ASKING = regex(
    r"(?i)\b(?:i (?:\w+ly |seem to |half )?(?:remember|recall|think|forgot|forget)|remind me|that (?:thing|time)"
    r"|(?:we|i) (?:\w+ly |ever )?(?:decided?|agreed?|cho+se|pick(?:ed)?|settled? on|(?:go|went) (?:with|for)"
    r"|end(?:ed)? up|say|said|talk(?:ed)? about|discuss(?:ed)?)|(?:the|our|that) decision (?:about|on|to)|any ?more)\b"
)
_NEGATED = regex(r"(?i)\b(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should)n['’]t\b")
_ENDINGS = ("er", "or", "ist", "ship", "ment", "ness", "ful", "less", "hood", "al", "ial", "ic", "i", "ion", "at", "ur")
_SHORTEST_ROOT = 4


def other_stems(word: str) -> tuple[str, ...]:
    """Return the stems of a word's irregular forms, as `ran` for `running`.

    A Spanish `-ción` is here too, because its stemmer needs the accent that is folded away.
    """
    if word.endswith(("cion", "ciones")):
        return stems_of(word + "es" if word.endswith("n") else word[:-2])
    return _irregular_stem_groups().get(stems_of(word)[0], ())


def is_a_function_word(word: str) -> bool:
    """True for a word of grammar that counts for little. No noun or verb is one: `type` and `make` are subjects."""
    return word in _FUNCTION_WORDS


def words_of_asking(query: str) -> set[str]:
    """Return the words that only frame a question, as in "didn't we decide on" or "I vaguely remember"."""
    subject = _ASKING.sub(" ", _NEGATED.sub(" ", query))
    return set(terms(query)) - set(terms(subject)) if subject != query else set()


def related_stems(stem: str) -> list[str]:
    """Return stems that may be of the same family, as `mentorship` and `mentor` are. Most are not words at all."""
    if len(stem) < _SHORTEST_ROOT or not (stem.isascii() and stem.isalpha()):
        return []
    roots = (stem.removesuffix(ending) for ending in _ENDINGS if stem.endswith(ending))
    return [*(root for root in roots if len(root) >= _SHORTEST_ROOT), *(stem + ending for ending in _ENDINGS)]


@cache
def _irregular_stem_groups() -> dict[str, tuple[str, ...]]:
    groups = (tuple(stems(group.split(), "en")) for group in _IRREGULAR.split(","))
    return {stem: group for group in groups for stem in group}
