"""The rules that a model has worded, as candidates."""

from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.model import Candidate, candidate_id
from lamina.core.review.candidates.targets import target_for
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.review.judging.record import Judgement, Kind, judgements
from lamina.core.search.searched_layers import COMMIT_PREFIX, SESSION_PREFIX
from lamina.core.workspace.layer import Layer


def from_a_model(memory: Memory) -> tuple[list[Candidate], set[str]]:
    """Return the rules that a model drew from unreviewed text, and the keys of all lessons that it has settled."""
    verdicts, judged, found = reviewed(memory), judgements(memory), []
    taken = {*verdicts.accepted, *_said_elsewhere(judged)}
    for judgement in sorted(filter(_offers_a_rule, judged), key=lambda each: -len(each.passages)):
        evidence = tuple(each.evidence for each in judgement.passages)
        # One exchange or commit can teach several things, so a verdict on this rule does not settle it.
        covers = tuple(
            e._replace(text=judgement.text) if e.path.startswith((SESSION_PREFIX, COMMIT_PREFIX)) else e
            for e in evidence
        )
        keys = {each.key for each in covers}
        if keys.isdisjoint(taken) and not keys <= verdicts.rejected:
            taken |= keys
            rules, layer = (judgement.text,), Layer.SKILL if active_exercise(memory) else Layer.FACTS
            name = candidate_id("model", *sorted(keys))
            found.append(Candidate(name, "model", rules, target_for(memory, layer, rules, ""), evidence, "", covers))
    return found, taken


def _said_elsewhere(judged: list[Judgement]) -> set[str]:
    """Return the keys of the lessons that a model found a permanent layer to state, or later work to overturn."""
    keys = set()
    for each in judged:
        is_stated = each.kind is Kind.REPEAT and any(passage.is_permanent for passage in each.passages)
        if is_stated or each.kind is Kind.OVERTURNED:
            keys |= {passage.evidence.key for passage in each.passages[: None if is_stated else 1]}
    return keys


def _offers_a_rule(judgement: Judgement) -> bool:
    """True for a rule worth keeping, or a repeat, that comes from lessons, the journal or sessions alone."""
    is_raw = all(each.kind in ("lesson", "journal", "session", "commit") for each in judgement.passages)
    is_permanent = any(each.is_permanent for each in judgement.passages)
    return judgement.kind in (Kind.KEEP, Kind.REPEAT) and is_raw and not is_permanent
