"""What a sentence claims: about what, for or against, and with which values."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lamina.core.checks.meaning.lexicon import lexicon
from lamina.core.checks.meaning.quantities import Quantity, split_quantities
from lamina.core.checks.meaning.terms import Kind, Term, terms_of
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain, word_set

# Why a rule holds is no part of the rule.
_REASON = regex(
    r"(?i)\s(?:because|since|so that|otherwise|or else|to (?:avoid|stop|save|prevent|reduce|keep)|due to|porque|ya que"
    r"|para (?:evitar|ahorrar|que))\s.*|\s[—–-]{1,2}\s.*|\s\([^()]*\)|^(?:to|para) [^,]{3,40}, "
    r"|\sor (?:the |it |you |they )?(?:\w+ ){0,3}?(?:won['’]?t|will|gets?|fails?|breaks?|can['’]?t)\b.*|\so (?:no"
    r"|se)\s.*"
    r"|, (?:so|as|then|which|it|they|we|that's|not even|whatever|or|y luego|luego|que|así que|si no|lo|como)\s.*"
)
_CAPTION = regex(r"(?i)(?!never|no |don|do not|use|always|nunca|usa)(?:\S+ ){1,3}(?:\([^()]*\) )?[—–] ")
_LEAD_IN = regex(
    r"(?i)^(?:(?:note|important|update|rule|fact|decision|correction|reminder|nota|importante|regla|decisión)\s*:"
    r"|(?:from now on|going forward|these days|actually|a partir de ahora|desde ahora|ahora mismo),?"
    r"|(?:as of|since|from|a partir del?|desde el) \d{4}-\d\d-\d\d,?|\[\d{4}-\d\d-\d\d[^\]]*\](?: -)?|\d{4}-\d\d-\d\d:"
    r"|[^,:]{0,30}\b(?:confirmed|said|says|decided|confirmó|dijo|dice|decidimos) (?:that|que))\s*"
)
_PAST = regex(
    r"\b(?:was|were|wasnt|had|did|didnt|used to|we used|tried|probamos|originally|previously|formerly|initially"
    r"|historically|ago"
    r"|back then|(?:until|hasta|in|en|de) (?:19|20)\d\d|era|eran|estaba|estaban|tenia|habia|fue|fueron|usaba\w*"
    r"|anteriormente|originalmente|antiguamente)\b|^(?:antes (?!de)|hasta |until )"
)
_UNSURE = regex(
    r"\?|\b(?:this|these)\W*$|^(?:not|it|they|this is|that|these|if not|si no)\b|^(?:example|ejemplo)|^(?:if"
    r"|si) [^,]*\b(?:not|no)\b|\w\[\w|_\[|<\w+>|\b(?:maybe|perhaps|might|sometimes|consider|considering|will|plan to"
    r"|todo:|for example|e\.g|such as"
    r"|quizas?|tal vez|a veces|por ejemplo)\b"
)
_ADDS = regex(
    r"\b(?:also|too|as well|can|may|supports?|supported|accepts?|depends? on|includes?|available|offers?|provides?|has"
    r"|have|works? (?:with|on|in)|integrates?|compatible|see|exports?|imports?|contains?|requires?|needs?|installed"
    r"|tambien|ademas|pueden?|acepta\w*|admite\w*|soporta\w*|incluye\w*|disponible\w*|depende\w*|ofrece\w*|tiene)\b"
)
_CHANGE = regex(
    r"(?i)\b(?:switched|moved|migrated|changed|upgraded|downgraded|bumped|raised|lowered|cut|increased|reduced|extended"
    r"|cambiamos|pasamos|migramos|subimos|bajamos|movimos|redujimos|ampliamos)\b(?P<what>.*?)"
    r"(?: (?:from|desde) (?P<old>\S+(?: \S+)?)| de (?P<viejo>\S+))? (?:to|a) (?P<new>.+?)(?P<why> (?:for|after|por"
    r"|tras) .*|$)"
)
_CEASES = regex(r"(?i)\b(?:(?:stop|stopped|quit) (?=\w+ing\b)|no more (?!than)|dej(?:amos|ó|a|ad|aron) de (?=\w+r\b))")
_ANNOUNCES = regex(
    r"(?i)\b(?:now|no longer|no more|any ?more|these days|instead|going forward|stopped|switched|ahora|ya no"
    r"|dejamos de)\b"
)
_REPLACING = regex(r"(?i)\b(?:replaced|sustituimos|reemplazamos|cambiamos) (\S+) (?:with|by|por) ")
_INSTEAD = regex(
    r"(?i)(?:,? (?:instead of|rather than|en (?:vez|lugar) de|and not|y no|and never)|, (?:not|never|no|nunca)) "
    r"((?:[^\s,;]+ ?){1,3}?)(?=[,;]|\.?$|\b(?:for|in|to|when|para|en)\b)"
)
_PREFERS = regex(
    r"(?i)\b(prefer|prefiere|preferir)\b(.+?) (?:over|to|a|sobre) ((?:[^\s,;]+ ?){1,2}?)(?=[,;]|\.?$|\b(?:for|in|para"
    r"|en)\b)"
)
_COPULAS = word_set("is are be as es son esta estan sea isnt arent")
_EXCEPTIONS = word_set("if when unless except while during si cuando salvo excepto")
_ORDER = {"before": 1, "prior": 1, "antes": 1, "after": -1, "despues": -1, "tras": -1}
# A longer clause has too many parts for these rules to tell which one a "not" belongs to.
_LONGEST = 24
_COMPARISONS = {"under": "limit", "below": "limit", "within": "limit", "over": "minimum", "above": "minimum"}
_BLOCKS = word_set("blocked blocks bloqueado bloquea skip skips skipped saltarse")
_SPANISH_AFTER_NO = word_set("nada ningun ninguna ninguno ni nunca nadie nor")


class Claim(NamedTuple):
    terms: tuple[Term, ...]
    """All of the main clause's words, in order."""
    about: frozenset[str]
    sign: int
    poles: frozenset[tuple[str, int]]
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
        """`not enabled` and `disabled` have the same."""
        return self.sign * math.prod(sign for _, sign in self.poles)


