"""Making text permanent: in the rules, a facts file or a skill."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.compare import contradiction
from lamina.core.checks.gate import checked_change_set, layer_for
from lamina.core.checks.resolve import Resolution, clashes_to_supersede, resolve_clashes
from lamina.core.errors import UserError
from lamina.core.instincts.evolved_files import FORMS, defused, evolved_form_of, evolved_path, new_evolved_file
from lamina.core.layers import placement
from lamina.core.layers.draft import items_from_lines
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.exercise_topic import topic_of_the_exercise
from lamina.core.layers.facts import facts_path, keeps_one_fact_per_file
from lamina.core.layers.ignored_text import warn_if_exposed
from lamina.core.layers.lessons.writing import DEFAULT_CATEGORY
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import PERSONAL_FILE, keep_out_of_git
from lamina.core.layers.rules import new_rules_file, rules_path
from lamina.core.layers.skill import inert, new_skill_file, skill_path
from lamina.core.layers.skill_outline import Topic, language_of, topic_for_lesson, with_lessons
from lamina.core.layers.summary import SummaryPart
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.personal_text import why_personal
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.review.candidates.model import Candidate
from lamina.core.review.candidates.verdicts import record_verdict
from lamina.core.review.proposed_notes import clashes_of_note, stage_note
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.editing import append, bullets
from lamina.core.text.language import detect, wording
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.splice import join_lines
from lamina.core.text.words import fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

PERMANENT_LAYERS = (Layer.FACTS, Layer.SKILL, Layer.RULES)
USER = "user"
_SPANISH_TOPICS = {"conventions": "Convenciones", "pitfalls": "Trampas"}
_KNOWLEDGE_TITLE = {"es": "Conocimiento esencial"}


@dataclass(frozen=True)
class Verdict:
    """The user's decision on a candidate. `text` and `target` (a path or a layer's name) replace its own."""

    candidate: Candidate
    accepted: bool
    text: str | None = None
    target: str | None = None
    resolution: Resolution | None = None

    @property
    def rules(self) -> list[str]:
        """The rules to promote: the edited text if there is one, or else the candidate's."""
        if self.text is None:
            return list(self.candidate.rules)
        if self.candidate.note:
            return [self.text.strip("\n")] if self.text.strip() else []
        return items_from_lines(absolute_dates(self.text, clock.today()))


def plan_review(memory: Memory, verdicts: Sequence[Verdict]) -> ChangeSet:
    """Plan promoting the accepted candidates, and recording every verdict."""
    staging = Staging(memory.workspace)
    stage_verdicts(staging, memory, verdicts)
    if len(verdicts) != 1:
        return checked_change_set(
            staging, memory, tr_count("Review {count:,} candidate", "Review {count:,} candidates", len(verdicts))
        )
    return checked_change_set(staging, memory, _title_of(verdicts[0]))


def _title_of(verdict: Verdict) -> str:
    if note := verdict.candidate.note:  # the history's titles outlast a restriction, so this quotes nothing
        if note.name:
            return tr("Accept a changed note") if verdict.accepted else tr("Reject a changed note")
        return tr("Accept a new note") if verdict.accepted else tr("Reject a new note")
    rule = shorten(plain(mask(verdict.candidate.rules[0])), 50)
    return tr("Promote “{rule}”", rule=rule) if verdict.accepted else tr("Reject “{rule}”", rule=rule)


def stage_verdicts(staging: Staging, memory: Memory, verdicts: Sequence[Verdict]) -> None:
    """Stage each accepted candidate's text, record each verdict, and remove its proposal from the inbox."""
    promoted: list[str] = []
    # Notes come first, since their index would take another verdict's new file for a note.
    for verdict in sorted(verdicts, key=lambda each: each.candidate.note is None):
        if verdict.accepted:
            _refuse_contradiction(verdict, promoted)
            _stage_promotion(staging, memory, verdict)
            promoted += verdict.rules
        record_verdict(staging, verdict.candidate, verdict.accepted)
        if verdict.candidate.proposal:
            staging.delete(memory.workspace.locate(verdict.candidate.proposal))


def weightiest_clashes(memory: Memory, verdict: Verdict) -> list[Clash]:
    """Return the clashes that a person must resolve for this verdict. One answer covers all of its rules."""
    found = [clash for clashes in _clashes_by_rule(memory, verdict).values() for clash in clashes_to_supersede(clashes)]
    return [clash for clash in found if clash.check == "contradiction"] or found


def _clashes_by_rule(memory: Memory, verdict: Verdict) -> dict[str, list[Clash]]:
    if note := verdict.candidate.note:
        return {text: clashes_of_note(memory, note, text) for text in verdict.rules}
    path = target_of(memory, verdict)
    layer, within = (
        layer_for(memory, memory.workspace.name_of(path)),
        path if _is_user_rules_file(memory, path) else None,
    )
    own = {each.key for each in verdict.candidate.evidence}
    return {rule: find_clashes(memory, rule, layer, own_lessons=own, within=within) for rule in verdict.rules}


