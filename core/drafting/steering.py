"""The plain ways in which people put Claude right.

Too loose for a draft. They serve where a mistake is cheap, as in a recap, or where only what is repeated counts.
"""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.drafting import phrases
from lamina.core.drafting.sentences import as_journal_line, without_interjections
from lamina.core.text.regex import regex

_LANGUAGES = (
    "english|spanish|french|german|portuguese|italian|chinese|japanese|korean|russian|español|castellano|inglés"
)
_AGAIN = regex(
    r"(?i)^(?:(?:as )?i(?:'ve| have)? (?:already |just )?(?:told you|said|asked you)(?: before| already)?(?: to)?"
    r"|(?:once )?again|otra vez|te (?:dije|he dicho) que)\b[,:!. ]*"
)
_OMITTED = regex(
    r"(?i)^(?:you (?:still |also |always )?(?:forgot to|forget to|keep forgetting to|didn'?t|did not"
    r"|were supposed to)|(?:te olvidaste de|te has olvidado de|olvidaste|se te olvidó)(?= \w+r\b)) "
    r"(?!(?:even )?(?:understand|answer|listen|finish|get|do|have|need|say|tell|respond|fix|change)\b)"
    r"(?P<what>.+?)(?:,? (?:again|otra vez))?\W*$"
    r"|^(?P<first>.+?)(?: too)?, you forgot(?: again)?\W*$"
)
_REPROACH = regex(
    r"(?i)^(?:why (?:did|do|are|would) you (?:(?:use|using) (?P<what>\S+?)\?)?|¿?por qué (?:has|usas|usaste) )"
)
_CONTRAST = regex(r"(?i)\w\W?(?:,| and) not (?!sure|yet|now|really|that|this|just|only|bad|much)\S|\w, no \S+$")
_STANDS = regex(
    r"(?i)^(?:we (?:only |always |never |don'?t )?(?:use|prefer|write|keep|put|name|call|indent)"
    r"|we (?:always|never)|i(?:'d| would)? (?:prefer|rather)|i (?:don'?t|do not|never) (?:want|like)"
    r"|(?:aquí )?(?:no )?usamos|prefiero|you keep \w+ing|(?:quit|avoid) \w+ing|deja de"
    r"|be (?:more|less|concise|brief)|sé más"
    r"|keep .{2,40} (?:under|below|short|small|simple)"
    r"|(?:ask|check with|confirm with|tell|warn|pregúnta|avísa)(?: ?me)?\b.{0,40}\b(?:before|first|whenever|antes)"
    rf"|(?:respond|reply|answer|speak|talk|write|responde|contesta|escribe|habla)\w* .{{0,30}}?\b(?:in|en) "
    rf"(?:{_LANGUAGES})|(?:in |en )?(?:{_LANGUAGES})(?=,? (?:please|only|por favor)))\b"
    r"|.+ (?:from now on|going forward|in this (?:repo|project|codebase)|a partir de ahora)\W*$"
)
_ALWAYS_OR_NEVER = regex(r"(?i)^(?:always|never|don'?t|do not) use ")
_RATHER = regex(r"(?i) (?:not|never|no|over) (?!sure|yet|really|idea)")
_MAKE_SURE = regex(r"(?i)^(?:make sure (?:to|you)|asegúrate de) ")
_NONE_OF = regex(
    r"(?i)^no (?!(?:more )?(?:problem|worr|thank|need|idea|change|error|issue|luck|result|output|failure|question"
    r"|gracias|pasa|preocup|sé|es\b|te\b|lo\b|it|that|this|yes|i\b))"
    r"(?:more \w+|(?:[\w-]+ )?[\w-]+s(?= in |\W*$)|[\w -]{3,40}(?=,? please\W*$))"
)
_NAMES_A_THING = regex(r"(?i)^(?:it|that)(?:'s| is) (?=(?:called|named|spelled|spelt) )")
_ACKNOWLEDGES = regex(
    r"(?i)(?:(?:no (?:problem|worries)|never ?mind|carry on|continue|go (?:on|ahead)|keep going|proceed|next|thanks?"
    r"|thank you|ok(?:ay)?|yes|no|yep|sure|good|great|nice|perfect|looks good|lgtm|please|do it|try again|sí|vale"
    r"|sigue|continúa|gracias|adelante)\b\W*)+"
)


class Steer(NamedTuple):
    """A correction by the user: the rule that it amounts to, and the words that were said."""

    rule: str
    said: str


def only_acknowledges(prompt: str) -> bool:
    """True if the prompt says no more than "ok", "thanks" or "go on"."""
    return bool(_ACKNOWLEDGES.fullmatch(prompt.strip()))


def correcting_sentences(said: list[str]) -> Iterator[Steer]:
    """Yield the corrections among a prompt's sentences."""
    for before, sentence in zip(["", *said], said, strict=False):
        unadorned = without_interjections(sentence)
        bare = without_interjections(_AGAIN.sub("", unadorned))
        if bare.endswith("?") or phrases.ONLY_NOW.search(bare):
            continue
        quote, reproach = sentence.rstrip(".!"), _REPROACH.match(without_interjections(before))
        if reproach and phrases.INSTRUCTS.match(bare):
            unwanted = reproach["what"] if not phrases.CONTRASTS.search(bare) else None
            rule = as_journal_line(f"{bare.rstrip('.!')}, not {unwanted}" if unwanted else bare)
            quote = f"{before} {quote}"
        else:
            rule = _rule(bare, objects=bool(_AGAIN.match(unadorned) or phrases.SAYS_NO.match(sentence)))
        if rule:
            yield Steer(rule, quote)


def _rule(bare: str, *, objects: bool) -> str | None:
    """Return the rule that a correcting sentence amounts to, or None if it is no correction."""
    if omitted := _OMITTED.match(bare):
        return as_journal_line(omitted["what"] or omitted["first"], 1)
    if named := _NAMES_A_THING.match(bare):
        return as_journal_line(f"The name is {bare[named.end() :].partition(' ')[2]}")
    if _STANDS.match(bare) or _NONE_OF.match(bare) or _ALWAYS_OR_NEVER.match(bare):
        return as_journal_line(bare, 1)
    contrasts = phrases.CONTRASTS.search(bare) and (_CONTRAST.search(bare) or "," not in bare)
    if contrasts and bare.lower().startswith("i want "):
        return as_journal_line(bare)
    instructs = phrases.FORBIDS.match(bare) or _MAKE_SURE.match(bare)
    chooses = phrases.INSTRUCTS.match(bare) and _RATHER.search(bare)
    is_idle = phrases.SMALL_TALK.match(bare) or only_acknowledges(bare)
    return as_journal_line(bare) if (objects or contrasts or instructs or chooses) and not is_idle else None
