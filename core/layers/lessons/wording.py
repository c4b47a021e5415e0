"""What one heading, label or block of a file of lessons says, without regard to those around it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from lamina.core.layers.lessons.blocks import STAMP, Block, Form
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import Hint, has_cue, hint_of, is_about_experience, names_a_fix, spaced, subject_of
from lamina.core.text.markdown import Section
from lamina.core.text.placeholders import is_a_placeholder
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words

LONGEST_GROUP_TITLE = 4
_PARTS = """context, observation, problem, symptom, cause, root cause, solution, fix., evidence, rationale, why.,
    rule., what happened, what went wrong, when to use, how to apply, proposed change, lesson., learning., takeaway.,
    prevent, mistake., issue., trigger., impact., resolution, wrong., correct, result., sintoma, causa, soluc, regla,
    regra, regle, leccion, licao, ursache, losung, причина, решение, 现象, 問題, 问题, 原因, 根因, 解决, 症状, 対策,
    증상, 원인, 해결"""
_FAULTS = """problem, symptom, cause., root cause, error., sintoma, causa., ursache, проблема, причина,
    现象, 問題, 问题, 原因, 根因, 症状, 증상, 원인, 문제"""
_ON_KEEPING = """lesson, gotcha, this file, mistake, correction, entry., entries., leccion, licao, lecon, урок,
    教训, 教訓, 避坑, 踩坑, 교훈"""
_ABOUT_THE_FILE = """summary, overview, introduction, purpose, conclusion, format., index., contents., legend.,
    usage., instructions, how to use, como usar, 使い方, 活用, 사용법, about., see also, related., references.,
    resumen, indice, formato, 概要, 概述, 总结, 索引, 格式, 개요, 요약, zusammenfassung, resume., resumo,
    quick reference, cheat sheet, 速查, project status, current status"""
_STILL_TO_DO = "future work, future improvement, future enhancement, roadmap"
_WORK_DONE = "what was built, what was done, what was changed, what changed, what we did, what we built, changes made"
_OF_A_STUDY = "takeaways, insights"
_LABEL = regex(
    r"[\s>]*+(?:[-*+]\s++)?[^\w\n`*\[]{0,4}"
    r"(?:\*\*([^*\n]{1,40}?)(?:[:：]\*\*|\*\*(?: \([^()\n]*\))? ?[:：])|([^:：*`\n]{1,30})[:：])"
)
_SENTENCE_END = regex(r"(?<=[.;])\s+|(?<=[。；])")
_ASIDE = regex(r"[(（][^()（）]*[)）]")
_TIME = regex(r"\d[ T]\d\d:\d\d")
_ID = regex(r"\W*[A-Z]{1,5}-?\d{2,}")
_OWN_NUMBER = regex(r"\W*(?:[^\W\d]{1,10}[ -]?#?)?\d")
_PLACEHOLDER = regex(r"(?i)yyyy|aaaa-mm|jjjj|^\W*\[(?:date|datum|fecha|title)\]|<(?:date|title)>|^\W*\{\{?\w+\}")
_FILE_OF_LESSONS = regex(r"(?i)(?:lessons|learnings|gotchas|pitfalls|mistakes)[\w-]{0,20}\.md\b")
_BOLD_LABEL = regex(r"(?m)^\*\*[^*\n]{1,40}\*\*")
_FORM_CAPTION = "format., formato., template., plantilla., vorlage., формат., шаблон., 格式, 模板, 形式, 형식"
_A_SHORT_REMARK = regex(r"([*_])[^*_`\n]{1,60}\1")  # "_Nothing so far._" in any language
_NO_LESSONS_YET = regex(r"(?i)\W*(?:no|add) .{0,30}(?:yet|here).{0,30}\W*")


def label_of(line: str) -> str:
    """Return the `spaced` words of a label that starts the line, as in `**Fix**: …`, or an empty string."""
    match = _LABEL.match(line[:80])
    label = (match[1] or match[2]) if match else ""
    return spaced(re.split(r"[(（]", label)[0]) if count_words(label) <= LONGEST_GROUP_TITLE else ""


def labels_in(line: str) -> set[str]:
    """Return the labels that start a line's sentences."""
    return set(map(label_of, _SENTENCE_END.split(line)))


