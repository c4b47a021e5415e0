"""Weighs the files that could be the status, and says why."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from math import log2
from pathlib import Path
from typing import NamedTuple

from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.text.heading_hints import Hint
from lamina.core.workspace.ages import Past, last_changed
from lamina.core.workspace.evidence import (
    FAINT_NAME,
    Pointer,
    Signs,
    is_a_hand_off,
    is_a_template,
    is_an_agents_page,
    status_name_weight,
)

PLAUSIBLE = 2.9
"""The least weight, age aside, at which a file is taken for the status."""
_SECTION = 4.5
_LAST_RESORT = 1.5
_KEPT_UP = 3
"""So many commits show that a file is kept up."""
_CLEAR_LEAD = 1.0
_LEAD_OVER_A_FRESH_ONE = 0.25
"""As a share of the first file's weight."""
_DAYS_APART = 7
_POINTED_AT: dict[int, float] = {Pointer.MENTION: 1.0, Pointer.READ_FIRST: 1.4, Pointer.KEEP_UP: 2.5}
_OF_WORK = (Hint.NEXT, Hint.STATE, Hint.PROBLEMS, Hint.DONE)
_CONTENT = {
    Hint.NEXT: (1.5, to_translate("next steps")),
    Hint.STATE: (1.0, to_translate("a state")),
    Hint.PROBLEMS: (0.3, to_translate("open problems")),
}


class Considered(NamedTuple):
    """A file that could be the status."""

    name: str
    weight: float
    reasons: tuple[str, ...]
    day: date
    """When it was last changed."""
    commit: str = ""
    """The last that changed it, unless it has been edited since."""
    is_plausible: bool = True
    has_lessons: bool = False
    """Or other knowledge that the agent keeps in it, so it is read even if it is not the status."""
    is_section: bool = False
    """Only a section of it, since it is a rules file."""
    has_steps: bool = False
    later: int = 0
    """How many later commits changed any of the candidates."""

    def is_newer_than(self, other: "Considered") -> bool:
        return (self.day, -self.later) > (other.day, -other.later)

    @property
    def without_words(self) -> "Considered":
        """The same for a cache's key, which the language of the reasons must not change."""
        return self._replace(reasons=())


def weigh(
    root: Path,
    candidates: Mapping[str, Signs],
    rules: Mapping[str, Signs],
    pasts: Mapping[str, Past],
    usual: set[str],
) -> list[Considered]:
    """Return the candidates, likeliest first. Those in `usual` are plausible by their place alone."""
    names = (name for name in candidates if not is_a_template(name))
    found = [_weighed(root, name, candidates, rules, pasts.get(name), name in usual) for name in names]
    if not any(each.is_plausible for each in found):  # a doubtful one is asked about, which is better than a rival
        found = [each._replace(is_plausible=_is_better_than_none(each, candidates, rules, pasts)) for each in found]
    newest = max((each.day for each in found if each.is_plausible), default=date.min)
    aged = [_aged(each, (newest - each.day).days) for each in found]
    return sorted(aged, key=_rank)


def _rank(each: Considered) -> tuple[bool, float, int, int, list[int], str]:
    """Order the likeliest first. Of files that are alike, that is the last committed, or else the last of a series."""
    numbers = [-int(number) for number in re.findall(r"[0-9]+", each.name)]
    return not each.is_plausible, -round(each.weight, 1), -each.day.toordinal(), each.later, numbers, each.name


def _is_better_than_none(
    each: Considered, candidates: Mapping[str, Signs], rules: Mapping[str, Signs], pasts: Mapping[str, Past]
) -> bool:
    """True for a kept-up file with a state or next steps, if its name or the rules suggest it."""
    signs, is_pointed_at = candidates[each.name], any(each.name.lower() in text.points_at for text in rules.values())
    is_kept_up = is_an_agents_page(each.name) or is_pointed_at or pasts.get(each.name, Past()).commits >= _KEPT_UP
    is_named = (status_name_weight(each.name) > 0 or (is_pointed_at and signs.open_items > 0)) and not signs.is_an_index
    return is_kept_up and is_named and each.weight >= _LAST_RESORT and (each.has_steps or Hint.STATE in signs.hints)


def companion_of(considered: Sequence[Considered]) -> Considered | None:
    """Return a likely file whose next steps may be the live ones: it is newer or as likely, or the first has none."""
    if not (plausible := [each for each in considered if each.is_plausible]):
        return None
    first, *others = plausible
    is_open = not first.has_steps or is_in_doubt(tuple(considered))
    for each in (each for each in others if each.has_steps and not each.is_section):
        is_likely = each.weight >= PLAUSIBLE + _CLEAR_LEAD
        if each.is_newer_than(first) or (is_open and is_likely and (first.day - each.day).days <= _DAYS_APART):
            return each
    return None


def is_in_doubt(considered: tuple[Considered, ...]) -> bool:
    """True if the second candidate is nearly as likely as the first, or the first is only just plausible, or not."""
    if not (plausible := [each for each in considered if each.is_plausible]):
        return any(each.has_steps and each.weight >= _LAST_RESORT for each in considered)
    first, *others = plausible
    for second in others[:1]:
        is_as_fresh = second.has_steps and second.day >= first.day
        if first.weight - second.weight < max(_CLEAR_LEAD, is_as_fresh * _LEAD_OVER_A_FRESH_ONE * first.weight):
            return True
    return first.weight < PLAUSIBLE + _CLEAR_LEAD and status_name_weight(first.name) < 2


