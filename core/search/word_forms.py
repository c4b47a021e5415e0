"""What the stemmer does not know about words."""

from functools import cache

from lamina.core.search.analysis import stems, stems_of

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
# They frame a question more often than they name what it is about.
_FRAMING = """kind type sort many much mention describe likely both during because through over out up more most some
other such thing way say tell get make go take use done ever like according regarding something not no just very
between happen currently remember recall again tipo cosa dijo hizo mucho algo entre durante"""
_ENDINGS = ("er", "or", "ist", "ship", "ment", "ness", "ful", "less", "hood", "al", "ial", "ic", "i", "ion", "at", "ur")
_SHORTEST_ROOT = 4


def other_stems(word: str) -> tuple[str, ...]:
    """Return the stems of a word's irregular forms, as `ran` for `running`.

    A Spanish `-ción` is here too, because its stemmer needs the accent that is folded away.
    """
    if word.endswith(("cion", "ciones")):
        return stems_of(word + "es" if word.endswith("n") else word[:-2])
    return _irregular_stem_groups().get(stems_of(word)[0], ())


def is_framing(word: str) -> bool:
    """True for words such as `kind` or `mention`, which frame a question more often than they name its topic."""
    return stems_of(word)[0] in _framing_stems()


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


@cache
def _framing_stems() -> frozenset[str]:
    return frozenset(
        form for stem in stems(_FRAMING.split(), "en") for form in _irregular_stem_groups().get(stem, (stem,))
    )
