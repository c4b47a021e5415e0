"""Tells a lesson from a report of routine work, by its wording."""

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.terms import WordRole, terms_of
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain

_ADVICE = regex(
    r"\b(?:always|never|must|should|shouldnt|dont|do not|needs? to|ha(?:s|ve) to|remember|avoid|beware|make sure"
    r"|instead of"
    r"|rather than|unless|otherwise|turns? out|learn(?:ed|t) that|lesson|gotcha|only works|requires?"
    r"|siempre|nunca|hay que|deben?|tienen? que|conviene|evita\w*|ojo|cuidado|en (?:vez|lugar) de|resulta que)\b"
    r"|必须|不要|禁止|务必|应该"
)
_EXPLAINS = regex(
    r"\b(?:because|since|until|when|whenever|if|so|or|causes?|means|needs?|that|why|porque|cuando|si|hasta que|asi que"
    r"|que)\b"
    r"|因为|导致|需要"
)
_REPORTS = regex(
    r"^(?:(?:i|we|also|just|then|finally|today|hoy|ya|se|tambien|all|still) )*"
    r"(?:(?!need|speed|seed|feed|embed|shared|nested|named|signed|cached|fixed-|red\b|bed\b)[a-z]+ed|ran|did|made|wrote|went|had|got|took|kept|sent"
    r"|met|built|spent|began|read|hice|hecho\w*|hicimos|fui|estuve|tuvimos|hecha|[a-z]{2,}(?:é|í|ó|ad[oa]s?|id[oa]s?))\b"
)
_ALL_WELL = regex(
    r"(?:\b(?:no (?:issues|problems|blockers|errors|warnings|conflicts|surprises)|nothing (?:wrong|new)|all (?:good"
    r"|green|fine)"
    r"|as usual|(?:sin|ningun) (?:problema|novedad|incidencia|error)\w*|todo (?:bien|correcto|ok)|como siempre)"
    r"|^(?:\S+ ){1,4}(?:updated|done|merged|pushed|committed|deployed|checked|reviewed|requested|hech[oa]s?"
    r"|actualizad[oa]s?))"
    r"(?: again| today| hoy)?\W*$"
)
_SAYS_NOTHING = regex(
    r"^(?:nothing|none|n/a|no (?:new|major|big|real|issues|problems|blockers|changes|surprises|lessons)|same as"
    r"|as usual"
    r"|see (?:above|below|the|status)|nada|ningun\w*|sin (?:novedad|cambios|problemas|incidencias)\w*|lo mismo"
    r"|igual que)\b"
)
_OPENING = regex(
    r"(?i)^(?:(?:again|once again|yet again|til|reminder|note(?: to self)?|gotcha|lesson|otra vez|de nuevo|ojo"
    r"|recordatorio)\s*[:,]"
    r"|(?:i |we )?(?:learn(?:ed|t)|relearned|found out|realised|realized|noticed) that|turns out(?: that)?"
    r"|aprend[ií] que)\s+"
)
_STORY = regex(
    r"\b(?:i|my|we|our|again|today|yesterday|was|were|had|lost|forgot|until|me|mi|hoy|ayer|otra vez|habia|estaba)\b"
)


def warns_or_advises(text: str) -> bool:
    return bool(_ADVICE.search(_plain(text)))


def reads_as_a_lesson(text: str) -> bool:
    """True if the text teaches something, unlike "Ran the tests" or "Nothing new"."""
    folded = _plain(text)
    subjects = {term.concept for term in terms_of(text) if term.kind is WordRole.CONTENT}
    if _SAYS_NOTHING.match(folded) or folded.endswith("?") or len(subjects) < 2:
        return False
    if _ADVICE.search(folded):
        return True
    is_a_report = bool(_REPORTS.match(plain(text).lower()) or _ALL_WELL.search(folded))
    if is_a_report and not _EXPLAINS.search(folded):
        return False
    is_ordered = any(term.word in ("before", "after", "first", "antes", "despues") for term in terms_of(text))
    return bool(subjects - lexicon().routine) or (is_ordered and not is_a_report)


@once_per_sentence
def tells_a_story(text: str) -> bool:
    """True if the text tells what happened once, and does not state a rule."""
    return bool(_STORY.search(_plain(text))) or any(word.endswith(("ed", "ó", "aba")) for word in text.split()[:5])


def rule_likeness(text: str) -> float:
    """Score a wording: higher if it stands alone as a fact, being general, complete and short."""
    folded = _plain(tidied(text))
    story = (
        len(_STORY.findall(folded))
        + 2 * bool(_REPORTS.match(folded))
        + sum(word.endswith("ed") for word in folded.split()) / 2
    )
    story += folded.partition(" ")[0].endswith("ing") / 4
    return 1.5 * bool(_ADVICE.search(folded)) - story - abs(len(folded.split()) - 12) / 8


def tidied(text: str) -> str:
    """Return the text without an opening such as "Again:" or "Learned that"."""
    rest = _OPENING.sub("", text)
    first = rest.partition(" ")[0]
    return rest[:1].upper() + rest[1:] if rest != text and first.isalpha() and first.islower() else rest


def _plain(text: str) -> str:
    """Return the text without Markdown, case, accents or apostrophes."""
    return fold(plain(text)).replace("'", "")
