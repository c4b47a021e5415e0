"""Whether two claims are about the same thing."""

from itertools import pairwise

from lamina.core.checks.compare.claims import Claim
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.terms import WordRole
from lamina.core.text.words import word_set

_NARROWING = word_set("for in on from with para en")
_ONLY = word_set("only solo")
_THE = word_set("the el la los las")
_DIRECTIONS = word_set("from to into on de desde a hacia")
_EMPTY_VERBS = ("us", "utiliz", "keep", "put", "add", "run", "fine", "ok", "prefer", "project", "proyecto", "ha", "pon")
_PASSIVE = word_set("is are be isnt arent by se es son por")


def same_subject(a: Claim, b: Claim, ignoring: frozenset[str] = frozenset(), *, strict: bool = False) -> bool:
    """True if two claims are about the same thing: a stray word is allowed, but not another in the same place.

    `strict` is for a yes against a no, where a special case may well go the other way.
    """
    shared = len((a.about & b.about) - ignoring)
    only_a, only_b = a.about - b.about - ignoring, b.about - a.about - ignoring
    strays, announced = only_a | only_b, a.announces or b.announces
    if not shared or strays & lexicon().scopes or (strict and _run_the_other_way(a, b)):
        return False
    if strict and shared < 2 and not ignoring and _light_words(a) != _light_words(b):
        return False  # one word in common is too little to go on, unless the rest agrees too
    if only_a and only_b:
        are_named = all(any(term.is_name and term.concept in strays for term in claim.terms) for claim in (a, b))
        # A verb apart can turn a no into a yes: "is read-only", "never write to it".
        needed = 3 if a.sign != b.sign and not announced else 2
        if are_named or shared < needed or _places(a, only_a, announced) & _places(b, only_b, announced):
            return False
        if strict and not announced and any(term.word in _ONLY for term in (*a.terms, *b.terms)):
            return False
        return len(strays) <= min(shared, 3) + (3 if announced else 1 + (not strict))
    if strict and not announced and (_narrows(a, only_a) or _narrows(b, only_b)):
        return False
    return not strays or len(strays) < min(shared, 3) + (not strict) + 2 * announced


def opens_with(claim: Claim, concepts: frozenset[str]) -> bool:
    """True if the claim's first word, function words aside, is one of these concepts."""
    first = next((term for term in claim.terms if term.kind is not WordRole.FUNCTION), None)
    return first is not None and first.concept in concepts


def _light_words(claim: Claim) -> set[str]:
    """Return a claim's words that say little, without the emptiest verbs."""
    words = (term.word for term in claim.terms if term.kind is WordRole.LIGHT and not lexicon().sense(term.word).pole)
    return {word for word in words if not word.startswith(_EMPTY_VERBS)}


def _places(claim: Claim, concepts: frozenset[str], only_beside_words: bool) -> set[tuple[str, str]]:
    """Return (side, neighbour) for each word next to one of these concepts."""
    words = [term.concept or "#" for term in claim.terms if term.kind in (WordRole.CONTENT, WordRole.NUMBER)]
    pairs = list(pairwise(words if only_beside_words else ["^", *words, "$"]))
    after = {("after", before) for before, word in pairs if word in concepts}
    return after | {("before", following) for word, following in pairs if word in concepts}


def _narrows(claim: Claim, extra: frozenset[str]) -> bool:
    """True if the extra words make a special case: "guests cannot…", "…in production", "only…"."""
    if not extra:
        return False
    if claim.sign < 0 and any(each.counts in extra for each in claim.quantities):
        return True
    if (
        opens_with(claim, extra)
        and claim.stance < 0
        and any(term.kind is WordRole.NEGATION for term in claim.terms[1:2])
    ):
        return True
    if any(
        term.concept in extra
        and (term.is_name or before.word in _NARROWING or (claim.stance < 0 and before.word in _THE))
        for before, term in pairwise(claim.terms)
    ):
        return True
    return any(term.word in _ONLY for term in claim.terms) or (claim.stance < 0 and len(extra) > 1)


def _run_the_other_way(a: Claim, b: Claim) -> bool:
    """True if subject and object are swapped: "apps import from packages", "packages never import from apps"."""
    own, its = ([term for term in claim.terms if term.kind in (WordRole.CONTENT, WordRole.LIGHT)] for claim in (a, b))
    if min(len(own), len(its)) < 3 or (own[0].concept, own[-1].concept) != (its[-1].concept, its[0].concept):
        return False
    words = [{term.word for term in claim.terms} for claim in (a, b)]
    return bool(words[0] & words[1] & _DIRECTIONS) or _PASSIVE.isdisjoint(words[0] | words[1])
