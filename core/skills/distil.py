"""Distilling a skill: repeats are merged, and detail moves to its references behind a pointer. No word is dropped."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.compare import essence
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import UserError
from lamina.core.layers.ignored_text import exposed, ignore_if_sources_are
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, overflow_path, skill_name
from lamina.core.layers.summary import SummaryPart, section_for
from lamina.core.text import links
from lamina.core.text.editing import append
from lamina.core.text.language import detect
from lamina.core.text.markdown import Item, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, remove_lines, splice
from lamina.core.text.words import counted, fold, plain, shorten

# Enough room for many more exercises, with the recent ones still at hand.
_AIM = 0.7
_LONG_DETAIL = 12
_ITEMS_AT_ONCE = 25
_ITEMS_KEPT = 5
_POINTER_LINES = 1
_ESSENTIAL = regex(r"when to use|cuando usar|resources|references|recursos|referencias")
_CODE = regex(r"`[^`]+`|[-+*/%<>=!]?=|[\[\]{}<>*+]|\d+")
_POINTER = regex(r"(?:More|Más|See|Ver)\b.*\]\(referenc")


class DistilStep(NamedTuple):
    """One way to shorten a skill: merging a repeat, or moving some lines to its references."""

    title: str
    section: str
    """Its text goes to the file named after this."""
    spans: tuple[tuple[int, int], ...]
    kept: str = ""
    """For a repeat, the wording that stays."""

    @property
    def lines(self) -> int:
        """How many lines this step takes out of the skill."""
        return sum(stop - start for start, stop in self.spans)


def distil_steps_for(page: Markdown) -> list[DistilStep]:
    """Return the ways to shorten a skill: repeats, then long detail, then the oldest items. No two overlap."""
    sections = [each for each in page.sections if not _ESSENTIAL.search(fold(each.title))]
    main = [each for each in page.main_sections if each in sections]
    details = sorted(
        (step for each in main for step in _steps_for_long_passages(page, each)), key=lambda step: -step.lines
    )
    taken = {line for step in details for span in step.spans for line in range(*span)}
    lists = {
        each: [
            i
            for i in page.items(each.body, each.own_stop)
            if i.marker and i.start not in taken and not _POINTER.match(i.text)
        ]
        for each in sections
    }
    repeats = list(_steps_for_repeats(page, lists))
    taken = {step.spans[0][0] for step in repeats}
    oldest = (
        step
        for each, items in lists.items()
        for step in _steps_for_oldest_items(each, [i for i in items if i.start not in taken])
    )
    return [*repeats, *details, *(step for _, step in sorted(oldest, key=lambda pair: -pair[0]))]


def suggested_distil_steps(page: Markdown, steps: Sequence[DistilStep], budget: int) -> list[DistilStep]:
    """Return the steps to preselect: every repeat, and as much else as it takes to be well under the budget."""
    before = accumulate((step.lines - (0 if step.kept else _POINTER_LINES) for step in steps), initial=0)
    return [
        step for step, saved in zip(steps, before, strict=False) if step.kept or len(page.lines) - saved > budget * _AIM
    ]


def plan_distil(memory: Memory, skill: Skill, page: Markdown, steps: Sequence[DistilStep]) -> ChangeSet:
    """Plan to apply the chosen steps to the skill. `page` is the skill as it was when they were chosen."""
    staging, path = Staging(memory.workspace), skill.file.path
    staging.reach(skill.folder)
    if staging.text(path) != page.text:
        raise UserError(f"{skill.file.name} has changed.", hint="Choose again.")
    if memory.read(skill.file).sensitivity.is_restricted:
        raise UserError(f"{skill.file.name} is restricted, and its references would not be.")
    is_spanish = (detect(page.text) or memory.language) == "es"
    edits: list[tuple[int, int, list[str]]] = []
    for section in dict.fromkeys(step.section for step in steps):
        own, target = [step for step in steps if step.section == section], overflow_path(skill.folder, section)
        if staging.exists(target) and exposed(memory.workspace, [path], target):
            target = staging.free_path(target)
        # The same words twice need no second home.
        spans = sorted(span for step in own for span in step.spans if not _is_verbatim_repeat(page, step))
        lines = [line for start, stop in spans for line in _as_a_block(page, start, stop)]
        name = target.relative_to(skill.folder).as_posix()
        if lines:
            body = lines if lines[0].strip() else lines[1:]
            moved = links.moved(body, skill.folder.as_posix(), target.parent.as_posix())
            staging.write(target, append(staging.text(target) or join_lines([f"# {section}"]), moved))
            ignore_if_sources_are(staging, [path], target)
        is_listed = page.lines[spans[0][0]].lstrip()[:1] in "-*+" if spans else False
        pointer = f"{'- ' if is_listed else ''}{'Más en' if is_spanish else 'More in'} [{name}]({name})."
        first = spans[0] if spans and f"]({name})" not in page.text else None
        edits += [(*span, [pointer] if span == first else []) for step in own for span in step.spans]
    text = page.text
    for start, stop, new in sorted(edits, reverse=True):
        text = splice(text, start, stop, new) if new else remove_lines(text, start, stop)
    staging.write(path, text)
    size = counted(text.count("\n"), "line")
    return checked_change_set(staging, memory, f"Distil {skill_name(memory.read(skill.file))} to {size}")


def _steps_for_long_passages(page: Markdown, section: Section) -> Iterator[DistilStep]:
    inner = [each for each in page.sections if section.start < each.start < section.stop]
    for each in (each for each in inner if not any(o.start < each.start < o.stop for o in inner)):
        start = next((at for at in range(each.body, each.stop) if page.lines[at].strip()), each.stop)
        if (stop := page.content_stop(start, each.stop)) - start >= _LONG_DETAIL:
            yield DistilStep(f"The subsection “{plain(each.title)}”", plain(each.title), ((start, stop),))
    for item in page.items(section.body, section.own_stop):
        if item.stop - item.start >= _LONG_DETAIL:
            opening = next((line for line in item.text.split("\n") if line.strip("`~ ") and line[:3] != "```"), "")
            yield DistilStep(
                f"The long passage “{shorten(plain(opening), 40)}”", plain(section.title), ((item.start, item.stop),)
            )


def _steps_for_repeats(page: Markdown, lists: dict[Section, list[Item]]) -> Iterator[DistilStep]:
    """Yield a step for each item that repeats an earlier one. Under a heading such as "YAML", only its own count."""
    general = {section_for(page, part) for part in SummaryPart}
    items = [(section, item) for section, found in lists.items() for item in found]
    settings = [(None if section in general else section, _code_marks_in(item.text)) for section, item in items]
    first_with: dict[object, int] = {}
    twin = [
        first_with.setdefault((settings[at], *sorted(essence(item.text))), at) for at, (_, item) in enumerate(items)
    ]
    for at, (section, item) in enumerate(items):
        if twin[at] != at:
            title = f"Merge “{shorten(plain(item.text), 70)}”"
            yield DistilStep(title, plain(section.title), ((item.start, item.stop),), items[twin[at]][1].text)


def _code_marks_in(text: str) -> tuple[str, ...]:
    return tuple(sorted(_CODE.findall(text)))


def _steps_for_oldest_items(section: Section, items: list[Item]) -> Iterator[tuple[int, DistilStep]]:
    """Yield a step for each batch of a list's first (oldest) items, with how many items stand from there on."""
    movable = items[:-_ITEMS_KEPT]
    for at in range(0, len(movable), _ITEMS_AT_ONCE):
        if len(batch := movable[at : at + _ITEMS_AT_ONCE]) >= _ITEMS_KEPT:
            title = f"Items {at + 1}-{at + len(batch)} of “{plain(section.title)}”"
            spans = tuple((item.start, item.stop) for item in batch)
            yield len(items) - at, DistilStep(title, plain(section.title), spans)


def _is_verbatim_repeat(page: Markdown, step: DistilStep) -> bool:
    return bool(step.kept) and next(page.items(*step.spans[0])).text.rstrip(".") == step.kept.rstrip(".")


def _as_a_block(page: Markdown, start: int, stop: int) -> list[str]:
    """Return these lines ready to append: list items as they are, and anything else after a blank line."""
    first = next(page.items(start, stop), None)
    return page.lines[start:stop] if first and first.marker else ["", *page.lines[start:stop]]
