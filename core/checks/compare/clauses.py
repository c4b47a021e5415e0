"""Cutting a sentence down to the clause that states its rule or fact."""

from typing import NamedTuple

from lamina.core.checks.compare.terms import WordRole, terms_of
from lamina.core.text.regex import regex

_LEAD_IN = regex(
    r"(?i)^(?:(?:note|important|update|rule|fact|decision|correction|reminder|nota|importante|regla|decisión)\s*:"
    r"|(?:as of|since|from|a partir del?|desde el) \d{4}-\d\d-\d\d,?|\[\d{4}-\d\d-\d\d[^\]]*\](?: -)?|\d{4}-\d\d-\d\d:"
    r"|[^,:]{0,30}\b(?:confirmed|said|says|decided|confirmó|dijo|dice|decidimos) (?:that|que)|go ahead and)\s*"
)
# What led to the rule, where that comes first.
_CAUSE = regex(
    r"(?i)^(?:(?:to|para|since|because|due to|following|per|by|por|con (?:el|la)|desde|a partir de|como"
    r"|(?:after|tras) (?:the|a|an|last|el|la|los|las|\w+ing))\b[^,]{3,60}, "
    r"|(?=[^,:]*\b(?:\w{2,}ed|went|ran|got|had|was|were|wants?|kept|broke|lost|\w+ó|\w+ron)\b)[^,:]{3,80}"
    r"(?:, (?:so|así que|por eso)|(?<=ed|ió):) )"
)
# Why it holds is no part of it either.
_REASON = regex(
    r"(?i)\s(?:because|since|so that|otherwise|or else|due to|porque|ya que|por (?:decisión|orden|petición"
    r"|seguridad))\s.*"
    r"|\s(?:to (?:avoid|stop|save|prevent|reduce|keep|cut|match|speed)|para (?:evitar|ahorrar|que|reducir))\s.*"
    r"|\s[—–-]{1,2}\s.*|\s\([^()]*\)"
    r"|\sor (?:the |it |you |they )?(?:\w+ ){0,3}?(?:won['’]?t|will|gets?|fails?|breaks?|can['’]?t)\b.*|\so (?:no"
    r"|se)\s.*"
)
_AFTERTHOUGHT = regex(
    r"(?i)^(?P<main>(?:[^\s,:]+ ){2,}[^\s,:]+)[,:] (?!(?:not|never|no|nunca|except|unless|only|but|and|y|pero|salvo"
    r"|excepto|solo|if|when|si|cuando|in|on|for|with|en|con|para|instead|rather)\b(?! even))(?:\S+ )+\S+$"
)
_FRONTED = regex(r"(?i)(?:if|when|before|after|once|in|on|for|during|at|si|cuando|antes|después|en|para|al|durante)\b")
_ANNOUNCEMENT = regex(
    r"(?i)\b(?:now|from (?:now|here) on|these days|going forward|any ?more|instead(?! of)|from this \w+"
    r"|a partir de (?:ahora|hoy)|desde ahora|ahora(?: mismo)?)\b,?"
)
_ANNOUNCES = regex(r"(?i)\b(?:no longer|no more|took over|we (?:made|went|\w+ed)|ya no|dejamos de|pas[óa] a)\b")
_CHANGE = regex(
    r"(?i)\b(?:switched|moved|migrated|changed|upgraded|downgraded|bumped|raised|lowered|cut|increased|reduced|extended"
    r"|shortened|renamed|dropped|cambiamos|pasamos|migramos|subimos|bajamos|movimos|redujimos|ampliamos)\b(?P<what>.*?)"
    r"(?: (?:from|desde) (?P<old>\S+(?: \S+)?)| de (?P<viejo>\S+))?(?: over| down| up| back)? (?:to|a) (?P<new>.+?)"
    r"(?P<why> (?:for|after|por|tras) .*|$)"
)
_CEASES = regex(r"(?i)\b(?:(?:stop|stopped|quit) (?=\w+ing\b)|no more (?!than)|dej(?:amos|ó|a|ad|aron) de (?=\w+r\b))")
_REPLACING = regex(r"(?i)\b(?:replaced|sustituimos|reemplazamos|cambiamos) (\S+) (?:with|by|por) ")
_INSTEAD = regex(
    r"(?i)(?:,? (?:instead of|rather than|en (?:vez|lugar) de|and not|y no|and never)|, (?:not|never|no|nunca)) "
    r"((?:[^\s,;]+ ?){1,3}?)(?=[,;]|\.?$|\b(?:for|in|to|when|para|en)\b)"
)
_PREFERS = regex(
    r"(?i)\b(?:prefer|prefiere|preferir)\b(.+?) (?:over|to|a|sobre) "
    r"((?:[^\s,;]+ ?){1,2}?)(?=[,;]|\.?$|\b(?:for|in|para|en)\b)"
)
_IN_SEQUENCE = regex(r"(?i)^(?:primero )?(.+?)(?: first| primero)?,? (?:and then|then|y luego|y después) (.+)$")
_AFTERWARDS = regex(r"(?i)^(.+?) first,? and (.+) (?:afterwards|later|second)\W*$")


class Clause(NamedTuple):
    text: str
    rejected: str
    """What it turns down in favour of something else."""
    announces: bool
    """It says that something has changed."""


def main_clause(sentence: str) -> Clause:
    """Return the part of a sentence that states its rule, without lead-ins, reasons and afterthoughts."""
    whole = _LEAD_IN.sub("", " ".join(sentence[:600].replace("**", "").split()))
    text = _REASON.sub("", _CAUSE.sub("", whole))
    if order := _AFTERWARDS.match(text) or (not _FRONTED.match(text) and _IN_SEQUENCE.match(text)):
        text = f"{order[1]} before {order[2]}"
    if (cut := _AFTERTHOUGHT.match(text)) and not _FRONTED.match(text) and not _is_a_list(text):
        text = cut["main"]
    announces = any(pattern.search(whole) for pattern in (_ANNOUNCEMENT, _ANNOUNCES, _CHANGE, _CEASES))
    return Clause(*_without_the_rejected(_CEASES.sub("never ", _ANNOUNCEMENT.sub("", text).strip())), announces)


def _is_a_list(text: str) -> bool:
    """True if what follows a colon or a comma is a value or more items, and not an afterthought."""
    head, colon, tail = text.partition(": ")
    return len(tail.split()) < 4 if colon and "," not in head else text.count(",") > 1 or text.count("`") % 2 == 1


def _without_the_rejected(text: str) -> tuple[str, str]:
    """Split "X instead of Y" and the like into the text that chooses X, and the rejected Y."""
    if match := _CHANGE.search(text):
        # With no subject before it, "for…" names the role: "switched to pnpm for installs".
        subject = f"{text[: match.start()]}{match['what']}"
        has_one = any(term.kind is WordRole.CONTENT for term in terms_of(subject))
        return f"{subject} is {match['new']}{'' if has_one else match['why']}", match["old"] or match["viejo"] or ""
    if match := _REPLACING.search(text):
        return f"{text[: match.start()]} use {text[match.end() :]}", match[1]
    if match := _PREFERS.search(text):
        return f"{text[: match.end(1)]} {text[match.end() :]}", match[2]
    if match := _INSTEAD.search(text):
        return f"{text[: match.start()]} {text[match.end() :]}", match[1]
    return text, ""
