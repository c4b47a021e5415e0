"""Proposals, as candidates."""

from lamina.core.instincts.evolved_files import FORMS, evolved_path
from lamina.core.layers.draft import items_from_lines
from lamina.core.layers.inbox import INSTINCTS, Proposal, inbox
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import PERSONAL_FILE
from lamina.core.messages import tr
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import target_for
from lamina.core.text.markdown import BULLET
from lamina.core.workspace.layer import Layer

DESTINATIONS = (Layer.FACTS, Layer.RULES, Layer.SKILL, Layer.PERSONAL)


def candidates_from_inbox(memory: Memory) -> list[Candidate]:
    """Return a candidate for each proposal in the inbox."""
    return [candidate_from_proposal(memory, proposal) for proposal in inbox(memory).proposals]


def candidate_from_proposal(memory: Memory, proposal: Proposal) -> Candidate:
    """Turn a proposal into a candidate, with its rules and its target file."""
    lines = [line for line in proposal.text.split("\n") if line.strip()]
    is_a_list = all(BULLET.match(line) or line[0].isspace() for line in lines)
    rules = tuple(items_from_lines(proposal.text)) if is_a_list else ()
    rules, category = rules or (proposal.text,), proposal.category
    own = Evidence(proposal.name, proposal.line, proposal.text, proposal.time.date())
    name = candidate_id("proposal", proposal.name)
    if proposal.kind == INSTINCTS:
        target = evolved_path(proposal.to if proposal.to in FORMS else "skill", category)
        covers = tuple(own._replace(text=rule) for rule in rules)
        return Candidate(name, "instinct", rules, target, covers, category, covers, proposal.name)
    evidence = (own, *([own._replace(line=1, text=tr("Why: {why}", why=proposal.why))] if proposal.why else []))
    if note := proposal.note:
        return Candidate(
            name, "note", (proposal.text,), note.name or Layer.NOTES, evidence, "", (own,), proposal.name, note
        )
    layer = Layer(proposal.to) if proposal.to in DESTINATIONS else Layer.FACTS
    target = PERSONAL_FILE if layer is Layer.PERSONAL else target_for(memory, layer, rules, category)
    return Candidate(name, "proposal", rules, target, evidence, category, (own,), proposal.name)