def _weighed(
    root: Path,
    name: str,
    candidates: Mapping[str, Signs],
    rules: Mapping[str, Signs],
    past: Past | None,
    is_usual: bool,
) -> Considered:
    signs, is_section = candidates[name], name in rules
    named = status_name_weight(name)
    reasons = [(_SECTION, tr("has a section on the state of the work"))]
    if not is_section:
        reasons = [
            (
                named if named > FAINT_NAME else _without_a_telling_name(signs) + (named > 0),
                tr("its name") * (named > 1),
            ),
            *_from_its_text(signs),
            *_from_other_files(name, candidates, rules),
        ]
        if past and past.commits > 1:
            reasons.append(
                (
                    min(3.0, 0.6 * log2(past.commits)),
                    tr_count("changed in {count:,} commit", "changed in {count:,} commits", past.commits),
                )
            )
    weight = sum(points for points, _ in reasons)
    day = last_changed(root / name, past, date.fromisoformat(signs.stated) if signs.stated else None)
    commit = past.commit if past and not past.is_edited else ""
    is_an_agents = named > 1 or name.startswith((".", "tasks/")) or is_a_hand_off(name)
    has_lessons = (is_an_agents and Hint.LESSONS in signs.hints) or ((is_an_agents or named > 0) and signs.has_lessons)
    # A file called "memory" is knowledge unless it tells of work. Any other may do so in words that are not known here.
    tells_of_work = signs.open_items or signs.has_a_status_title or any(each in signs.hints for each in _OF_WORK)
    is_knowledge = "memory" in name.rpartition("/")[2].lower() and not (tells_of_work or signs.is_laminas)
    is_likely = weight >= PLAUSIBLE and not is_knowledge
    told = tuple(reason for _, reason in reasons if reason)
    return Considered(
        name,
        weight,
        told,
        day,
        commit,
        is_usual or (named >= 2.9 and not signs.is_out_of_use) or is_likely,
        has_lessons or (is_knowledge and weight >= PLAUSIBLE),
        is_section,
        Hint.NEXT in signs.hints or signs.open_items > 0,
        past.later if past else 0,
    )


def _without_a_telling_name(signs: Signs) -> float:
    """Weigh a file whose name says nothing, so that only a clear title or outline makes up for it."""
    has_the_outline = Hint.NEXT in signs.hints and Hint.STATE in signs.hints and signs.share >= 0.25
    return 0.0 if signs.has_a_status_title else -1.0 if has_the_outline else -2.0


def _from_its_text(signs: Signs) -> list[tuple[float, str]]:
    has = [(points, tr(what)) for hint, (points, what) in _CONTENT.items() if hint in signs.hints]
    if signs.open_items:
        has.append(
            (
                0.2 if Hint.NEXT in signs.hints else 1.5,
                tr_count("{count:,} open item", "{count:,} open items", signs.open_items),
            )
        )
    reasons = (
        [(sum(points for points, _ in has), tr("has {contents}", contents=", ".join(what for _, what in has)))]
        if has
        else []
    )
    if has and signs.share < 0.12 and signs.open_items < 3 and not signs.has_a_status_title:
        reasons.append(
            (-max(1.5, 0.9 * reasons[0][0]), tr("is mostly about something else"))
        )  # a long text has every word
    if signs.has_a_status_title:
        reasons.append((0.7, tr("its title")))
    if signs.is_an_index:
        reasons.append((-3.0, tr("is an index of other files")))
    if signs.is_laminas:
        reasons.append((1.5, tr("written by Lamina")))
    if signs.is_out_of_use:
        reasons.append((-5.0, tr("says that it is out of use")))
    return reasons or [(-1.0, tr("has no state or next steps"))]


def _from_other_files(
    name: str, candidates: Mapping[str, Signs], rules: Mapping[str, Signs]
) -> list[tuple[float, str]]:
    def is_meant(written: str) -> bool:
        """True if a path in another file means this one: in full, or by an ending that is no other candidate's path."""
        written = written.lstrip("./")
        own = name.lower().lstrip(".")
        return own == written or (own.endswith(f"/{written}") and written not in map(str.lower, candidates))

    pointers = [
        (_POINTED_AT[pointer], tr("{source} points at it", source=source))
        for source, signs in rules.items()
        for written, pointer in signs.points_at.items()
        if is_meant(written)
    ]
    successors = [other for other, signs in candidates.items() if other != name and any(map(is_meant, signs.replaces))]
    return sorted(pointers)[-1:] + [(-5.0, tr("{other} replaces it", other=other)) for other in successors[:1]]


def _aged(each: Considered, days_behind: int) -> Considered:
    """Lower the weight of a file that is older than the newest plausible one."""
    days = max(0, days_behind)
    return each._replace(weight=each.weight - min(6.0, 0.5 * log2(1 + days) + days / 60))
