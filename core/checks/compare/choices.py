"""Detects two sentences that make different choices for one role."""

from itertools import groupby, pairwise, takewhile

from lamina.core.checks.compare.claims import Claim
from lamina.core.checks.compare.lexicon import Role, lexicon
from lamina.core.checks.compare.subject import opens_with, same_subject
from lamina.core.checks.compare.terms import Term, WordRole
from lamina.core.text.words import word_set

_PREPOSITIONS = "in on with to from by via through under over around at as : en con a al mediante desde por"
_NAMING_VERBS = "is are use uses using follow follows called named es son usa usan usamos usar llama utiliza utilizamos"
_BEFORE_A_VALUE = frozenset(f"{_PREPOSITIONS} {_NAMING_VERBS}".split())
_KINDS = word_set("styl estil format font licenc them tem")
# A thing has only one of each of these, so any two answers disagree.
_ATTRIBUTES = word_set(
    "default primary main official colour color name named called font format style unit units currency theme location "
    "place held venue mode strategy algorithm prefix suffix separator principal oficial nombre llama fuente formato "
    "estilo unidad moneda lugar sede modo estrategia algoritmo prefijo separador by_default"
)
_ARTICLES = word_set("the an el la our now ahora only solo")
_COPULAS = word_set("is es took")
_POSTS = word_set("lead owner maintainer head manager default primary responsable jefe jefa")
_HOLDING_A_POST = word_set("owns leads maintains lleva mantiene dirige")
# "See X" and "see Y" can both be followed.
_ONE_OF_MANY = word_set("see add check read run import ver en in on")


def turns_down(a: Claim, b: Claim) -> bool:
    """True if `a` says "this, not that" where `b` says "that"."""
    wanted = a.rejected & b.about
    if not wanted or wanted != a.rejected - b.rejected or a.stance < 0 or b.stance < 0 or b.poles - a.poles:
        return False
    chosen = a.about - b.about
    if not chosen or b.about - a.about - wanted - _role_names(wanted):
        return False
    return len(chosen - b.rejected) <= 1 + len(a.about & b.about) + bool(_role_names(wanted))


def chooses_otherwise(a: Claim, b: Claim) -> bool:
    """True if the two claims choose different tools or values for the same role."""
    only_a, only_b = a.about - b.about, b.about - a.about
    if not only_a or not only_b or any(sign < 0 for _, sign in a.poles ^ b.poles) or _stores_what_is_shown(a, b):
        return False
    if (a.adds or b.adds) and not (a.announces or b.announces):
        return False
    for own in sorted(only_a):
        for role in lexicon().roles_of.get(own, ()):
            if rivals := role.rivals & only_b:
                return _compete(a, b, role, frozenset({own, *rivals}))
    own_value, its_value = _value(a, only_a), _value(b, only_b)
    if bool(own_value) != bool(its_value):
        own_value, its_value = own_value or _answer(a, b, only_a), its_value or _answer(b, a, only_b)
    elif not own_value and _has_an_attribute(a):
        own_value, its_value = _same_ending(a, b), _same_ending(b, a)
    values = frozenset(term.concept for term in (*own_value, *its_value))
    if not own_value or not its_value or values & lexicon().scopes or _are_one_path(own_value[0], its_value[0]):
        return False
    # One shared word is enough only for the same sentence twice: "Template: a.md" says too little of what it is for.
    shared, strays = len(a.about & b.about), (only_a | only_b) - values
    if any(term.word == ":" for term in (*a.terms, *b.terms)) and (shared < 2 or strays or _lists(a) or _lists(b)):
        return False
    if strays and (shared + a.announces + b.announces < 2 or len(strays) > shared + 2 * (a.announces or b.announces)):
        return False
    return same_subject(a, b, values)


def _lists(claim: Claim) -> bool:
    """True if a labelled claim is a list: its label is in the plural, or several names follow it."""
    label = list(takewhile(lambda term: term.word != ":", claim.terms))
    return any(term.word.endswith("s") for term in label) or len(claim.terms) - len(label) > 3


def _stores_what_is_shown(a: Claim, b: Claim) -> bool:
    """True if one claim is about how a thing is stored and the other about how it is displayed."""
    return ("show", 1) in a.poles ^ b.poles and "store" in a.about ^ b.about


