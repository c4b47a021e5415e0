"""Two numbers for one thing."""

from itertools import pairwise

from lamina.core.checks.compare.claims import Claim
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.quantities import Quantity
from lamina.core.checks.compare.subject import opens_with, same_subject
from lamina.core.checks.compare.terms import WordRole
from lamina.core.text.words import word_set

_ONE_OF_SEVERAL = word_set("also too tambien supports soporta accepts")
_OPEN_ENDED = word_set("newer later higher superior posterior >=")
_BOUNDS = word_set("than minimum exceed exceeds mas superar supere")
_OF_A_SETTING = word_set("required minimum target default")
_OF_ONE_MOMENT = ("month", "weekday", "clock")


def numbers_differ(a: Claim, b: Claim) -> bool:
    """True if each claim has a value that the other lacks, of the same kind."""
    if not a.quantities or not b.quantities:
        return False
    return bool({each.dimension for each in _unmatched(a, b)} & {each.dimension for each in _unmatched(b, a)})


def rival_numbers(a: Claim, b: Claim) -> bool:
    """True if two claims' differing numbers are both given as the one value of the same thing."""
    words = [{term.word for term in claim.terms} for claim in (a, b)]
    if a.stance != b.stance or not a.poles ^ b.poles <= {("require", 1)} or (a.sign < 0 and not words[0] & _BOUNDS):
        return False
    if (words[0] | words[1]) & _ONE_OF_SEVERAL or bool(words[0] & _OPEN_ENDED) != bool(words[1] & _OPEN_ENDED):
        return False
    own, its = _unmatched(a, b), _unmatched(b, a)
    if _is_a_label(a, own[0]) or _is_a_label(b, its[0]) or max(len(own), len(its)) > 2:
        return False
    if len(own) > 1 and len(its) > 1 and own[1].dimension not in _OF_ONE_MOMENT:
        return False  # "week 3 has 4 tasks" and "week 4 has 6" are about two weeks
    return _count_one_thing(a, own[0], b, its[0]) and (
        same_subject(a, b) or _only_a_version(a, b) or _only_a_version(b, a)
    )


def _only_a_version(a: Claim, b: Claim) -> bool:
    """True if `a` is a bare "we use Python 3.13", and `b` names a version of the same thing for general use."""
    named = [
        {x.concept for x, y in pairwise(claim.terms) if y.kind is WordRole.NUMBER and "." in y.word} for claim in (a, b)
    ]
    is_general = b.about.isdisjoint(lexicon().scopes) and opens_with(b, a.about)
    return a.about == named[0] == named[1] and len(a.about) == 1 and is_general


def _count_one_thing(a: Claim, own: Quantity, b: Claim, its: Quantity) -> bool:
    """True if both numbers count the same thing, unlike "30 epochs" and "a batch size of 128"."""
    unshared = {own.counts, its.counts} - (a.about & b.about) - {""}
    if own.counts and its.counts:
        return not unshared
    return not unshared or not (a.about - b.about and b.about - a.about)


def _unmatched(one: Claim, other: Claim) -> list[Quantity]:
    """Return the quantities of one claim that agree with none of the other's."""
    return [own for own in one.quantities if not any(map(own.agrees_with, other.quantities))]


def _is_a_label(claim: Claim, quantity: Quantity) -> bool:
    """True if the number is in the subject, before the verb: "Python 3.9 is supported", "port 80 is open"."""
    terms = claim.terms[claim.terms[0].kind is WordRole.FUNCTION :]
    if (
        quantity.dimension
        or len(terms) < 4
        or terms[0].kind is not WordRole.CONTENT
        or terms[1].word.lstrip("v") != quantity.value
    ):
        return False
    goes_on_to_a_verb = terms[2].kind is not WordRole.CONTENT and terms[2].word not in (
        "for",
        "para",
        "per",
        "por",
        ",",
    )
    return goes_on_to_a_verb and _OF_A_SETTING.isdisjoint(term.word for term in terms)
