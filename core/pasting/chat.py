"""Tells a chat from its content: the page's buttons and notices, whose turn it is, greetings and goodbyes."""

from functools import cache
from typing import NamedTuple

from lamina.core.layers.requests import REQUEST_LANGUAGES, request_texts
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain

_ENDS_A_TURN = regex(
    r"(?:(?:Copy|Copiar)? ?(?:Retry|Reintentar|Edit|Editar) ?)+(?:Copy|Copiar|[A-Z]{0,2})"
    r"|(?:Retry|Reintentar)?Claude (?:can make mistakes|is AI and|puede cometer errores|es (?:una )?IA).*"
    r"|(?:Reply|Responder|Write a message|Escribe un mensaje)(?: to Claude| a Claude)?(?:\.\.\.|…)"
    r"|(?:Claude )?(?:Sonnet|Opus|Haiku) \d[\d.]*(?: \w+)?"
    r"|</(?:status_items|lessons_already_kept|commits|session|at_the_end)>"
)
_SPEAKER = regex(
    r"(?i)[#*\s]*+(?:(?:you said|(?:t[uú] )?dijiste|has dicho|claude (?:said|responded|respondi[oó]|dijo))\**:\**\s*"
    r"|(?:you|human|user|t[uú]|yo|usuario|claude|assistant)[*:\s]*$)"
)
_LABELLED = regex(r"(?i)\**(?:(?P<person>you|human|user|t[uú]|yo|usuario)|claude|assistant)\**:\**\s+")
_BUTTON = regex(
    r"(?i)copy(?: code)?|copiar(?: c[oó]digo)?|share|compartir|show (?:more|less)|mostrar (?:m[aá]s|menos)|pasted"
    r"|pegado|thought (?:process|for \d.*)|proceso de pensamiento|pens[oó] durante .*"
    r"|\d{1,2}:\d\d(?: ?[ap]\.? ?m\.?)?"
)
_GLUED_BUTTON = regex(r"^(?:Editar|Edit)(?=[A-Z¡¿][a-záéíóú' ])")
# Each starts a clause, so that a lesson such as "Use a cache when you need speed" has none.
_COURTESY = regex(
    r"(?:^|[.!?,;:—–] | and | y )\W*(?:"
    r"(?:sure|of course|certainly|absolutely|ok(?:ay)?|got it|hi|hello|thanks|thank you|perfect|great|claro|vale|hola"
    r"|por supuesto|perfecto|genial|listo|de acuerdo|gracias|muy bien|entendido)(?:[.!]| que si| thing| for| por)"
    r"|here(?:'s|’s| is| are) (?:the|your|a|an|my)|here you go|aqui (?:tienes|esta|va|lo tienes)|ahi va|te dejo"
    r"|(?:just )?let me know|good luck|well done|see you|feel free|(?:i )?hope (?:this|that|it)|happy \w+ing"
    r"|(?:great|nice|good) (?:work|job|session)|would you like|(?:do you )?want me to|shall (?:i|we)|talk soon"
    r"|(?:if|when|whenever) you.{0,60}\b(?:i|we)(?: can|'ll| will)|just (?:say|ask me|tell me)|keep it up"
    r"|until next time|avisame|dime|dimelo|(?:much[oa] |buena )?(?:suerte|animo)|nos vemos|espero que|un saludo"
    r"|hasta (?:la proxima|pronto|luego|manana)|(?:buen|gran|excelente) trabajo|quieres que|enhorabuena"
    r"|(?:si|cuando) (?:quier[ea]s|necesit[ae]s|te parece).{0,60}\b(?:puedo|podemos|seguimos|empezamos|te \w+o)"
    r")(?!\w)"
)
_LONGEST_COURTESY, _SHORTEST_REQUEST_LINE = 500, 50


class Chat(NamedTuple):
    turns: list[list[str]]
    """The lines of each message. Text that is not a chat is one turn."""
    furniture: list[str]
    """The page's own words, and Lamina's request."""
    persons: set[int]
    """The turns that the page marks as the person's."""


def split_chat(page: Markdown) -> Chat:
    """Split a copied page into its messages, at the buttons, labels and notices between them."""
    prose = {at: line.strip() for at, line in enumerate(page.lines) if not page.is_fenced(at)}
    labels = {bool(label["person"]) for at in prose if (label := _LABELLED.match(page.lines[at]))}
    turns: list[list[str]] = [[]]
    furniture: list[str] = []
    persons: set[int] = set()
    for at, line in enumerate(page.lines):
        words = prose.get(at, "")
        speaker = words and (_SPEAKER.match(line) or (len(labels) == 2 and _LABELLED.match(line)))
        if len(words) >= _SHORTEST_REQUEST_LINE and _letters(words) in _request_lines():
            furniture += [*turns[-1], line]  # its headings are the request's too
            turns[-1:] = [[], []]
        elif speaker:
            # For screen readers, the page repeats a message's first words after the label.
            said, next_line = line[speaker.end() :], next(filter(str.strip, page.lines[at + 1 : at + 4]), "")
            is_repeated = _letters(next_line).startswith(_letters(said)[:40])
            furniture.append(line if is_repeated else speaker[0])
            turns.append([] if is_repeated else [said])
            persons |= set() if "claude" in (name := speaker[0].lower()) or "assistant" in name else {len(turns) - 1}
        elif _ENDS_A_TURN.fullmatch(words) and not line[0].isspace():
            furniture.append(line)
            persons |= {len(turns) - 1} if words in ("Edit", "Editar") else set()
            turns.append([])
        elif _BUTTON.fullmatch(words) and not line[0].isspace():
            furniture.append(line)
        elif words and len(turns) > 1 and _GLUED_BUTTON.match(line):
            turns.append([_GLUED_BUTTON.sub("", line)])
        else:
            turns[-1].append(line)
    return Chat(turns, [line for line in furniture if line.strip()], persons)


def is_courtesy(text: str) -> bool:
    """True for a greeting, a goodbye or an offer of more. Ask it only of text at an answer's start or end."""
    words = fold(plain(text))
    if len(words) > _LONGEST_COURTESY or "```" in text:
        return False
    return bool(_COURTESY.search(words)) or not any(map(str.isalnum, words))


def _letters(line: str) -> str:
    return "".join(filter(str.isalpha, line))


@cache
def _request_lines() -> frozenset[str]:
    texts = (text for language in REQUEST_LANGUAGES for text in request_texts(language).values())
    return frozenset(_letters(line) for text in texts for line in text.split("\n") if not line.startswith(("-", " ")))