def _role_names(concepts: frozenset[str]) -> frozenset[str]:
    """Return the names of the roles, such as "database", that these concepts can fill."""
    return frozenset(name for each in concepts for role in lexicon().roles_of.get(each, ()) for name in role.names)


def _compete(a: Claim, b: Claim, role: Role, rivals: frozenset[str]) -> bool:
    """True if the two claims put rival tools forward for the same use."""
    shared = a.about & b.about
    if len(rivals) > 2 or (opens_with(a, rivals) and opens_with(b, rivals) and not shared & role.names):
        return False  # "MySQL is slow" and "Postgres is slow"
    named = [bool(claim.about & role.names) for claim in (a, b)]
    if not (a.about | b.about) - rivals - role.names:
        has_one_use = len(_role_names(rivals) - role.names) < 2
        return all(named) or (role.exclusive and (not any(named) or has_one_use))
    if role.exclusive and any(named) and a.about ^ b.about <= rivals | role.names:
        return True
    return same_subject(a, b, rivals | (role.names - shared))


def _value(claim: Claim, own: frozenset[str]) -> list[Term]:
    """Return the one name that the sentence gives as its answer, if it has the form of one."""
    terms = [term for term in claim.terms if term.word not in _ARTICLES]
    if not terms:
        return []
    words = [term.word for term in terms]
    is_cleft = any(
        verb in ("is", "es") and word in ("what", "where", "donde", "quien") for verb, word in pairwise(words)
    )
    holds_a_post = _HOLDING_A_POST.intersection(words[1:2]) or (
        _COPULAS.intersection(words[1:2]) and _POSTS.intersection(words)
    )
    if terms[0].concept in own and (is_cleft or holds_a_post):
        return terms[:1]  # "Priya owns…", "Vercel is where…"
    grouped = groupby(
        range(len(terms)),
        lambda at: (
            terms[at].kind is WordRole.CONTENT
            and terms[at].concept in own
            and (terms[at].is_name or terms[at].concept in lexicon().roles_of)
        ),
    )
    runs = [list(run) for is_a_name, run in grouped if is_a_name]
    if (
        len(runs) != 1
        or runs[0][0] == 0
        or words[0] in _ONE_OF_MANY
        or not (
            words[runs[0][0] - 1] in _BEFORE_A_VALUE
            or (runs[0][-1] == len(terms) - 1 and terms[runs[0][0] - 1].concept in _KINDS)
        )
    ):
        return []
    return [terms[at] for at in runs[0]]


def _answer(claim: Claim, other: Claim, own: frozenset[str]) -> list[Term]:
    """Return what a claim offers in place of the other's name: a name at its start, or other words in that place."""
    first = claim.terms[0]
    is_a_name = first.is_name or first.concept in lexicon().roles_of
    if (
        first.concept in own
        and (is_a_name or claim.announces)
        and len(claim.terms) > 2
        and claim.terms[1].kind is not WordRole.CONTENT
    ):
        return [first]
    return _same_ending(claim, other)


def _same_ending(claim: Claim, other: Claim) -> list[Term]:
    """Return a claim's last few words, if both are the same sentence up to the word that introduces a value."""
    start = next((at for at, (x, y) in enumerate(zip(claim.terms, other.terms, strict=False)) if x.word != y.word), 0)
    opening = [term.word for term in claim.terms[:start] if term.word not in _ARTICLES]
    ending = [term for term in claim.terms[start:] if term.kind is WordRole.CONTENT]
    is_a_value = len(opening) > 2 and opening[-1] in _BEFORE_A_VALUE and len(claim.terms) - start < 6
    return ending if is_a_value and other.about.isdisjoint(term.concept for term in ending) else []


def _has_an_attribute(claim: Claim) -> bool:
    """True if the claim names something that a thing has only one of, such as its default or its colour."""
    return not _ATTRIBUTES.isdisjoint(term.word for term in claim.terms)


def _are_one_path(a: Term, b: Term) -> bool:
    return "/" in a.word + b.word and (
        a.word.endswith(b.word) or b.word.endswith(a.word) or a.word.startswith(b.word) or b.word.startswith(a.word)
    )
