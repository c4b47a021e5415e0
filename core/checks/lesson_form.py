"""Tells whether a line can stand alone as a rule, and which of several wordings is the best one."""

from lamina.core.text.regex import regex
from lamina.core.text.words import STOP_WORDS, count_words, fold, plain

LONGEST_RULE = 300
_ORDERS = regex(
    r"^(?:(?:when|whenever|before|after|if|for|in|cuando|antes de|al|si|para) (?:[^.;]|\.\S){3,120}, )?"
    r"(?:always|never|dont|do not|avoid|use|prefer|run|keep|check|verify|make sure"
    r"|siempre|nunca|jamas|usa|usar|evita|evitar|no (?:uses|usar)|sempre|toujours|ne jamais|immer|niemals) "
    r"|\b(?:must|should) (?:always|never)\b|必须|不要|禁止|务必"
)
# It leans on the text before it, reports what was done once, or says that there is nothing.
_NO_RULE = regex(
    r"^(?:it|its|this|that|these|those|they|also|but|and|so|see|same|nothing|none|n/a|no new|esto|eso|ver|nada"
    r"|ningun\w*|(?:i |we )?(?:(?!need|speed|seed|feed|embed)[a-z]+ed|ran|did|made|wrote|went|got|built) (?:the|a|an"
    r"|all|to|my|our))\b|\b(?:above|below)\W*$"
)
_STORY = regex(
    r"\b(?:i|my|we|our|again|today|yesterday|was|were|had|lost|forgot|me|mi|hoy|ayer|otra vez|habia|estaba)\b"
)
_OPENING = regex(
    r"(?i)^(?:(?:again|til|reminder|note(?: to self)?|gotcha|lesson|otra vez|de nuevo|ojo|recordatorio)\s*[:,]"
    r"|(?:i |we )?learn(?:ed|t) that|turns out(?: that)?|aprend[ií] que)\s+"
)


def stands_alone(text: str) -> bool:
    """True if the text is a whole statement: no stump, question, table or report of routine work."""
    folded = _plain(text)
    is_open = folded.endswith((":", "：", "?", "？", ",")) or text.count("```") % 2 == 1
    return count_words(folded) > 1 and not is_open and not text.startswith(("|", "```")) and not _NO_RULE.search(folded)


def is_an_instruction(text: str) -> bool:
    """True if the text is short, stands alone, and starts by saying what to do."""
    is_short = len(text) <= LONGEST_RULE and "\n\n" not in text and count_words(text) > 3
    return is_short and stands_alone(text) and bool(_ORDERS.search(_plain(text)))


def best_wording(texts: list[str]) -> str:
    """Return the wording that is most like a rule: an instruction, then the least of a story, then the shortest."""
    return min(
        map(tidied, texts),
        key=lambda text: (not is_an_instruction(text), len(_STORY.findall(_plain(text))), len(text)),
    )


def tidied(text: str) -> str:
    """Return the text without an opening such as "Again:" or "Learned that", and as a sentence."""
    rest = _OPENING.sub("", text)
    first = rest.partition(" ")[0]
    is_a_word = first.isalpha() and first.islower() and (rest != text or is_an_instruction(rest) or first in STOP_WORDS)
    return rest[:1].upper() + rest[1:] if is_a_word else rest


def _plain(text: str) -> str:
    """Return the text without Markdown, case, accents or apostrophes."""
    return fold(plain(text)).replace("'", "")
