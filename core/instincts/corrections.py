"""A correction that the user has had to give more than once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from lamina.core.drafting.corrections import possible_corrections
from lamina.core.drafting.sentences import own_words
from lamina.core.drafting.steering import Steer, correcting_sentences
from lamina.core.instincts.model import (
    SAID,
    MinedInstinct,
    SessionTrail,
    count_confirming_sessions,
    sighting_at,
)
from lamina.core.sessions.model import Exchange
from lamina.core.text.regex import regex
from lamina.core.text.words import keywords

_SHORT_PROMPT = 300
_LATEST = 2_000
_SAME_WORDS = 0.6
_COMPARED_PER_WORD = 10
_EMPTY = keywords(
    "use using always never not don't dont no please instead rather than here again just project repo stop told said "
    "remember should must usa siempre nunca"
)
_CHOICE = regex(
    r"(?i)(.+?)(?:,? (?:and )?(?:not|never|no) | instead of | rather than | over | en (?:vez|lugar) de )(.+)"
)
_FORBIDS = regex(r"(?i)^(?:don'?t|do not|never|stop|avoid|no|nunca) ([^,;]+)(?:[,;] (.+))?")
_DOING = regex(
    r"(?i)^(?:always )?((?:write|run|put|name|call|store|import|add) .{3,40}?) (?:in|with|as|under|from|to) "
)
_OCCASION = regex(r"(?i) ((?:when|whenever|before|after|for|cuando|para) (?!this|now)[^,;]{3,60})")


def corrections_in(exchange: Exchange, previous: Exchange | None) -> list[Steer]:
    """Return the user's corrections in an exchange, more freely than for a draft: only repeated ones count."""
    if found := possible_corrections(exchange, previous):
        return [Steer(text, text) for text in found]
    if previous is None or not exchange.is_prompt or len(exchange.prompt) > _SHORT_PROMPT:
        return []
    return list(
        correcting_sentences(own_words(exchange.prompt if exchange.unpasted is None else exchange.unpasted)[:2])
    )


def mine_corrections(trails: Sequence[SessionTrail]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each correction that the user has given in more than one session."""
    said = [(trail, step) for trail in trails for step in trail.steps if step.tool == SAID]
    said = sorted(said, key=lambda pair: pair[1].time)[-_LATEST:]
    texts = list(dict.fromkeys(step.subject for _, step in said))
    groups, opposed = _group_wordings(texts)
    for group in groups:
        own = [(trail, step) for trail, step in said if step.subject in group]
        sightings = [sighting_at(trail, step, f"you said “{step.quote}”") for trail, step in own]
        if count_confirming_sessions(sightings) < 2:
            continue
        against = {other for text in group for other in opposed.get(text, ())} - group
        sightings += [sighting_at(t, s, f"you said “{s.quote}”", False) for t, s in said if s.subject in against]
        counts = Counter(step.subject for _, step in own)
        action = max(counts, key=lambda text: (counts[text], -abs(len(text) - 50)))
        yield MinedInstinct("correction", own[0][1].subject, _trigger_for(action), action, sightings)


def _group_wordings(texts: list[str]) -> tuple[list[set[str]], dict[str, set[str]]]:
    """Return the wordings of each correction, and for each wording those that say the opposite."""
    group_of, opposed = {text: {text} for text in texts}, dict[str, set[str]]()
    alike = []
    for a, b in _sharing_a_word(texts):
        if _are_opposed(a, b):
            opposed.setdefault(a, set()).add(b)
            opposed.setdefault(b, set()).add(a)
        elif _are_alike(a, b):
            alike.append((a, b))
    for a, b in alike:
        if group_of[a] is not group_of[b] and not any(opposed.get(text, set()) & group_of[b] for text in group_of[a]):
            merged = group_of[a] | group_of[b]
            group_of |= dict.fromkeys(merged, merged)
    return list({id(group): group for group in group_of.values()}.values()), opposed


def _sharing_a_word(texts: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the pairs worth comparing: each text with the latest ones before it that have one of its keywords."""
    having: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        own = sorted(keywords(text) - _EMPTY)
        yield from dict.fromkeys((other, text) for word in own for other in having[word][-_COMPARED_PER_WORD:])
        for word in own:
            having[word].append(text)


@lru_cache(maxsize=_LATEST)
def _wanted_and_unwanted(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the keywords of what a correction asks for, and of what it rejects."""
    if forbidden := _FORBIDS.match(text):
        wanted, unwanted = forbidden[2] or "", forbidden[1]
    else:
        choice = _CHOICE.match(text)
        wanted, unwanted = choice.groups() if choice else (text, "")
    return keywords(wanted) - _EMPTY, keywords(unwanted) - _EMPTY


def _are_opposed(a: str, b: str) -> bool:
    (wanted, unwanted), (its_wanted, its_unwanted) = _wanted_and_unwanted(a), _wanted_and_unwanted(b)
    swapped = (wanted - unwanted) & (its_unwanted - its_wanted) and (unwanted - wanted) & (its_wanted - its_unwanted)
    return bool(swapped) or (wanted, unwanted) == (its_unwanted, its_wanted)


def _make_the_same_choice(a: str, b: str) -> bool:
    (wanted, unwanted), (its_wanted, its_unwanted) = _wanted_and_unwanted(a), _wanted_and_unwanted(b)
    return _overlap(wanted, its_wanted) >= 0.5 and _overlap(unwanted, its_unwanted) >= 0.5


def _are_alike(a: str, b: str) -> bool:
    own, its = (frozenset.union(*_wanted_and_unwanted(text)) for text in (a, b))
    return _make_the_same_choice(a, b) or len(own & its) > _SAME_WORDS * len(own | its)


def _overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Return the share of words that two sets have in common, or 1 if one contains the other."""
    return len(a & b) / max(1, len(a), len(b)) if not (a and b and (a <= b or b <= a)) else 1


def _trigger_for(action: str) -> str:
    """Return the "when …" phrase that says when a correction applies."""
    if occasion := _OCCASION.search(action):
        return str(occasion[1])
    if doing := _DOING.match(action):
        return f"when about to {doing[1][0].lower()}{doing[1][1:]}"
    forbidden, choice = _FORBIDS.match(action), _CHOICE.match(action)
    if forbidden and not action.lower().startswith(("stop", "avoid", "no ", "nunca")):
        return f"when about to {forbidden[1]}"
    return f"when reaching for {choice[2]}" if choice and len(choice[2].split()) < 4 else "whenever it applies"
