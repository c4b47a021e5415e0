"""Turns one message, however it was written or copied, into Markdown in which each section has a real heading."""

import re
from itertools import pairwise
from textwrap import dedent

from lamina.core.layers.summary import SummaryPart
from lamina.core.pasting.chat import is_courtesy
from lamina.core.pasting.evidence import without_marks
from lamina.core.pasting.lost_marks import with_block_marks, with_list_marks
from lamina.core.pasting.places import Extra, Place, place_named
from lamina.core.text.markdown import BULLET, RULE, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import plain

FORMULA_FENCE = "~" * 13
"""Set around a displayed formula, so that the parser takes none of its lines for a list or a heading."""
_FENCE = regex(r"\s*(`{3,}|~{3,})\s*(\w*)\s*$")
_OPENS_A_LESSON = regex(r"(?i)[*_`]{0,3}\[LEARN\b")
_OPENS_A_SENTENCE = regex(r"[A-ZÁÉÍÓÚ¿¡]")
_LESSON_IN_CODE = regex(r"(?i)^((?:[-*] )?)`(\[LEARN\b[^`]*)`\s*$")
_RUN_IN = regex(
    r"(?:(?:[-*•]|\d[.)]) +)?(?P<title>\W{0,4}\*\*[^*]{2,40}(?::\*\*|\*\* ?[:—–])|[^:*`]{2,30}:) +(?P<text>\S.*)"
)
_LONGEST_NAME, _LONGEST_TITLE, _FENCES_TRIED = 3, 14, 20


def tidied(lines: list[str]) -> Markdown:
    """Return a message as Markdown that a parser reads as a person would."""
    page = _page(_unfenced(lines))
    if headings := _unmarked_headings(page):
        page = _page(_with_headings(page, headings))
    last = max((at for at, line in enumerate(page.lines) if line.strip()), default=0)
    result: list[str] = []
    for at, line in enumerate(page.lines):
        if page.kinds[at] is Kind.TEXT:
            line = _LESSON_IN_CODE.sub(r"\1\2", line)
            follows_an_item = at > 0 and BULLET.match(page.lines[at - 1]) and line[:1].isupper()
            # A page's copy has no blank line after a paragraph. A detail such as "Mistake: …" is joined on again later.
            ends_a_lesson = at > 0 and _OPENS_A_LESSON.match(result[-1]) and _OPENS_A_SENTENCE.match(line)
            if _OPENS_A_LESSON.match(line) or ends_a_lesson or (at == last and follows_an_item and is_courtesy(line)):
                result.append("")
        result.append(line)
    return _page(result)


def _page(lines: list[str]) -> Markdown:
    return Markdown("\n".join([*lines, ""]))


def with_formulas_fenced(lines: list[str]) -> list[str]:
    page, fenced, at = _page(lines), list[str](), 0
    while at < len(lines):
        words, stop = lines[at].strip(), at
        closing = {"$$": "$$", "\\[": "\\]"}.get(words[:2]) if page.kinds[at] is Kind.TEXT else None
        if closing and not words[2:].upper().startswith("LEARN"):
            ends = (
                end for end in range(at, min(at + 60, len(lines))) if closing in lines[end].strip()[2 * (end == at) :]
            )
            stop = next((end + 1 for end in ends), at)
        if stop > at and closing and lines[stop - 1].rstrip(" .,").endswith(closing):
            fence = lines[at][: -len(lines[at].lstrip())] + FORMULA_FENCE
            fenced += [fence, *lines[at:stop], fence]
            at = stop
        else:
            fenced.append(lines[at])
            at += 1
    return fenced


def _unfenced(lines: list[str]) -> list[str]:
    """Open a code block that holds the whole answer, or only lessons, as Claude often writes them."""
    fences = [(at, fence) for at, line in enumerate(lines) if (fence := _FENCE.match(line))]
    pairs = zip(fences[::2], fences[1::2], strict=False)
    opened = {at for (start, _), (stop, _) in pairs if _OPENS_A_LESSON.match(lines[start + 1]) for at in (start, stop)}
    lines = ["" if at in opened else line for at, line in enumerate(lines)]
    fences = [(at, fence) for at, fence in fences if at not in opened]
    for position, (start, fence) in enumerate(fences[:_FENCES_TRIED]):
        if _names_a_place(lines[:start]):
            break
        later = [at for at, other in fences[position + 1 :] if other[1].startswith(fence[1])]
        if fence[2].lower() in ("", "markdown", "md", "text") and _names_a_place(
            lines[start + 1 : min(later, default=None)]
        ):
            stop = later[-1] if len(later) % 2 else len(lines)
            return [*lines[:start], "", *with_formulas_fenced(lines[start + 1 : stop]), "", "***", *lines[stop + 1 :]]
    return with_formulas_fenced(lines)


def _names_a_place(lines: list[str]) -> bool:
    page = _page(lines)
    return any(place_named(section.title) for section in page.sections) or bool(_unmarked_headings(page))