def proposed_section(memory: Memory, candidate: Candidate) -> str:
    """Return the heading that a candidate would go under, or "" in a file that is one plain list."""
    if candidate.note:
        return ""
    document = memory.find(candidate.target)
    if document is None and candidate.reason == "instinct" and evolved_form_of(candidate.target):
        return ""
    page, layer = document.page if document else Markdown(""), layer_for(memory, candidate.target)
    section, new_title = _choose_section(memory, page, layer, candidate.rules, candidate.category)
    if layer is Layer.SKILL and (topic := _choose_topic(memory, page, candidate.category, section)):
        return topic.title
    return (section.title if section.level > 1 else "") if section else new_title or ""


def _stage_promotion(staging: Staging, memory: Memory, verdict: Verdict) -> None:
    """Stage an accepted candidate's rules into their target file, after resolving their clashes."""
    if not verdict.rules:
        raise UserError(tr("The text to promote is empty."), hint=tr("Write it again, or reject the candidate."))
    if note := verdict.candidate.note:
        if verdict.target:
            raise UserError(tr("A proposed note cannot go to another target."))
        stage_note(staging, memory, note, verdict.rules[0], verdict.resolution, verdict.text is not None)
        return
    path = target_of(memory, verdict)
    if verdict.target and _is_user_rules_file(
        memory, path
    ):  # never at a candidate's own word, which a clone can supply
        staging.reach(path)
    asked, fresh = weightiest_clashes(memory, verdict), []
    for rule, clashes in _clashes_by_rule(memory, verdict).items():
        resolution = verdict.resolution if clashes and clashes[0].check == asked[0].check else None
        if resolve_clashes(staging, rule, clashes, resolution, lambda old: old.document.path == path):
            fresh.append(rule)
    form, category = evolved_form_of(memory.workspace.name_of(path)), verdict.candidate.category
    if form and verdict.candidate.reason in ("instinct", "proposal"):
        fresh = [defused(rule) for rule in fresh]
    if fresh and form and not staging.exists(path) and (form != "skill" or verdict.candidate.reason == "instinct"):
        opening = new_evolved_file(form, path, category, fresh)
        staging.write(path, append(opening, bullets([defused(rule) for rule in fresh])))
    elif fresh:
        add_permanent(staging, memory, path, fresh, category)
    if fresh and path.name != PERSONAL_FILE:
        sources = [memory.workspace.locate(each.path) for each in verdict.candidate.evidence if memory.has(each.path)]
        warn_if_exposed(staging, sources, path)
    is_shared = path.name != PERSONAL_FILE and not _is_user_rules_file(memory, path)
    if is_shared and (why := next(filter(None, map(why_personal, fresh)), "")):
        staging.warn("personal-data", path, tr("is the team's, and the new text {why}", why=why))


def user_rules_path(memory: Memory) -> Path:
    """Return the path of the CLAUDE.md that applies to all the user's projects."""
    return memory.workspace.homes.claude / "CLAUDE.md"


def _is_user_rules_file(memory: Memory, path: Path) -> bool:
    """True if the file is among the rules that Claude Code reads in all of the user's projects."""
    claude = memory.workspace.homes.claude
    return path == claude / "CLAUDE.md" or path.is_relative_to(claude / "rules")


def _refuse_contradiction(verdict: Verdict, promoted: list[str]) -> None:
    """Raise UserError if a verdict's rules contradict those accepted earlier in the same review."""
    for rule, other in product(verdict.rules if verdict.resolution is not Resolution.KEEP_BOTH else (), promoted):
        if contradiction(rule, other):
            raise UserError(
                tr("“{rule}” contradicts “{other}”.", rule=mask(rule), other=mask(other)),
                hint=tr("Accept one of them at a time."),
            )


def target_of(memory: Memory, verdict: Verdict) -> Path:
    """Return the path of the file that a verdict's text goes to."""
    name = verdict.target or verdict.candidate.target
    if name in (*PERMANENT_LAYERS, Layer.PERSONAL):
        return permanent_path(memory, Layer(name), " ".join(verdict.rules), verdict.candidate.category)
    if name == USER:
        return user_rules_path(memory)
    path = memory.workspace.locate(os.path.expanduser(name) if verdict.target else name)
    if path.suffix.lower() not in MARKDOWN_SUFFIXES:
        raise UserError(
            tr("{name} is not a Markdown file.", name=name),
            hint=tr("Name one, or say facts, skill, rules, personal or user."),
        )
    return path


