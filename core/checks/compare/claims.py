"""What a sentence claims: about what, for or against, and with which values."""

import math
from itertools import pairwise
from typing import NamedTuple

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.clauses import main_clause
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.quantities import Quantity, split_quantities
from lamina.core.checks.compare.terms import Term, WordRole, terms_of
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain, word_set

_CAPTION = regex(r"(?i)(?!never|no |don|do not|use|always|nunca|usa)(?:\S+ ){1,3}(?:\([^()]*\) )?[—–] ")
_PAST = regex(
    r"\b(?:was|were|wasnt|had|did|didnt|used to|we used|tried|originally|previously|formerly|initially|historically|ago"
    r"|back then|(?:until|hasta|in|en|de) (?:19|20)\d\d|era|eran|estaba|estaban|tenia|habia|fue|fueron|usaba\w*"
    r"|probamos|anteriormente|originalmente|antiguamente)\b|^(?:antes (?!de)|hasta |until )"
)
_UNSURE = regex(
    r"\?|\b(?:maybe|perhaps|might|sometimes|consider|considering|will|plan to|todo:|for example|e\.g|such as"
    r"|quizas?|tal vez|a veces|por ejemplo)\b|^(?:example|ejemplo)|^(?:if|si) [^,]*\b(?:not|no)\b"
)
# It leans on the sentence before it, or is a template with a blank.
_INCOMPLETE = regex(r"\b(?:this|these)\W*$|^(?:not|it|they|this is|that|these)\b|\w\[\w|_\[|<\w+>")
_ADDS = regex(
    r"\b(?:also|too|as well|can|may|supports?|supported|accepts?|depends? on|includes?|available|offers?|provides?|has"
    r"|have|works? (?:with|on|in)|integrates?|compatible|see|exports|imports?|contains?|requires?|needs?|installed"
    r"|tambien|ademas|pueden?|acepta\w*|admite\w*|soporta\w*|incluye\w*|disponible\w*|dependen? de|ofrece\w*|tiene)\b"
)
_COPULAS = word_set("is are be as es son esta estan sea isnt arent")
_MODALS = word_set("must should need needs can may get gets have has go goes deben debe necesitan van llevan")
_EXCEPTIONS = word_set("if when unless except while during si cuando salvo excepto")
_ORDER = {"before": 1, "prior": 1, "antes": 1, "after": -1, "despues": -1, "tras": -1}
# A longer clause has too many parts for these rules to tell which one a "not" belongs to.
_LONGEST = 24
_COMPARISONS = {"under": "limit", "below": "limit", "within": "limit", "over": "minimum", "above": "minimum"}
_BLOCKS = word_set("blocked blocks bloqueado bloquea skip skips skipped saltarse")
_SPANISH_AFTER_NO = word_set("nada ningun ninguna ninguno ni nunca nadie nor")


class Claim(NamedTuple):
    """A sentence's main clause, parsed for comparison: its subject, its yes or no, and its values."""

    terms: tuple[Term, ...]
    """All of the main clause's words, in order."""
    about: frozenset[str]
    sign: int
    poles: frozenset[tuple[str, int]]
    """Its verbs that have an opposite, such as "enable", each with its sign."""
    quantities: tuple[Quantity, ...]
    rejected: frozenset[str]
    """What it turns down in favour of something else."""
    order: tuple[frozenset[str], frozenset[str]] | None
    """What comes first, and what after it."""
    is_settled: bool
    """Neither history, a guess nor a fragment."""
    adds: bool
    """It names one of several things that can all hold."""
    has_condition: bool
    announces: bool
    """It says that something has changed."""

    @property
    def stance(self) -> int:
        """1 if the claim is for its subject, and -1 if against. `not enabled` and `disabled` have the same."""
        return self.sign * math.prod(sign for _, sign in self.poles)


@once_per_sentence
def claim_of(sentence: str) -> Claim:
    """Parse a sentence into a Claim."""
    text, rejected, announces = main_clause(sentence)
    terms, quantities = split_quantities(terms_of(text))
    terms, sign, poles = _with_stance(terms)
    folded = fold(plain(text)).replace("'", "")
    is_doubtful = _CAPTION.match(plain(sentence[:200])) or any(
        each.search(folded) for each in (_PAST, _UNSURE, _INCOMPLETE)
    )
    return Claim(
        tuple(terms),
        _concepts(terms),
        sign,
        frozenset(poles),
        tuple(quantities),
        _concepts(list(terms_of(rejected))) - _concepts(terms),
        _order(terms),
        len(terms) <= _LONGEST and not is_doubtful,
        bool(_ADDS.search(folded)),
        any(term.word in _EXCEPTIONS and not then.word.endswith("ing") for term, then in pairwise(terms)),
        announces,
    )