def _unmarked_headings(page: Markdown) -> dict[int, tuple[str, str]]:
    """Find the headings that are only bold, a label or a bare line: each one's title, and any text after it."""
    marked = [each for each in page.sections if place_named(each.title)]
    has_real_ones = any(each.level > 1 for each in marked) or len(marked) > 1
    alone: dict[int, tuple[str, str]] = {}
    run_in: dict[int, tuple[str, str]] = {}
    seen: set[Place] = set()
    for at, line in enumerate(page.lines):
        if page.kinds[at] is not Kind.TEXT or not line[:1].strip() or _OPENS_A_LESSON.match(line):
            continue
        bullet = BULLET.match(line)
        words = line[bullet.end() if bullet else 0 :].strip()
        is_a_label = words.endswith((":", "：", "**"))
        title = plain(words[:200]).rstrip(":：")
        if bullet:
            is_nested_under = page.lines[at + 1 : at + 2] and page.lines[at + 1][:1].isspace()
            can_be_one = not has_real_ones and (words.endswith("**") or is_nested_under or bullet[2][0].isdigit())
        else:
            can_be_one = is_a_label or not has_real_ones
        if can_be_one and (place := _place_of_line(title)):
            if is_a_label or place not in seen:
                alone[at] = title, ""
            seen.add(place)
        elif (
            not has_real_ones and (label := _RUN_IN.match(line)) and _place_of_line(name := plain(label["title"])[:-1])
        ):
            run_in[at] = name.strip(), label["text"]
    if len(alone) < 2 <= len({place_named(title) for title, _ in run_in.values()}):
        return alone | run_in
    if len(seen) > 1:  # a short section may stand on its label's line
        openings = {_bold_opening(page.lines[at]) for at in alone} - {""}
        alike = {at: each for at, each in run_in.items() if _bold_opening(page.lines[at]) in openings}
        alone |= {at: each for at, each in alike.items() if _is_a_missing_section(each[0], seen)}
    is_sure = len(seen) > 1 or Extra.VERDICTS in seen or any(page.lines[at].rstrip()[-1] in ":：*" for at in alone)
    is_a_full_name = any(" " in title and isinstance(place_named(title), SummaryPart) for title, _ in alone.values())
    return alone if is_sure or is_a_full_name else {}


def _bold_opening(line: str) -> str:
    """Return the marks that open a bold label, with any number as 1, or "" if the line opens with none."""
    marks, bold, _ = line.partition("**")
    return re.sub(r"\d+", "1", marks) + bold if bold and not any(map(str.isalpha, marks)) else ""


def _is_a_missing_section(title: str, seen: set[Place]) -> bool:
    """True if the title names one more section of the same kind of answer."""
    place = place_named(title)
    return place not in seen and type(place) in set(map(type, seen))


def _place_of_line(title: str) -> Place | None:
    """Return the place that a line names, if it is no more than that name. "Fixed, and tested." is a sentence."""
    name = re.sub(r"\(.*\)$", "", title)
    if re.search(r": |[.,;!?|\t]", name) or without_marks(title) != title or not (place := place_named(title)):
        return None
    longest = _LONGEST_NAME * (2 if isinstance(place, SummaryPart) else 1)
    return place if len(re.findall(r"[^\W\d]+", name)) <= longest else None


def _with_headings(page: Markdown, headings: dict[int, tuple[str, str]]) -> list[str]:
    lines, starts = page.lines, sorted(headings)
    level = next((each.level for each in page.sections if each.level > 1 and place_named(each.title)), 2)
    bodies = [lines[start + 1 : stop] for start, stop in pairwise([*starts, len(lines)])]
    # Where the headings have lost their marks, a later `#` opens a comment in code.
    has_marks = any(each.level > 1 or each.start < starts[0] for each in page.sections)
    is_bare = not has_marks and not any("**" in lines[at] for at in starts)
    are_tight = any(one[:1].isupper() and two[:1].isupper() for body in bodies for one, two in pairwise(body))
    result = _with_title(lines[: starts[0]]) if not has_marks else lines[: starts[0]]
    for start, body in zip(starts, bodies, strict=True):
        title, text = headings[start]
        first = next((line for line in body if line.strip()), "")
        if BULLET.match(lines[start]):
            inside = next((at for at, line in enumerate(body) if line[:1].strip()), len(body))
            body = [*dedent("\n".join(body[:inside])).split("\n"), *body[inside:]]
        if text:
            body = [f"- {text}", *body]
        elif is_bare and not BULLET.match(first):
            body = with_list_marks(body, is_last=start == starts[-1], lists_are_tight=are_tight)
        elif is_bare:
            body = with_block_marks(body)
        result += ["", f"{'#' * level} {title}", "", *body]
    return result


def _with_title(opening: list[str]) -> list[str]:
    """Mark the line before the first section as the title, if it is no sentence."""
    at = max((at for at, line in enumerate(opening) if line.strip() and not RULE.match(line)), default=None)
    title = plain(opening[at]) if at is not None else ""
    if at is None or BULLET.match(opening[at]) or _FENCE.match(opening[at]) or _OPENS_A_LESSON.match(title):
        return opening
    if title.endswith((".", ":", "?", "!")) or len(title.split()) > _LONGEST_TITLE or is_courtesy(title):
        return opening
    return [*opening[:at], "", f"# {title}"]
