"""Files each passage of one message under the place that its heading names."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lamina.core.layers.lessons.blocks import Blocks
from lamina.core.layers.lessons.wording import label_of, names_a_part
from lamina.core.layers.summary import SummaryPart
from lamina.core.pasting.chat import is_courtesy
from lamina.core.pasting.evidence import without_marks
from lamina.core.pasting.items import Passage, passages
from lamina.core.pasting.places import Place, part_mentioned, place_named
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import plain

_NUMBER = regex(r"^\d+[.)]\s*")
_DATE_LINE = regex(r"(?i)\W*(?:date|fecha)\W+[\d/.-]+\W*")


class Stray(NamedTuple):
    """Text that has no place, with the heading that it was under, if any."""

    heading: str
    text: str


@dataclass
class Filed:
    title: str = ""
    placed: dict[Place, list[Passage]] = field(default_factory=dict)
    """Each place that a heading named, even if nothing is under it."""
    headings: dict[Place, str] = field(default_factory=dict)
    opening: str = ""
    """The stray text before the first heading."""
    lessons: list[str] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    courtesies: list[str] = field(default_factory=list)


def filed(page: Markdown) -> Filed:
    """File a message whose sections have real headings."""
    result, blocks, sections = Filed(), Blocks(page), page.sections
    places = _places(sections)
    _file_loose(result, passages(page, blocks.within(0, sections[0].start if sections else len(page.lines))))
    result.opening = "".join(each.text for each in result.strays)
    for section, (place, is_within) in zip(sections, places, strict=True):
        title = without_marks(section.title)
        found = passages(page, blocks.within(section.body, section.own_stop))
        if lesson := Passage(title).lesson:
            result.lessons.append("\n".join([lesson, *(each.text for each in found if not is_courtesy(each.text))]))
            continue
        if place is None and not result.title and not result.placed and _is_the_title(section, sections, found):
            result.title = plain(title)
            _file_loose(result, found)
            continue
        is_last = section is sections[-1]
        tail = _tail_of(found) if is_last else [each for each in found[1:][-1:] if _is_an_aside(each, found[0])]
        found = found[: len(found) - len(tail)]
        # In a summary, a lesson that is listed under a part has been given its place.
        lessons = [each for each in found if each.lesson and not (each.is_listed and isinstance(place, SummaryPart))]
        if place is Topic.LEARNED:
            lessons = []
        result.lessons += [each.lesson for each in lessons]
        found = [each for each in found if each not in lessons]
        if place:
            result.headings.setdefault(place, title)
            result.placed.setdefault(place, []).extend(_under_subheadings(found, title if is_within else "", place))
        elif found:
            result.strays.append(Stray(title, _as_markdown(found)))
        elif not lessons:
            result.title = result.title or plain(title)
        _file_loose(result, tail)
    return result


def _places(sections: list[Section]) -> list[tuple[Place | None, bool]]:
    """Return each section's place, and whether it has that only from a heading above it."""
    named = [place_named(each.title) for each in sections]
    if sections and sum(map(bool, named[1:])) > 1 and all(each.level > sections[0].level for each in sections[1:]):
        named[0] = None  # a title, such as "Summary: matrices"
    levels = {each.level for each, place in zip(sections, named, strict=True) if isinstance(place, SummaryPart)}
    found: list[tuple[Place | None, bool]] = []
    current, level = None, 0
    for section, place in zip(sections, named, strict=True):
        is_deeper = current is not None and section.level > level
        if place is None and not is_deeper and (section.level in levels or (not any(named) and section.level > 1)):
            place = part_mentioned(section.title)
        is_within = is_deeper and (place is None or isinstance(current, SummaryPart) or isinstance(place, SummaryPart))
        if not is_within:
            current, level = place, section.level
        found.append((current, is_within))
    return found


def _is_the_title(section: Section, sections: list[Section], found: list[Passage]) -> bool:
    return section is sections[0] and (section.level == 1 or section.stop > section.own_stop or not found)


def _is_an_aside(last: Passage, first: Passage) -> bool:
    """True for a word to the reader between two sections, such as "And here is the summary:"."""
    return first.is_listed and not last.is_listed and "\n" not in last.text and is_courtesy(last.text)


def _tail_of(found: list[Passage]) -> list[Passage]:
    """Return the remarks that follow the last section: paragraphs after its list or a rule, and goodbyes."""
    start = next((at for at, each in enumerate(found) if each.is_after_a_rule > found[0].is_after_a_rule), len(found))
    for at, each in reversed(list(enumerate(found[:start]))):
        is_a_remark = not each.is_listed and "\n\n" not in each.text and not each.subheading
        is_set_off = at > 0 and found[0].is_listed
        is_a_goodbye = at > 0 and is_courtesy(each.text)
        if not (is_a_remark and (is_set_off or is_a_goodbye or each.lesson)):
            break
        start = at
    return found[start:]


def _file_loose(result: Filed, found: list[Passage]) -> None:
    """File what is under no heading."""
    strays = []
    for at, each in enumerate(found):
        announces = each.text.rstrip("*").endswith(":") and all(later.lesson for later in found[at + 1 : at + 2])
        is_chatter = "\n" not in each.text and (announces or each.text.endswith(("?", "!")))
        if each.lesson:
            result.lessons.append(each.lesson)
        elif not each.is_listed and (is_courtesy(each.text) or is_chatter or _DATE_LINE.fullmatch(each.text)):
            result.courtesies.append(each.text)
        else:
            strays.append(each)
    if strays:
        result.strays.append(Stray("", _as_markdown(strays)))


def _under_subheadings(found: list[Passage], title: str, place: Place) -> list[Passage]:
    """Give each passage its subheading. In a summary, all that explains one subheading is one lesson."""
    groups: list[tuple[str, list[Passage]]] = [(title, [])]
    for each in found:
        if each.subheading and not (groups[-1][0] and names_a_part(label_of(f"{each.subheading}:"))):
            groups.append((each.subheading, []))
        else:
            groups[-1][1].append(each)
    result: list[Passage] = []
    for heading, members in groups:
        name = _NUMBER.sub("", heading).rstrip(":")
        is_a_list = all(each.is_listed and not names_a_part(label_of(each.text)) for each in members)
        if not heading:
            result += members
        elif not members:
            result += [] if heading is title and len(groups) > 1 else [Passage(name)]
        elif isinstance(place, SummaryPart) and not is_a_list:
            result.append(Passage(_titled(name, _as_markdown(members))))
        else:
            result += [
                each if each.lesson else Passage(_titled(name, each.text), True, each.is_ticked) for each in members
            ]
    return result


def _titled(title: str, text: str) -> str:
    return f"{title}:\n\n{text}" if text.startswith(("- ", "```", "|", "$$", ">")) else f"{title}: {text}"


def _as_markdown(found: list[Passage]) -> str:
    text = ""
    for at, each in enumerate(found):
        gap = "\n" if each.is_listed and found[at - 1].is_listed else "\n\n"
        text += gap + ("\n".join(bullets([f"{'[x] ' * each.is_ticked}{each.text}"])) if each.is_listed else each.text)
    return text.strip("\n")
