"""Making text permanent: in the rules, a facts file or a skill."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked, layer_for
from lamina.core.errors import UserError
from lamina.core.flows.candidates import Candidate
from lamina.core.layers import placement
from lamina.core.layers.draft import items_from_lines
from lamina.core.layers.facts import facts_path, keeps_one_fact_per_file
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import new_rules_file, rules_path
from lamina.core.layers.skill import inert, new_skill_file, skill_path
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.language import detect, wording
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over, join_lines
from lamina.core.text.words import counted, fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import REVIEW_RECORD, parse_record, record_text
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

PERMANENT_LAYERS = (Layer.FACTS, Layer.SKILL, Layer.RULES)
_KNOWLEDGE_TITLE = {"es": "Conocimiento esencial"}


@dataclass(frozen=True)
class Verdict:
    """`text` and `target` replace the candidate's own. A target is a path, or a permanent layer's name."""

    candidate: Candidate
    accepted: bool
    text: str | None = None
    target: str | None = None

    @property
    def rules(self) -> list[str]:
        return list(self.candidate.rules) if self.text is None else items_from_lines(self.text)


def plan_review(memory: Memory, verdicts: Sequence[Verdict]) -> ChangeSet:
    staging = Staging(memory.workspace)
    stage_verdicts(staging, memory, verdicts)
    if len(verdicts) != 1:
        return checked(staging, memory, f"Review {counted(len(verdicts), 'candidate')}")
    verb = "Promote" if verdicts[0].accepted else "Reject"
    return checked(staging, memory, f"{verb} “{shorten(plain(verdicts[0].candidate.rules[0]), 50)}”")


def stage_verdicts(staging: Staging, memory: Memory, verdicts: Sequence[Verdict]) -> None:
    if not verdicts:
        return
    record_path = memory.root / REVIEW_RECORD
    original = staging.text(record_path)
    record = parse_record(original, REVIEW_RECORD)
    for verdict in verdicts:
        if verdict.accepted:
            if not verdict.rules:
                raise UserError("The text to promote is empty.", hint="Write it again, or reject the candidate.")
            add_permanent(staging, memory, target_of(memory, verdict), verdict.rules, verdict.candidate.category)
        outcome = "accepted" if verdict.accepted else "rejected"
        earlier = record[outcome] if isinstance(record.get(outcome), list) else []
        record[outcome] = sorted({*map(str, earlier), *map(fingerprint, verdict.candidate.rules)})
    staging.write(record_path, carry_over(original, record_text(record)))


def target_of(memory: Memory, verdict: Verdict) -> Path:
    name = verdict.target or verdict.candidate.target
    if name in PERMANENT_LAYERS:
        return permanent_path(memory, Layer(name), " ".join(verdict.rules), verdict.candidate.category)
    path = memory.workspace.locate(name)
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        raise UserError(f"{name} is not a Markdown file.", hint="Name one, or say facts, skill or rules.")
    return path


def possible_targets(memory: Memory, candidate: Candidate) -> list[tuple[str, str]]:
    """Each layer's best fit first, then its other files, as the layer and the file's name."""
    best = [(layer, permanent_path(memory, layer, candidate.text, candidate.category)) for layer in PERMANENT_LAYERS]
    others = [
        (layer, document.path)
        for layer in PERMANENT_LAYERS
        for document in memory.open_documents(layer)
        if layer is not Layer.SKILL or document.path.name.lower() == "skill.md"
    ]
    return [(str(layer), memory.workspace.name_of(path)) for layer, path in dict.fromkeys([*best, *others])]


def permanent_path(memory: Memory, layer: Layer, text: str, category: str) -> Path:
    if layer is Layer.FACTS:
        return facts_path(memory, text, category)
    return skill_path(memory) if layer is Layer.SKILL else rules_path(memory)


def add_permanent(staging: Staging, memory: Memory, path: Path, texts: Sequence[str], category: str) -> None:
    name = memory.workspace.name_of(path)
    layer = layer_for(memory, name)
    if layer is Layer.FACTS and not staging.exists(path) and keeps_one_fact_per_file(memory.open_documents(layer)):
        staging.write(path, join_lines([f"# {texts[0]}"]))
        texts = texts[1:]
    page = Markdown(staging.text(path) or _new_file(memory, layer, path))
    if (tag := sensitivity_of(page)) in (Sensitivity.PUBLIC, Sensitivity.SECRET):
        why = "untagged text may not be published" if tag is Sensitivity.PUBLIC else "Lamina cannot show the change"
        raise UserError(f"{name} is tagged {tag.name}, and {why}.", hint="Choose another target.")
    stated = {fingerprint(item.text) for item in page.items()}
    fresh = [inert(text) if layer is Layer.SKILL else text for text in texts if fingerprint(text) not in stated]
    if len(fresh) < len(texts):
        staging.warn("duplicate", path, "already says this, so it is not added again")
    if not fresh:
        return
    language = detect(page.text) or memory.language
    if layer is Layer.SKILL:
        general, new_title = placement.KNOWLEDGE_TITLES, _KNOWLEDGE_TITLE.get(language, "Core Knowledge")
    else:
        general, new_title = placement.RULE_TITLES, wording(language).rules
    needs_a_section = layer in (Layer.SKILL, Layer.RULES) or bool(page.main_sections)
    section = placement.fitting_section(page, "\n".join(fresh), category, general)
    section = section or next((each for each in page.sections if each.title == new_title), None)
    staging.write(path, placement.with_items(page, section, new_title if needs_a_section else None, fresh))


def _new_file(memory: Memory, layer: Layer | None, path: Path) -> str:
    if layer is Layer.SKILL and path.name.lower() == "skill.md":
        return new_skill_file(memory, path)
    if layer in (Layer.RULES, Layer.PERSONAL):
        return new_rules_file(memory, path)
    return join_lines([f"# {path.stem.replace('-', ' ').capitalize()}"])
