"""Whether two sentences cannot both hold.

They must differ in one thing that conflicts, and otherwise be about the same. Two that each name something the other
does not, such as `staging` and `production`, are about different things whatever their numbers.
"""

from itertools import product, starmap
from typing import Literal

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.choices import chooses_otherwise, turns_down
from lamina.core.checks.compare.claims import Claim, claim_of
from lamina.core.checks.compare.subject import opens_with, same_subject
from lamina.core.checks.compare.terms import Term, sentences
from lamina.core.checks.compare.values import numbers_differ, rival_numbers
from lamina.core.text.words import word_set

Conflict = Literal["another number", "a negation", "an opposite", "another choice"]

_SENTENCES = 3
# "X is enabled" says no more than "X" does.
_IMPLIED = word_set("require enable support include accept show")
_EXCEPTING = word_set("except unless salvo excepto")
_TOLERATES = word_set("can may work works run runs funciona funcionan puede pueden")
_UNDOING = ("un", "non", "non-", "in", "im", "ir", "il", "dis", "des")
_FORBIDDING = word_set("never dont do avoid nunca no evita")
_DEMANDS = word_set("always must siempre debe deben")


def contradiction(first: str, second: str) -> Conflict | None:
    """Return the kind of conflict between two texts, or None if both can hold."""
    return next(filter(None, starmap(_conflict, product(_claims(first), _claims(second)))), None)


@once_per_sentence
def _claims(text: str) -> list[Claim]:
    """Return the claims of a text's first sentences, leaving out history, guesses and fragments."""
    return [claim for claim in map(claim_of, sentences(text)[:_SENTENCES]) if claim.is_settled]


def _conflict(a: Claim, b: Claim) -> Conflict | None:
    """Return the kind of conflict between two claims, or None if both can hold."""
    if a.has_condition != b.has_condition and a.about != b.about and not _lifts_a_condition(a, b):
        return None  # an exception to the rule
    if a.has_condition != b.has_condition and any(term.word in _EXCEPTING for term in (*a.terms, *b.terms)):
        return None
    if turns_down(a, b) or turns_down(b, a):
        return "another choice"
    if numbers_differ(a, b):
        is_a_day = all(each.dimension in ("weekday", "month") for each in (*a.quantities, *b.quantities))
        return ("another choice" if is_a_day else "another number") if rival_numbers(a, b) else None
    if a.order and b.order and _reverses(a.order, b.order) == (a.stance == b.stance):
        same_steps = (a.about <= b.about or b.about <= a.about) and same_subject(a, b)
        return ("an opposite" if a.stance == b.stance else "a negation") if same_steps else None
    flipped = {concept for concept, sign in a.poles - b.poles if (concept, -sign) in b.poles - a.poles}
    if flipped and (a.sign != b.sign or len(flipped) > 1 or (a.has_condition and a.stance == b.stance)):
        return None  # two noes make a yes
    if flipped:
        return "an opposite" if same_subject(a, b, strict=True) else None
    if opposites := _qualities(a, b) or _qualities(b, a) or _prefixed(a, b) or _prefixed(b, a):
        is_plain = a.stance == b.stance and a.sign > 0 and len(opposites) == 2
        return "an opposite" if is_plain and same_subject(a, b, opposites, strict=True) else None
    if a.stance != b.stance:
        if _gives_the_reason(a, b) or _gives_the_reason(b, a):
            return None
        is_denied = bool(a.order) == bool(b.order) and _denies(a, b) and same_subject(a, b, strict=True)
        return ("a negation" if a.sign != b.sign else "an opposite") if is_denied else None
    return "another choice" if a.sign > 0 and b.sign > 0 and chooses_otherwise(a, b) else None


def _gives_the_reason(rule: Claim, other: Claim) -> bool:
    """True if `other` only describes what `rule` forbids: "globals are shared" beside "never use globals"."""
    forbids = rule.stance < 0 and rule.terms[0].word in _FORBIDDING
    describes = opens_with(other, rule.about) and len(other.about - rule.about) > 1 and not other.poles
    return forbids and describes and not any(term.word.startswith(("us", "utiliz")) for term in other.terms)


def _lifts_a_condition(a: Claim, b: Claim) -> bool:
    """True if the claim without a condition announces a change, and so replaces the one with it."""
    return (b if a.has_condition else a).announces


def _qualities(a: Claim, b: Claim) -> frozenset[str]:
    """Return the qualities that `a` asserts and whose opposites `b` has, with those opposites."""
    if not (asserted := [term.concept for term in a.terms if term.is_predicate and term.concept not in b.about]):
        return frozenset()
    pairs = ({own, own[:-1] + "+-"[own[-1] == "+"]} for own in asserted)
    return frozenset().union(*(pair for pair in pairs if pair & (b.about - a.about)))


def _prefixed(a: Claim, b: Claim) -> frozenset[str]:
    """Return the concepts of a word that `a` says of its subject and `b` negates with `un-`, `non-` or the like."""
    undone = [term for term in _predicates(b, a) if term.word.startswith(_UNDOING)]
    for own, its in product(_predicates(a, b), undone) if undone else ():
        if len(own.word) > 4 and its.word in (prefix + own.word for prefix in _UNDOING):
            return frozenset({own.concept, its.concept})
    return frozenset()


def _predicates(claim: Claim, other: Claim) -> list[Term]:
    """Return the words that only this claim has, except at its start, where they would name another subject."""
    own = claim.about - other.about
    return [term for term in claim.terms[2:] if term.concept in own] if own else []


def _reverses(own: tuple[frozenset[str], frozenset[str]], its: tuple[frozenset[str], frozenset[str]]) -> bool:
    """True if two (first, then) orders put the same steps the other way round."""
    return len(own[0] & its[1]) + len(own[1] & its[0]) > len(own[0] & its[0]) + len(own[1] & its[1])


def _denies(a: Claim, b: Claim) -> bool:
    """True if the negative claim really denies the other. "Not required" does not deny that a thing is done."""
    unmatched = dict(a.poles).keys() ^ dict(b.poles).keys()
    excuses = "require" in unmatched and any(dict(claim.poles).get("require", 0) * claim.sign < 0 for claim in (a, b))
    words = {term.word for term in (*a.terms, *b.terms)}
    goes_without = words & {"without", "sin"} and not words & _TOLERATES
    return unmatched <= _IMPLIED and (not excuses or bool(goes_without or words & _DEMANDS))