def _concepts(terms: list[Term]) -> frozenset[str]:
    """Return the concepts of the content words."""
    return frozenset(term.concept for term in terms if term.kind is WordRole.CONTENT and term.word not in _ORDER)


def _with_stance(terms: list[Term]) -> tuple[list[Term], int, list[tuple[str, int]]]:
    """Return the terms with yes and no words demoted, the overall sign, and the verbs that have an opposite."""
    known, sign, poles, result = lexicon(), 1, list[tuple[str, int]](), list[Term]()
    past_the_verb = negated = False
    for index, term in enumerate(terms):
        following = terms[index + 1] if index + 1 < len(terms) else Term("", "", WordRole.STOP)
        if term.word in _COMPARISONS and following.kind is WordRole.NUMBER:
            term = Term(_COMPARISONS[term.word], _COMPARISONS[term.word], WordRole.CONTENT)
        pole = None if term.is_code or term.kind is not WordRole.CONTENT else known.sense(term.word).pole
        if term.kind is WordRole.NEGATION:
            sign, negated = sign if negated and term.word in _SPANISH_AFTER_NO else -sign, True
        elif term.word in ("without", "sin"):
            # "Never merge without a review" asks for one; "works without a network" does not.
            poles.append(("require", -sign))
            sign, term = 1, term._replace(kind=WordRole.FUNCTION)
        elif term.word in ("on", "off") and _is_a_state(terms, index, following):
            poles.append(("enable", 1 if term.word == "on" else -1))
        elif term.word in ("up", "up_to", "down") and any(each.concept == "round" for each in terms[:index]):
            term = Term(
                term.word, "round_up-" if term.word == "down" else "round_up+", WordRole.CONTENT, is_predicate=True
            )
        elif term.word in _BLOCKS and not term.is_code:
            sign, term = -sign, term._replace(kind=WordRole.LIGHT)
        elif pole and pole.is_verb:
            poles += [(pole.concept, pole.sign)] if pole.concept else []
            sign, term = sign if pole.concept else sign * pole.sign, term._replace(kind=WordRole.LIGHT)
        elif pole:
            is_said_of_it = past_the_verb or not _qualifies(following) or _is_the_object(terms, index)
            term = term._replace(concept=f"{pole.concept}{'+-'[pole.sign < 0]}", is_predicate=is_said_of_it)
        past_the_verb |= term.word in _COPULAS or (term.kind is WordRole.LIGHT and term.word not in ("app", "code"))
        result.append(term)
    return result, sign, poles


def _is_a_state(terms: list[Term], index: int, following: Term) -> bool:
    """True if "on" or "off" names a state, as in "strict mode is on", but not "is on port 80"."""
    if terms[index].word == "off":
        return not terms[index - 1].word.startswith(("kick", "sign", "hand", "one", "branch", "set", "go", "trade"))
    ends_there = following.kind is WordRole.STOP or following.word in ("in", "for", "on", "at", "by_default", "during")
    return index > 0 and ends_there


def _is_the_object(terms: list[Term], index: int) -> bool:
    """True if the word is in the object, as in "no automatic retries" and "send private invites"."""
    opens_with_a_verb = terms[0].kind is not WordRole.FUNCTION and not any(
        term.word in _COPULAS for term in terms[index:]
    )
    return index > 0 and opens_with_a_verb and not any(term.word in _MODALS for term in terms[index:])


def _qualifies(following: Term) -> bool:
    """True if the adjective before this term only narrows a noun, as in "public functions need…"."""
    return following.kind in (WordRole.CONTENT, WordRole.LIGHT, WordRole.NEGATION) or following.word in _COPULAS


def _order(terms: list[Term]) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return the concepts that come first and those that come after, if the sentence says "before" or "after"."""
    at = next((index for index, term in enumerate(terms) if term.word in _ORDER and not term.is_code), None)
    if at is None:
        return None
    # "Before X, do Y" reads as "do Y before X".
    comma = next((index for index, term in enumerate(terms) if term.word == ","), len(terms)) if at == 0 else len(terms)
    main, other = _concepts([*terms[:at], *terms[comma:]]), _concepts(terms[at:comma])
    if not main or not other:
        return None
    return (main, other) if _ORDER[terms[at].word] > 0 else (other, main)
