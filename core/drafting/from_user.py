"""What the user's own words give: decisions, corrections, doubts and plans. English and Spanish."""

import re
from collections.abc import Iterator

from lamina.core.drafting.finding import Finding
from lamina.core.drafting.sentences import as_line, own_words, prose_lines, sentences, without_interjections
from lamina.core.sessions.model import Block
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex

_CHOOSING = (
    r"use|go with|go for|switch (?:to|from)|migrate|move (?:to|from)|stick (?:with|to)|keep|drop|adopt|stay (?:with"
    r"|on)|standardi[sz]e|store|pin"
)
_DECIDES = regex(
    r"(?i)^(?:i think |maybe |now )?(?:let'?s|let us|we(?:'ll| will| should|'re going to| are going to)|i(?:'d"
    r"| would)? (?:want|prefer|like) to|i'd rather)"
    rf" (?:also |just |rather )?(?P<what>(?:{_CHOOSING}) .+)"
)
_PICKS = regex(
    r"(?i)^(?:let'?s do|go with|go for|i choose|i pick"
    r"|i vote for) (?P<what>[\w.+#/`-]+(?: [\w.+#/`-]+){0,2}(?:,? (?:because|since|instead) .+)?)\W*$"
)
_STATES_A_CHOICE = regex(
    r"(?i)^(?:(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|agreed|settled)|decision:|(?:vamos a|voy a) (?:usar"
    r"|utilizar|migrar|cambiar a|mantener|guardar)"
    r"|vamos con|usemos|utilicemos|migremos|mantengamos|usaremos|mejor us\w+|me quedo con|nos quedamos con"
    r"|prefiero|he decidido|hemos decidido|decid[ií]\w*"
    r"|decisión:|i prefer) "
)
_ASKS_FOR_A_TASK = regex(
    r"(?i)^(?:what would you like (?:me )?to|how can i|what should (?:i|we) (?:do|work on)|¿qué quieres)"
)
_AGREES = regex(
    r"(?i)^(?:(?:yes|yeah|yep|ok(?:ay)?|sure|please|go ahead|do it|do that|sounds good|agreed|let's do it|sí|si"
    r"|vale|dale|de acuerdo|adelante|hazlo)\W*)+$"
)
_PROPOSES = regex(
    r"(?i)^(?:(?:shall|should) (?:i|we)|(?:do you )?want me to|would you like (?:me )?to|i(?:'d"
    rf"| would)? (?:recommend|suggest|propose)(?: that)? we) (?:just )?(?P<what>(?:{_CHOOSING}) .+)"
    r"|^i(?:'d| would)? (?:recommend|suggest|propose) (?:using )?(?P<thing>.+)|^(?:¿quieres que use|¿usamos"
    r"|(?:te )?(?:recomiendo|sugiero|propongo) usar) (?P<cosa>.+)"
)
_OBJECTS = regex(
    r"(?i)^(?:(?:no+|nope|wrong|wait|stop|actually|en realidad|espera)\s*[,.!:—-]|actually |that's (?:wrong"
    r"|not right|incorrect)|not like that|así no|eso está mal)"
)
_INSTRUCTS = regex(
    r"(?i)^(?:use|run|put|prefer|keep|avoid|call|write|import|name|store|you (?:can|should|must|need to|have to)"
    r"|we (?:use|prefer|always|never|don't)"
    r"|usa|utiliza|ejecuta|pon|evita|usamos|debes|tienes que|hay que) "
)
_FORBIDS = regex(
    r"(?i)^(?:don'?t|do not|stop \w+ing|no (?:uses|utilices|pongas|hagas|toques|ejecutes|borres"
    r"|modifiques)) (?!worry|bother|mind|know|think|care)"
)
_STANDING_RULE = regex(
    r"(?i)^(?:always|never(?! mind)|from now on,?|in (?:the )?future,?|remember(?: that| to|:)|siempre|nunca"
    r"|a partir de ahora,?|de ahora en adelante,?|recuerda(?: que)?) "
)
_CONTRASTS = regex(r"(?i)\b(?:instead of|rather than|, not|en vez de|en lugar de)\b")
_ONLY_NOW = regex(
    r"(?i)\b(?:for now|right now|just yet|yet|this time|anything else|any tools?|por ahora|todavía|de momento)\b"
)
_DOUBTS = regex(
    r"(?i)^(?:i'?m |i am )?(?:still )?(?:not sure|unsure|i (?:still )?don'?t (?:know|understand)|i wonder"
    r"|no idea) (?:if|whether|why|how|what|which|when)\b"
    r"|^open question|^(?:todavía |aún )?no (?:sé|entiendo|tengo claro|estoy segur[oa] de) (?:si|por qué|cómo|qué"
    r"|cuál|cuándo)\b"
)
_LATER = r"(?:tomorrow|next time|next session|later|mañana|la próxima (?:vez|sesión)|más (?:tarde|adelante))"
_POSTPONES = regex(
    rf"(?i)^(?:{_LATER},? (?:we(?:'ll| will| should| need to| can)? |i(?:'ll| will) |let's |hay que |vamos a )"
    r"|todo:? |pendiente: |queda pendiente |we still (?:need|have) to )(?P<what>.+)"
    rf"|^(?:we(?:'ll| will| should| can)|i'll|let's|remind me to|vamos a) (?P<then>.+?),? {_LATER}\W*$"
)


