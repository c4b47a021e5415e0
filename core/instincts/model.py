"""What happened, and the instincts that it shows."""

import hashlib
import math
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple

from lamina.core.text.words import slug

Kind = Literal["correction", "fix", "sequence", "preference", "file"]
SAID = "said"
"""In place of a tool's name: the step is a correction by the user."""

_FIRST, _CEILING, _FLOOR = 0.3, 0.95, 0.05
_GAIN, _GAIN_WHEN_TOLD = 0.15, 0.3
_LOSS_PER_IDLE_WEEK, _MOST_LOST_TO_DISUSE = 0.02, 0.35
_EVIDENCE_KEPT = 8


class SessionStep(NamedTuple):
    """One tool call, or one correction by the user, in a session."""

    time: str
    """ISO, in UTC; empty if it is not known."""
    tool: str
    subject: str
    error: str | None
    path: str
    line: int
    quote: str = ""
    """A correction in the user's words; its `subject` is the rule that they amount to."""


class SessionTrail(NamedTuple):
    """One session's steps, in order."""

    session: str
    steps: list[SessionStep]
    is_foreign: bool = False
    """It is from a log of all the user's projects, and from another one of them."""


class Sighting(NamedTuple):
    """One piece of evidence for or against an instinct."""

    time: str
    session: str
    path: str
    line: int
    text: str
    confirms: bool = True
    is_foreign: bool = False

    @property
    def day(self) -> date | None:
        return date.fromisoformat(self.time[:10]) if self.time else None


class Instinct(NamedTuple):
    """A recurring way of working: when it applies, what to do, and how sure the evidence is."""

    id: str
    kind: Kind
    trigger: str
    action: str
    domain: str
    confidence: float
    evidence: tuple[Sighting, ...]
    """The latest, oldest first."""
    confirmed: int = 0
    contradicted: int = 0
    path: str = ""
    """The Homunculus file that it is kept in, if any."""
    line: int = 1
    is_foreign: bool = False

    @property
    def rule(self) -> str:
        """The trigger and the action as one sentence."""
        if self.kind == "correction" or not self.trigger:
            return self.action
        first = self.action.partition(" ")[0]
        action = self.action[0].lower() + self.action[1:] if first.istitle() and first.isalpha() else self.action
        return f"{self.trigger[0].upper()}{self.trigger[1:].rstrip(',.')}, {action}"

    @property
    def last_seen(self) -> date | None:
        return max((each.day for each in self.evidence if each.confirms and each.day), default=None)


class MinedInstinct(NamedTuple):
    """An instinct as a miner finds it, before it is scored. `key` stays the same as the evidence grows."""

    kind: Kind
    key: str
    trigger: str
    action: str
    sightings: list[Sighting]


def sighting_at(trail: SessionTrail, step: SessionStep, text: str, confirms: bool = True) -> Sighting:
    """Build a piece of evidence from a step of a session."""
    return Sighting(step.time, trail.session, step.path, step.line, text, confirms, trail.is_foreign)


def count_confirming_sessions(sightings: Iterable[Sighting]) -> int:
    """Count the sessions that have a confirming sighting."""
    return len({each.session for each in sightings if each.confirms})


def instinct_of(found: MinedInstinct, domain: str, today: date) -> Instinct:
    """Turn a miner's finding into an Instinct: give it an ID, work out its confidence and pick its evidence."""
    ordered = sorted(found.sightings, key=lambda each: each.time)
    gain, confidence = _GAIN_WHEN_TOLD if found.kind == "correction" else _GAIN, 0.0
    for each in ordered:  # in order, so that what happened lately counts most
        if each.confirms:
            confidence = max(_FIRST, confidence + (_CEILING - confidence) * gain)
        else:
            confidence *= 1 - gain
    confirming = [each for each in ordered if each.confirms]
    shown = {*confirming[-_EVIDENCE_KEPT // 2 :], *ordered[-_EVIDENCE_KEPT // 2 :], *confirming[:1]}
    digest = hashlib.sha256(f"{found.kind} {found.key}".encode("utf-8", "replace")).hexdigest()[:6]
    return Instinct(
        f"{slug(found.key, 36) or found.kind}-{digest}",
        found.kind,
        found.trigger,
        found.action,
        domain,
        faded_confidence(confidence, confirming[-1].day, today),
        tuple(dict.fromkeys(each for each in ordered if each in shown)),
        len(confirming),
        len(ordered) - len(confirming),
        is_foreign=all(each.is_foreign for each in confirming),
    )


def faded_confidence(confidence: float, last_seen: date | None, today: date) -> float:
    """Lower a confidence for disuse, ever more slowly: a project that rests for a year keeps some instincts."""
    weeks = max(0, (today - last_seen).days - 7) / 7 if last_seen else 0
    loss = _MOST_LOST_TO_DISUSE * (1 - math.exp(-_LOSS_PER_IDLE_WEEK * weeks / _MOST_LOST_TO_DISUSE))
    return round(max(_FLOOR, confidence * (1 - loss / _CEILING)), 3)