def names_a_part(words: str) -> bool:
    """True if `spaced` words name a part of a lesson, such as Cause or Fix."""
    return has_cue(words, _PARTS)


def name_a_fault_and_its_fix(parts: Collection[str]) -> bool:
    """True if one of these parts of a text tells what went wrong, and another what put it right."""
    fixes = set(filter(names_a_fix, parts))
    return bool(fixes) and any(has_cue(each, _FAULTS) for each in parts if each not in fixes)


def is_numbered(section: Section) -> bool:
    """True if a heading starts with a number, a date or an ID."""
    return bool(_OWN_NUMBER.match(section.title))


def has_an_id(section: Section) -> bool:
    return bool(_ID.match(section.title))


def is_from_a_template(text: str) -> bool:
    """True for text with a slot for a date or a title."""
    return bool(_PLACEHOLDER.search(text))


def has_a_subject(title: str) -> bool:
    """True if a title goes on after a colon to say what it is about."""
    return count_words(spaced(_ASIDE.sub("", title).replace("：", ":").partition(":")[2])) > 2


def is_on_the_format(title: str) -> bool:
    """True for a title over the way to write an entry, which entries may follow."""
    words = spaced(title)
    return has_cue(words, f"{_FORM_CAPTION}, how to, usage., instructions") and not has_cue(words, "example")


def is_a_blank_form(block: Block) -> bool:
    """True for code that has bold labels, which shows how an entry is to be written."""
    return block.form is Form.CODE and bool(_BOLD_LABEL.search(block.text))


def is_on_keeping_lessons(item: Block) -> bool:
    """True for a short, plain remark about lessons or their file."""
    is_plain = count_words(item.text) < 25 and not label_of(item.text).strip() and not find_date(item.text)
    return is_plain and has_cue(spaced(item.text), _ON_KEEPING)


def only_points_at_lessons(block: Block) -> bool:
    """True for a short line that names the file in which lessons are kept, and states none itself."""
    is_short = count_words(block.text) < 25
    return is_short and bool(_FILE_OF_LESSONS.search(block.text)) and not opens_with_a_bold_statement(block)


def announces_lessons(title: str) -> bool:
    """False where a long title only mentions them, as that of a step in a plan or a manual may."""
    lead = re.split(r"[(（:：—–]| - ", title, maxsplit=1)[0]
    return count_words(spaced(lead if hint_of(lead) is Hint.LESSONS else title)) <= 2 * LONGEST_GROUP_TITLE


def sums_up_a_study(title: str) -> bool:
    """True for a title such as "Key takeaways", under which are findings about a subject, and not about the work."""
    return has_cue(spaced(title), _OF_A_STUDY) and not is_about_experience(title)


def outline_a_session(titles: Sequence[str]) -> bool:
    """True if one of an entry's headings is over what was done, and another over what comes next."""
    return any(has_cue(spaced(each), _WORK_DONE) for each in titles) and Hint.NEXT in map(subject_of, titles)


def reports_on_the_work(title: str) -> bool:
    """True for a heading in a session's entry over what was done, how things stand or what is open."""
    is_listed = has_cue(spaced(title), f"{_WORK_DONE}, open questions")
    is_short = count_words(spaced(_ASIDE.sub("", title))) <= LONGEST_GROUP_TITLE
    return is_listed or (is_short and subject_of(title) in (Hint.NEXT, Hint.STATE))


def name_of_a_timed_entry(title: str) -> str:
    """Return the words of a heading such as "Monitor 2026-03-01 09:30". Empty if they may announce a lesson."""
    words = spaced(title) if _TIME.search(title) else ""
    may_teach = words and (hint_of(title) or names_a_part(words) or has_cue(words, f"{_ON_KEEPING}, session, sesion"))
    return "" if may_teach else words.strip()


