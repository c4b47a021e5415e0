"""How a new sentence stands to a stored one."""

from typing import Literal, NamedTuple

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.claims import claim_of
from lamina.core.checks.compare.contradiction import contradiction
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.terms import WordRole, terms_of
from lamina.core.text.words import code_marks, fingerprint, word_set

_SIMILAR_ABOVE = 0.6
_FILLERS = word_set(
    "a an the we you i our your is are be should must always please it its do does el la los las un una se hay que "
    "siempre debe deben nuestro nuestra es son"
)


class Relation(NamedTuple):
    check: Literal["duplicate", "similar", "contradiction"]
    reason: str
    overlap: float


def relation(new: str, stored: str) -> Relation | None:
    """Say whether a new sentence duplicates, contradicts or resembles a stored one. None if it is unrelated."""
    if essence(new) == essence(stored):
        return Relation("duplicate", "the same statement", 1)
    own, its = keywords_of(new), keywords_of(stored)
    overlap = 2 * len(own & its) / max(1, len(own) + len(its))
    if conflict := contradiction(new, stored):
        return Relation("contradiction", conflict, overlap)
    if overlap > _SIMILAR_ABOVE and len(own & its) > 1:
        return Relation("similar", f"{overlap:.0%} of their keywords are shared", overlap)
    return None


@once_per_sentence
def essence(text: str) -> tuple[str, ...]:
    """Return a key that is equal for sentences that differ only in fillers, word forms and synonyms, not in order."""
    if len(text) > 500:
        return (fingerprint(text),)
    kept = [
        term
        for term in terms_of(text)
        if term.kind is not WordRole.STOP and (term.word not in _FILLERS or term.is_name)
    ]
    signs = [sign for sign in text if sign in "+*/&|^" and "**" not in text] + (["-"] if " -" in text else [])
    words = ["not" if term.kind is WordRole.NEGATION else term.word if term.is_code else term.concept for term in kept]
    return (*words, *signs, *code_marks(text)) or (fingerprint(text),)


@once_per_sentence
def keywords_of(text: str) -> frozenset[str]:
    return frozenset(term.concept for term in terms_of(text) if term.kind in (WordRole.CONTENT, WordRole.NUMBER))


def subject_of(text: str) -> frozenset[str]:
    """Return the concepts that a sentence which contradicts this one would share with it."""
    claim = claim_of(text)
    concepts = claim.about | claim.rejected
    roles = (role for concept in concepts for role in lexicon().roles_of.get(concept, ()))
    return concepts | {f"role of {min(role.rivals)}" for role in roles}