def from_the_user(block: Block, previous: Block | None) -> Iterator[Finding]:
    """`previous` is the block before it in the same session."""
    for question, answer in block.choices:
        answer = re.sub(r"(?i)^opt?[ci][oió]+n \w: | \((?:recommended|recomendado)\)$", "", answer)
        if not _ASKS_FOR_A_TASK.match(question) and (line := as_line(f"{question.strip()} {answer}")):
            yield Finding(Topic.DECISIONS, line, weight=3)
    for title in block.plans:
        if line := as_line(
            re.sub(
                r"(?i)^(?:implementation )?plan(?::| to| for)\s*|:(?<=^fix:)|\s*(?:- )?(?:implementation )?plan$",
                "",
                title,
            ),
            3,
        ):
            yield Finding(Topic.DECISIONS, f"Plan: {line}", weight=2)
    for reason in block.objections:
        yield from _from_sentences(own_words(reason), stopped_claude=True, follows_a_reply=True)
    if block.is_prompt:
        said, replied = (
            own_words(block.prompt),
            bool(previous and (previous.replies or previous.commands or previous.files)),
        )
        yield from _from_sentences(said, stopped_claude=block.interrupts, follows_a_reply=replied)
        if previous and previous.replies and _AGREES.match(block.prompt.strip()[:80]):
            yield from _agreed(previous.replies[-1])


def _from_sentences(said: list[str], *, stopped_claude: bool, follows_a_reply: bool) -> Iterator[Finding]:
    objects = follows_a_reply and (stopped_claude or bool(said and _OBJECTS.match(said[0])))
    for position, whole in enumerate(said):
        sentence = without_interjections(whole)
        is_question = sentence.rstrip(" )").endswith("?")
        is_pushback = follows_a_reply and position < 2 and not _ONLY_NOW.search(sentence)
        if _DOUBTS.match(sentence):
            yield from _found(Topic.UNCLEAR, sentence, 2)
        elif is_question:
            continue
        elif later := _POSTPONES.match(sentence):
            yield from _found(Topic.NEXT, later["what"] or later["then"], 3)
        elif choice := _DECIDES.match(sentence):
            yield from _found(Topic.DECISIONS, choice["what"], 3)
        elif (pick := _PICKS.match(sentence)) and not re.match(
            r"(?i)it\b|that\b|this\b|(?:the )?(?:option|first|second|\d)|[a-d]$", pick["what"]
        ):
            yield from _found(Topic.DECISIONS, f"Go with {pick['what']}", 3)
        elif _STATES_A_CHOICE.match(sentence):
            yield from _found(Topic.DECISIONS, sentence, 3)
        elif _STANDING_RULE.match(sentence) and not _ONLY_NOW.search(sentence):
            yield from _found(
                Topic.LEARNED, re.sub(r"(?i)^(?:remember(?: that| to|:)|recuerda(?: que)?) ", "", sentence), 4
            )
        elif is_pushback and (
            _FORBIDS.match(sentence) or (_INSTRUCTS.match(sentence) and (objects or _CONTRASTS.search(sentence)))
        ):
            yield from _found(Topic.LEARNED, sentence, 4)


def _agreed(reply: str) -> Iterator[Finding]:
    """A bare yes settles something only if exactly one choice was on the table."""
    last = [sentence for line in prose_lines(reply)[-3:] for sentence in sentences(line)]
    proposals = [match for sentence in last if (match := _PROPOSES.match(without_interjections(sentence)))]
    if len(proposals) == 1 and not re.search(r" (?:or|o) ", proposals[0][0]):
        what, thing, cosa = proposals[0].groups()
        text = what or (f"Usar {cosa}" if cosa else thing if re.match(r"\w+ing ", thing) else f"Use {thing}")
        yield from _found(Topic.DECISIONS, text.rstrip("?"), 2)


def _found(topic: Topic, sentence: str, weight: int) -> Iterator[Finding]:
    if line := as_line(sentence):
        yield Finding(topic, line, weight=weight)