def is_a_statement(section: Section) -> bool:
    """True if a heading is long enough to say something, where that of a group only names a topic."""
    words = count_words(spaced(_ASIDE.sub("", section.title)))
    return words > LONGEST_GROUP_TITLE and hint_of(section.title) is not Hint.LESSONS


def opens_with_a_bold_statement(item: Block) -> bool:
    """True if a list item has a title of its own that says something, and is no mere label."""
    lead = re.match(r"\*\*(.+?)\*\*", item.text, re.DOTALL)
    return item.form is Form.ITEM and lead is not None and count_words(lead[1]) > LONGEST_GROUP_TITLE


def is_titled_for_the_file(title: str) -> bool:
    lead = re.split(r"[(（]", title)[0]
    is_short = count_words(lead) <= 3 and not find_date(title)
    is_meta = is_short and (has_cue(spaced(lead), _ABOUT_THE_FILE) or hint_of(title) is Hint.NEXT)
    is_a_guide = hint_of(title) is Hint.GUIDE and count_words(spaced(lead)) <= LONGEST_GROUP_TITLE + 1
    is_meta |= count_words(lead) <= LONGEST_GROUP_TITLE + 1 and has_cue(spaced(lead), _STILL_TO_DO)
    return is_meta or (is_a_guide and not _OWN_NUMBER.match(title)) or bool(_PLACEHOLDER.search(title))


def is_filler(item: Block) -> bool:
    """True for a placeholder, or a closing line such as "Last updated"."""
    is_a_footer = item.form is not Form.ITEM and bool(re.match(r"(?i)\W*(?:last updated|updated)\b", item.text))
    is_a_gap = item.form is Form.PARAGRAPH and bool(re.fullmatch(r"[*_]?\[[^\]]*\][*_]?|[*_]\([^)]*\)[*_]", item.text))
    is_a_remark = item.form is Form.PARAGRAPH and bool(_A_SHORT_REMARK.fullmatch(item.text))
    return (
        is_a_footer
        or is_a_remark
        or is_a_gap
        or is_a_placeholder(item.text)
        or bool(_NO_LESSONS_YET.fullmatch(item.text[:100]))
        or bool(_PLACEHOLDER.search(item.text[:20]))
    )


def is_dated(block: Block) -> bool:
    """True for a line or a list item that starts with its date."""
    return block.form in (Form.ITEM, Form.DATED_LINE) and bool(STAMP.match(block.text))


def has_dated_rows(table: Block) -> bool:
    """True for a table whose rows start with a date. An index of the entries below it starts them with an ID."""
    rows = table.text.split("\n")[2:]
    return bool(rows) and all(STAMP.match(row.lstrip("| ")) for row in rows)


def without_the_form(blocks: Sequence[Block]) -> list[Block]:
    """Leave out a line such as "Format:", and the undated item right below it, which shows that format."""
    form: set[Block] = set()
    for caption, shown in pairwise(blocks):
        last = caption.text.rpartition("\n")[2].rstrip("*_ ")
        is_short = caption.form is Form.PARAGRAPH and last.endswith((":", "：")) and count_words(last) < 4
        if is_short and has_cue(spaced(last), _FORM_CAPTION) and shown.form is Form.ITEM and not is_dated(shown):
            form |= {caption, shown}
    return [block for block in blocks if block not in form]


def is_a_caption(item: Block) -> bool:
    """True for a line that only names the list below it, as `**Backend:**` does."""
    return (
        item.form is not Form.ITEM
        and bool(re.fullmatch(r"\*\*[^*\n]+\*\*[:：]?", item.text))
        and count_words(item.text) < 5
    )


def is_prose(item: Block) -> bool:
    return count_words(item.text) > 5 and not (item.text[0] == item.text[-1] in "*_") and ".md" not in item.text[-80:]