def possible_targets(memory: Memory, candidate: Candidate) -> list[tuple[str, str]]:
    """Return (label, file name) for each place a candidate could go, each layer's best fit first."""
    layers = (*PERMANENT_LAYERS, Layer.PERSONAL)
    best = [(layer, permanent_path(memory, layer, candidate.text, candidate.category)) for layer in layers]
    others = [
        (layer, document.path)
        for layer in PERMANENT_LAYERS
        for document in memory.open_documents(layer)
        if layer is not Layer.SKILL or document.path.name.lower() == "skill.md"
    ]
    labels = {"skill": tr("new skill"), "command": tr("new command"), "agent": tr("new agent")}
    evolved = [(labels[form], evolved_path(form, candidate.category)) for form in FORMS]
    files = [(tr(layer), memory.workspace.name_of(path)) for layer, path in dict.fromkeys([*best, *others])]
    files.insert(len(best), (tr("all your projects"), str(user_rules_path(memory))))
    return [*evolved, *files] if candidate.reason == "instinct" else files


def permanent_path(memory: Memory, layer: Layer, text: str, category: str) -> Path:
    """Return the file in a permanent layer that this text belongs in."""
    if layer is Layer.PERSONAL:
        return memory.root / PERSONAL_FILE
    if layer is Layer.FACTS:
        return facts_path(memory, text, category)
    return skill_path(memory) if layer is Layer.SKILL else rules_path(memory)


def add_permanent(staging: Staging, memory: Memory, path: Path, texts: Sequence[str], category: str) -> None:
    """Stage adding texts as items under the fitting section of a file, skipping those that it already has."""
    name = memory.workspace.name_of(path)
    layer = layer_for(memory, name)
    if layer is Layer.FACTS and not staging.exists(path) and keeps_one_fact_per_file(memory.open_documents(layer)):
        staging.write(path, join_lines([f"# {texts[0]}"]))
        texts = texts[1:]
    page = Markdown(staging.text(path) or _new_file_text(memory, layer, path))
    if (tag := sensitivity_of(page)) in (Sensitivity.PUBLIC, Sensitivity.SECRET):
        why = (
            tr("untagged text may not be published")
            if tag is Sensitivity.PUBLIC
            else tr("Lamina cannot show the change")
        )
        raise UserError(
            tr("{name} is tagged {tag}, and {why}.", name=name, tag=tag.name, why=why),
            hint=tr("Choose another target."),
        )
    stated = {fingerprint(item.text) for item in page.items()}
    is_expanded = layer is Layer.SKILL or evolved_form_of(name)
    fresh = [inert(text) if is_expanded else text for text in texts if fingerprint(text) not in stated]
    if len(fresh) < len(texts):
        staging.warn("duplicate", path, tr("already says this, so it is not added again"))
    if fresh:
        section, new_title = _choose_section(memory, page, layer, fresh, category)
        if layer is Layer.SKILL and (topic := _choose_topic(memory, page, category, section)):
            staging.write(path, with_lessons(page, topic, SummaryPart.CONCEPTS, fresh, language_of(memory, page)))
        else:
            staging.write(path, placement.with_items(page, section, new_title, fresh))
    if path.name == PERSONAL_FILE:
        keep_out_of_git(staging, memory, name)


def _choose_topic(memory: Memory, page: Markdown, category: str, likeliest: Section | None) -> Topic | None:
    """Return the topic of a skill that a lesson belongs to: the active exercise, or else its category."""
    topics = [topic_of_the_exercise(memory)] if active_exercise(memory) else []
    if category.strip() not in ("", DEFAULT_CATEGORY):
        topics.append(Topic(inert(" ".join(category.split()))))
    return topic_for_lesson(page, topics, likeliest)


def _choose_section(
    memory: Memory, page: Markdown, layer: Layer | None, texts: Sequence[str], category: str
) -> tuple[Section | None, str | None]:
    """Return the section that fits the texts, and the title of the one to add if none does."""
    language = detect(page.text) or memory.language
    if layer is Layer.SKILL:
        general, new_title = placement.KNOWLEDGE_TITLES, _KNOWLEDGE_TITLE.get(language, "Core Knowledge")
    else:
        general, new_title = placement.RULE_TITLES, wording(language).rules
    needs_a_section = layer in (Layer.SKILL, Layer.RULES) or bool(page.main_sections)
    text = "\n".join(texts)
    section = placement.fitting_section(page, text, category, general) or placement.section_about(page, text, category)
    section = section or next((each for each in page.sections if each.title == new_title), None)
    return section, new_title if needs_a_section else None


def _new_file_text(memory: Memory, layer: Layer | None, path: Path) -> str:
    if layer is Layer.SKILL and path.name.lower() == "skill.md":
        return new_skill_file(memory, path)
    if _is_user_rules_file(memory, path):
        return join_lines(["# Para todos mis proyectos" if memory.language == "es" else "# For all my projects"])
    if layer in (Layer.RULES, Layer.PERSONAL):
        return new_rules_file(memory, path)
    title = _SPANISH_TOPICS.get(path.stem) if memory.language == "es" else None
    return join_lines([f"# {title or path.stem.replace('-', ' ').capitalize()}"])