@lru_cache(maxsize=50_000)
def claim_of(sentence: str) -> Claim:
    text = _REASON.sub("", _LEAD_IN.sub("", " ".join(sentence[:600].replace("**", "").split())))
    is_a_caption = bool(_CAPTION.match(plain(sentence[:200])))
    announces = bool(_ANNOUNCES.search(sentence) or _CHANGE.search(text))
    text, rejected = _without_the_rejected(_CEASES.sub("never ", text))
    terms, quantities = split_quantities(terms_of(text))
    terms, sign, poles = _with_stance(terms)
    folded = fold(plain(text)).replace("'", "")
    return Claim(
        tuple(terms),
        _concepts(terms),
        sign,
        frozenset(poles),
        tuple(quantities),
        _concepts(list(terms_of(rejected))) - _concepts(terms),
        _order(terms),
        len(terms) <= _LONGEST and not is_a_caption and not (_PAST.search(folded) or _UNSURE.search(folded)),
        bool(_ADDS.search(folded)),
        any(term.word in _EXCEPTIONS and not then.word.endswith("ing") for term, then in pairwise(terms)),
        announces,
    )


def _concepts(terms: list[Term]) -> frozenset[str]:
    return frozenset(term.concept for term in terms if term.kind is Kind.CONTENT and term.word not in _ORDER)


def _without_the_rejected(text: str) -> tuple[str, str]:
    if match := _CHANGE.search(text):
        # With no subject before it, "for…" names the role: "switched to pnpm for installs".
        subject = f"{text[: match.start()]}{match['what']}"
        has_one = any(term.kind is Kind.CONTENT for term in terms_of(subject))
        return f"{subject} is {match['new']}{'' if has_one else match['why']}", match["old"] or match["viejo"] or ""
    if match := _REPLACING.search(text):
        return f"{text[: match.start()]} use {text[match.end() :]}", match[1]
    if match := _PREFERS.search(text):
        return f"{text[: match.end(2)]} {text[match.end() :]}", match[3]
    if match := _INSTEAD.search(text):
        return f"{text[: match.start()]} {text[match.end() :]}", match[1]
    return text, ""


def _with_stance(terms: list[Term]) -> tuple[list[Term], int, list[tuple[str, int]]]:
    """Takes the words that say yes or no out of the subject."""
    known, sign, poles, result = lexicon(), 1, list[tuple[str, int]](), list[Term]()
    past_the_verb = negated = False
    for index, term in enumerate(terms):
        following = terms[index + 1] if index + 1 < len(terms) else Term("", "", Kind.STOP)
        pole = None if term.is_code or term.kind is not Kind.CONTENT else known.sense(term.word).pole
        if term.kind is Kind.NEGATION:
            sign, negated = sign if negated and term.word in _SPANISH_AFTER_NO else -sign, True
        elif term.word in ("without", "sin"):
            # "Never merge without a review" asks for one; "works without a network" does not.
            poles.append(("require", -sign))
            sign, term = 1, term._replace(kind=Kind.FUNCTION)
        elif term.word in ("on", "off") and _is_a_state(terms, index, following):
            poles.append(("enable", 1 if term.word == "on" else -1))
        elif term.word in _COMPARISONS and following.kind is Kind.NUMBER:
            term = Term(term.word, _COMPARISONS[term.word], Kind.CONTENT)
        elif term.word in ("up", "down") and any(each.concept == "round" for each in terms[:index]):
            poles.append(("round_up", 1 if term.word == "up" else -1))
        elif term.word in _BLOCKS and not term.is_code:
            sign, term = -sign, term._replace(kind=Kind.LIGHT)
        elif pole and (pole.is_verb or past_the_verb or not _qualifies(following)):
            poles += [(pole.concept, pole.sign)] if pole.concept else []
            sign, term = sign if pole.concept else sign * pole.sign, term._replace(kind=Kind.LIGHT)
        elif pole:
            term = term._replace(concept=f"{pole.concept}{pole.sign:+}")
        past_the_verb |= term.word in _COPULAS or (term.kind is Kind.LIGHT and term.word not in ("app", "code"))
        result.append(term)
    return result, sign, poles


def _is_a_state(terms: list[Term], index: int, following: Term) -> bool:
    """As in "strict mode is on", not "is on port 80"."""
    if terms[index].word == "off":
        return not terms[index - 1].word.startswith(("kick", "sign", "hand", "one", "branch", "set", "go", "trade"))
    ends_there = following.kind is Kind.STOP or following.word in ("in", "for", "on", "at", "by_default", "during")
    return index > 0 and ends_there


def _qualifies(following: Term) -> bool:
    """As in "public functions need…" and "las funciones públicas son…"."""
    return following.kind in (Kind.CONTENT, Kind.LIGHT, Kind.NEGATION) or following.word in _COPULAS


def _order(terms: list[Term]) -> tuple[frozenset[str], frozenset[str]] | None:
    at = next((index for index, term in enumerate(terms) if term.word in _ORDER and not term.is_code), None)
    if at is None:
        return None
    # "Before X, do Y" reads as "do Y before X".
    comma = next((index for index, term in enumerate(terms) if term.word == ","), len(terms)) if at == 0 else len(terms)
    main, other = _concepts([*terms[:at], *terms[comma:]]), _concepts(terms[at:comma])
    return (main, other) if _ORDER[terms[at].word] > 0 else (other, main)
