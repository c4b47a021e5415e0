"""Merging Markdown. What both sides added is kept; only what both changed is disputed."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from lamina.core.layers.notes.places import INDEX_MARK
from lamina.core.layers.status.current import MARKER
from lamina.core.sync.merging.units import Lines, Unit, join_units, union_of_units, unit_cutter
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.merge import Dispute, Merged, compare, merge
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, line_end, lines_with_ends

_DATE_LINE = regex(
    r"(?i)(\W*(?:(?:last[ _])?(?:updated|modified|validated)|created|date|actualizado|fecha|mis à jour|aktualisiert"
    r"|atualizado|更新日期?|업데이트)\W*)\d{4}-\d\d-\d\d[\d:TZ+. -]*\W*"
)


def merge_prose(base: str | None, here: str, there: str) -> Merged:
    """Merge ordinary Markdown by line, and resolve the disputes in which no line was changed in two ways."""
    if base is None and MARKER in here and MARKER in there:  # each machine began a status of its own
        return merge_sessions(None, here, there)
    if INDEX_MARK in here and INDEX_MARK in there:  # Lamina wrote it, and writes it again at the next change
        return merge_sessions(base, here, there)
    merged = compare(here, there) if base is None else merge(base, here, there)
    headers = _header_lines(here) | _header_lines(there)
    parts: list[str | Dispute] = []
    for part in merged.parts:
        if not isinstance(part, Dispute):
            parts.append(part)
        elif later := _later_date(part):
            parts += later
        elif headers & _stripped_lines([*part.theirs, *part.ours]) - {"---"} or not _is_harmless(
            part, base is not None
        ):
            parts.append(part)
        else:
            parts += _both_sides_minus_deletions(part, merged.end)
    return Merged(tuple(parts), merged.end)


def merge_log(base: str | None, here: str, there: str) -> Merged:
    """Merge a file that only grows. Whole entries are compared, since their lines are too much alike to align."""
    end = line_end(here or there)
    versions = [_lines_ending_in(base or "", end), lines_with_ends(here), _lines_ending_in(there, end)]
    cut = unit_cutter(*versions)
    old, ours, theirs = map(cut, versions)
    known = {unit.key: unit for unit in (*old, *theirs, *ours)}
    numbers, numbered = {key: str(number) for number, key in enumerate(known)}, list(known.values())
    merged = merge(*(join_lines([numbers[unit.key] for unit in side]) for side in (old, ours, theirs)))
    units: list[Unit] = []
    for part in merged.parts:
        if not isinstance(part, Dispute):
            units.append(numbered[int(part)])
            continue
        sides = (part.base, part.theirs, part.ours)
        was, mine, other = ([line for number in side for line in numbered[int(number)].lines] for side in sides)
        if lines := _merge_keeping_both_sides(was, mine, other, end) if was else union_of_units(mine, other, end):
            units.append(Unit(tuple(lines)))
    return Merged(tuple(join_units(units, end, (ours, theirs))), end)


def merge_sessions(base: str | None, here: str, there: str) -> Merged:
    """Merge a status section by section: what either side finished is gone, and what either added is there."""
    end = line_end(here or there)
    versions = [_lines_ending_in(text, end) for text in (base or "", here, there)]
    old, ours, theirs = map(_sections, versions)
    lines: list[str] = []
    for title in _merged_section_order(ours, theirs):
        if title in old and (title not in ours or title not in theirs):
            survivor = ours.get(title) or theirs[title]
            lines += survivor if survivor != old[title] else []
        elif title in ours and title in theirs:
            lines += _merge_keeping_both_sides(old.get(title), ours[title], theirs[title], end)
        else:
            if lines and lines[-1].strip():
                lines.append(end)
            lines += ours.get(title) or theirs[title]
    return Merged(tuple(lines), end)


def _merge_keeping_both_sides(base: Lines | None, here: Lines, there: Lines, end: str) -> list[str]:
    texts = ["".join(_lines_ending_in("".join(side), end)) for side in (base or (), here, there)]
    lines: list[str] = []
    for part in (compare(*texts[1:]) if base is None else merge(*texts)).parts:
        if not isinstance(part, Dispute):
            lines.append(part)
        elif base is None and all(len(side) == 1 and side[0].startswith("# ") for side in (part.theirs, part.ours)):
            lines += part.ours  # the title names the folder, which may differ between machines
        else:
            lines += _later_date(part) or _both_sides_minus_deletions(part, end)
    return lines


def _is_harmless(dispute: Dispute, has_base: bool) -> bool:
    """True if no line of the dispute was changed in two different ways."""
    base, here, there = _stripped_lines(dispute.base), _stripped_lines(dispute.theirs), _stripped_lines(dispute.ours)
    if not has_base:
        return not here or not there or all(BULLET.match(line) for line in here | there)
    ours, theirs = here - base, there - base
    one_holds_the_other = bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)
    return not base - here - there or one_holds_the_other


def _both_sides_minus_deletions(dispute: Dispute, end: str) -> list[str]:
    base = _stripped_lines(dispute.base)
    dropped = (base - _stripped_lines(dispute.theirs)) | (base - _stripped_lines(dispute.ours))
    here, there = ([line for line in side if line.strip() not in dropped] for side in (dispute.theirs, dispute.ours))
    return union_of_units(here, there, end)


def _later_date(dispute: Dispute) -> Lines:
    """Return the later of two lines that differ only in when the file was last touched. Otherwise, nothing."""
    matches = [_DATE_LINE.fullmatch(line) for line in (*dispute.theirs, *dispute.ours)]
    if len(dispute.theirs) == len(dispute.ours) == 1 and matches[0] and matches[1] and matches[0][1] == matches[1][1]:
        return max(dispute.theirs, dispute.ours)
    return ()


def _sections(lines: list[str]) -> dict[tuple[str, int], list[str]]:
    """Return each section's lines, by its title and the number of earlier ones so titled. The top has no title."""
    titles = {section.start: section.title for section in Markdown("".join(lines)).main_sections}
    found: dict[tuple[str, int], list[str]] = {}
    earlier = Counter[str]()
    for start, stop in pairwise(sorted({0, *titles, len(lines)})):
        title = titles.get(start, "")
        found[title, earlier[title]] = lines[start:stop]
        earlier[title] += 1
    return found


def _merged_section_order(here: Iterable[tuple[str, int]], there: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    order, position = list(there), 0
    for title in here:
        if title not in order:
            order.insert(position, title)
        position = order.index(title) + 1
    return order


def _header_lines(text: str) -> set[str]:
    return _stripped_lines(line for header in Markdown(text).headers for line in header.lines)


def _stripped_lines(lines: Iterable[str]) -> set[str]:
    return {line.strip() for line in lines} - {""}


def _lines_ending_in(text: str, end: str) -> list[str]:
    return [line.rstrip("\r\n") + end for line in lines_with_ends(text)]
