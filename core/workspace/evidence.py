"""What a file's name and text say about which layer it is, where no convention settles that."""

import re
from collections import Counter
from datetime import date
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from lamina.core import clock
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import (
    Hint,
    calls_itself_a_lesson,
    has_cue,
    hint_of,
    is_about_experience,
    names_a_fix,
    spaced,
)
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex

# Written for the next session, where a status may be for anyone.
_HAND_OFF_NAMES = """handoff, hand off, handover, hand over, next session, new session, session start, active context,
    continue here, resume here, traspaso, passation, ubergabe, 交接, 引き継ぎ, 引継, 인수인계, reprise, relevo,
    retomar, retomada, overdracht, next step, next work, pickup, pick up, left off, session context, session state,
    start here"""
_STATUS_NAMES = """status., state., progress., next., current context, current task, current work, session notes,
    session summary, continuity, continuation, projektstatus, wip., now., where we, estado., progreso, progresso,
    avance, proxim, siguiente, etat., avancement, projektstand, stand., fortschritt, stato., статус, прогресс, 进度,
    進度, 状态, 狀態, 現状, 進捗, 진행, 현황, voortgang, situacion, situacao, andamento, 进展, 现状, 状況, 상태,
    current., pendiente, scratchpad"""
_PLAN_NAMES = """todo., todos., tasks., task., context., roadmap, checklist, sprint, ledger,
    backlog, plan., notes., memory., session.,
    checkpoint, snapshot, tracker, compact., worklog, work log, contexto, contexte, pendencias, tareas, tarefas,
    sesion, sessao, suivi, 待办, 计划, 任务, 作業, 작업, phases., milestones., doing., pendente, inicio., primer."""
# A name with any other word is about one part of the project, as MIGRATION-PROGRESS.md is.
_GENERAL_WORDS = """project, proyecto, projeto, projet, projekt, current, actual, atual, active, claude, codex,
    gemini, cursor, ai., agent, llm., session, dev., development, implementation, build., work, report, notes., log.,
    latest, step, paso, passo, here, summary, context, and., of., de., del., do., md., task, todo, plan, hand, off.,
    over., list., action, new., start, prompt, guide, sesion, left, off., state"""
_NAMES = ((_HAND_OFF_NAMES, 3.8), (_STATUS_NAMES, 3.0), (_PLAN_NAMES, 1.5))
_LESSON_NAMES = """lessons., learnings, learned., learnt., gotchas, pitfalls, mistakes, retrospective, retro.,
    footguns, lecciones, aprendizaje, licoes, aprendizado, lecons, erkenntnisse, уроки, грабли, 教训, 教訓, 踩坑,
    经验, 學習筆記, 学び, 교훈, licao, lezioni, lessen, valkuilen, fallstricke, pieges, 失敗, 시행착오"""
_LESSON_FOLDERS = "learnings, lessons learned, gotchas, pitfalls, aprendizajes, aprendizados, docs solutions."
_FAULT_NAMES = """bugs., bug log, bugfixes, troubleshooting, blockers., errors., error log, incidents., known issues,
    known problems, recent fixes, past fixes, fix log., postmortems,
    errores., erros., トラブルシュー, 트러블슈팅, 故障排"""
_PUT_AWAY = """archive, archiv., old., legacy, backup, deprecated, obsolete, template, example, sample, test., tests.,
    fixture, research, skills., commands., agents., hooks., prompts., worktrees, done., completed, history, locales,
    i n., translations, content., blog., 归档, feature request, archivo., arquivo., antiguo, obsoleto"""
_NOT_OF_LESSONS = f"{_PUT_AWAY}, phases, references, format., formato., plantilla"
_OF_OTHERS = "tutorial, course, curriculum, chapter, lesson., vendor, third party, changelog"
_FIRST_HEADING = regex(r"(?m)^#{1,2} (.*)")
_LOWER_HEADING = regex(r"(?m)^#{2,4} (.*)")
_OUT_OF_USE = regex(
    r"(?i)\b(?:superseded|deprecated|obsolete|archived|outdated|no longer (?:maintained|updated|used|current)"
    r"|(?:moved|merged|migrated) (?:in)?to|replaced by|obsolet[oa]|veraltet)\b"
    r"|устарел|已废弃|已归档|已过时|已迁移|廃止|폐기"
)
_ABOUT_THIS_FILE = regex(
    r"(?i)^\W*$|\b(?:this|este|ce|dieses?) (?:\w+ )?(?:file|doc\w*|archivo|arquivo|fichier)|本文|이 문서|이 파일"
    r"|[这這此][份个個]?(?:文件|文档)|このファイル|этот файл"
)
_REPLACES = regex(r"(?i)\b(?:supersedes|replaces|instead of|reemplaza|substitui|remplace|ersetzt)\b([^\n]{0,120})")
_FILE_NAME = regex(r"[\w./-]{1,200}\.(?:md|txt)\b")
_READ_FIRST = "first., start, begin, primero, inicio, debut, zuerst, 先, 开始, 最初, 먼저"
_KEEP_UP = """end., session, resum, update, updating, current, status, state., progress, handoff, next., sesion, sessao,
    actualiz, atualiz, aktualis, estado., mettre a jour, сесси, обнов, 更新, 会话, 进度, セッション, 세션, 갱신"""
_LABEL = regex(r"[\s>|*_-]*+([^:：|*\n]{2,40})(?:[:：]|\*\*)")
_LABEL_OF_A_LINE = regex(r"(?m)^[ \t>*_-]*+([^:：|*\n]{2,24}+)\**+[:：]")
_OPENS_WITH_A_TEMPLATE = regex(
    r"(?i)\s*+.{0,200}\b(?:this|following|est[ea]|siguiente) (?:formato?|template|plantilla)\b.{0,60}\n\s*+(?:```|~~~)"
)
_OPEN_BOX = regex(r"\s*[-*+] \[ \] ")
_LISTED_FILE = regex(r"\s*[-*+] [^\[\n]{0,24}\[[^\]]+\]\([^()]+\.md\)")
_OF_A_STATUS = (Hint.NEXT, Hint.STATE, Hint.PROBLEMS, Hint.DONE, Hint.SOLVED)
# Such a folder holds what is about the whole project. Any other is about one part of it.
_GENERAL_FOLDERS = """docs., doc., documenta, tasks., notes., memory, memories., context., planning., ai., agent.,
    claude, project., status., handoff"""
_STANDARD = "readme, changelog, license, contributing, code of conduct, security, skill., claude., agents."
_OPENING_LINES = 15
FAINT_NAME = 0.1
"""The weight of a name that has a word for a status or a plan, but is about something else."""
SECTION_MARK = "<!-- lamina: this section is the status. -->"


class Pointer(IntEnum):
    """What the rules say in a line that names a file."""

    MENTION = 0
    READ_FIRST = 1
    KEEP_UP = 2
    """The line is on sessions, on the state of the work, or on updating the file."""


class Signs(NamedTuple):
    """What a file's text shows. Of that text it holds only names of files, so it may be cached."""

    hints: list[str] = []
    """Of its headings and labels."""
    share: float = 0
    """The share of its headings that are about the state of the work."""
    has_a_status_title: bool = False
    has_lessons: bool = False
    """A heading or a label announces what was learned."""
    open_items: int = 0
    stated: str = ""
    """The latest day that it gives for itself or one of its entries."""
    is_an_index: bool = False
    """Most of its list items are links to other Markdown files."""
    is_out_of_use: bool = False
    is_laminas: bool = False
    replaces: list[str] = []
    points_at: dict[str, int] = {}
    """The files that it names, each with its strongest `Pointer`."""
    section: str = ""
    """The line number of its section on the state of the work, if it has one."""


def status_name_weight(name: str) -> float:
    """Say how much a path suggests the status, from 0 to 4. The closer to the top and the more general, the more."""
    folders, words = _folders_and_words(name)
    weight = next((weight for cues, weight in _NAMES if has_cue(words, cues)), 3 * has_cue(folders, _HAND_OFF_NAMES))
    if (
        weight < (2 if name.lower().endswith(".txt") else 1)
        or has_cue(folders + words, _PUT_AWAY)
        or has_cue(folders, "phases, milestones, claude agent memory")
    ):
        return 0
    known = (_HAND_OFF_NAMES, _STATUS_NAMES, _PLAN_NAMES, _GENERAL_WORDS)
    others = sum(not any(has_cue(f" {word} ", cues) for cues in known) for word in words.split())
    has_a_number = any(map(str.isdigit, name.rpartition("/")[2])) and not is_a_hand_off(name)
    depth = sum(0.1 if _is_a_general_folder(folder) else 1 for folder in name.split("/")[:-1])
    return max(FAINT_NAME, weight - min(2, others + has_a_number) - 0.6 * depth)


def is_a_hand_off(name: str) -> bool:
    """True if a file's name says that it was written for the next session."""
    return has_cue(_folders_and_words(name)[1], _HAND_OFF_NAMES)


def is_about_its_file(text: str) -> bool:
    """True for a remark on how to read or keep the file. One that opens with a date or a version is news."""
    return bool(_ABOUT_THIS_FILE.search(text[:200])) and not re.search(r"\d[./-]\d", text[:80])


def is_a_template(name: str) -> bool:
    """True if a file's name says that it is only the form for others."""
    return has_cue(_folders_and_words(name)[1], "template, plantilla, vorlage, modele., 模板")


def is_near_the_top(name: str) -> bool:
    """True for a file at the top, or right inside a folder such as `docs/`, that is not one that every project has."""
    if name.count("/") > 1 or not name.endswith(".md") or not all(map(_is_a_general_folder, name.split("/")[:-1])):
        return False
    folders, words = _folders_and_words(name)
    return not (has_cue(folders + words, f"{_PUT_AWAY}, github") or has_cue(words, _STANDARD))


def is_named_for_lessons(name: str) -> bool:
    """True if a path says that the file holds lessons learned, and is no part of a course or an archive."""
    folders, words = _folders_and_words(name)
    each = words.split()
    own = words if len(each) < 5 else f" {each[0]} {each[-1]} ".replace(" retro ", " ")  # not a mention in a sentence
    is_in_their_folder = has_cue(folders, _LESSON_FOLDERS) or (
        has_cue(folders, "lessons.") and (is_an_agents_page(name) or has_cue(folders, _FAULT_NAMES))
    )
    return (
        (has_cue(own, _LESSON_NAMES) or is_in_their_folder or is_a_log_of_faults(name))
        and name.count("/") < 3 + ("solutions/" in name)
        and not has_cue(folders + words, _NOT_OF_LESSONS)
    )


def is_titled_for_lessons(name: str, opening: str) -> bool:
    """True for an agent's page whose first heading says little else than that lessons follow, whatever its name."""
    if not (match := _FIRST_HEADING.search(opening)) or not is_an_agents_page(name):
        return False
    title = spaced(match[1])
    is_telling = len(title.split()) < 4 and (has_cue(title, _LESSON_NAMES) or title.endswith(" lesson "))
    return is_telling and not has_cue("".join(_folders_and_words(name)) + title, _NOT_OF_LESSONS)


def may_hold_lessons(name: str) -> bool:
    """True for a page in which an agent may keep what it learned among other things."""
    is_near = name.count("/") < 3 and (is_an_agents_page(name) or name.rpartition("/")[0] == "tasks")
    folders, words = _folders_and_words(name)
    return (
        is_near and not has_cue(folders + words, f"{_NOT_OF_LESSONS}, plans, specs") and not has_cue(words, _STANDARD)
    )


def is_of_the_project(name: str) -> bool:
    """False for a page whose lessons are not this project's own: a template, a prompt, an archive or a course."""
    if name.count("/") > 2 and is_named_for_lessons(name.rpartition("/")[2]):
        name = name.removeprefix(".claude/agents/")  # what the agents share, and no agent's prompt
    return not has_cue("".join(_folders_and_words(name)), f"{_NOT_OF_LESSONS}, {_OF_OTHERS}")


def holds_lessons(text: str) -> bool:
    """True if a short heading announces lessons, or several entries have a fix."""
    short = (title for title in _LOWER_HEADING.findall(text) if len(spaced(title).split()) < 4)
    return Hint.LESSONS in map(hint_of, short) or has_several_fixes(text)


def has_several_fixes(text: str) -> bool:
    """True if three lines or more start with a label such as "Fix:"."""
    labels = Counter(_LABEL_OF_A_LINE.findall(text))
    return sum(count for label, count in labels.items() if names_a_fix(spaced(label))) > 2


def is_named_for_faults(name: str) -> bool:
    """True if a file's name says that it tells what went wrong and how it was put right."""
    words = _folders_and_words(name)[1]
    return len(words.split()) < 4 and has_cue(words, _FAULT_NAMES) and not has_cue(words, _LESSON_NAMES)


def is_a_log_of_faults(name: str) -> bool:
    """True for an agent's record of faults. Elsewhere such a file is for users, unless the rules point at it."""
    return is_named_for_faults(name) and is_an_agents_page(name)


def is_an_agents_page(name: str) -> bool:
    """True for a file in a hidden folder, or with a word such as "claude" or "memory" in its path."""
    is_hidden = name.startswith(".") and not name.startswith(".github/")
    return is_hidden or has_cue("".join(_folders_and_words(name)), "claude, agent., ai., memory, notes.")


def signs_in(text: str, *, is_rules: bool) -> Signs:
    """Read the signs in a file's text. Only the rules' pointers count."""
    page = Markdown(text)
    prose = [line[:300] for line, kind in zip(page.lines, page.kinds, strict=True) if kind in (Kind.TEXT, Kind.HEADING)]
    titles = [section.title for section in page.sections]
    labels = [match[1] for line in prose[:400] if (match := _LABEL.match(line))]
    opening = [line for line in prose if line.strip()][:_OPENING_LINES]
    points_at: dict[str, int] = {}
    for line in (line for line in page.lines if is_rules and (".md" in line or ".txt" in line)):
        for named in _FILE_NAME.findall(line[:1000]):
            around = spaced(line[:1000].replace(named, " "))
            pointer = Pointer.KEEP_UP if has_cue(around, _KEEP_UP) else Pointer(has_cue(around, _READ_FIRST))
            points_at[named.lower()] = max(points_at.get(named.lower(), Pointer.MENTION), pointer)
    section = status_section(page)
    return Signs(
        hints=sorted({hint for title in (*titles, *labels) if (hint := hint_of(title))}),
        share=sum(hint_of(title) in _OF_A_STATUS for title in titles) / max(3, len(titles)),
        has_a_status_title=bool(titles) and _is_a_status_title(titles[0]),
        has_lessons=any(is_about_experience(title) for title in titles[1:]) or any(map(calls_itself_a_lesson, prose)),
        open_items=sum(bool(_OPEN_BOX.match(line)) for line in prose),
        stated=str(latest_stated_day(page) or ""),
        is_an_index=sum(bool(_LISTED_FILE.match(line)) for line in prose) * 2 > max(4, len(list(page.items()))),
        is_out_of_use=_says_it_is_out_of_use(page, opening[:6]),
        is_laminas="<!-- lamina: status" in text,
        replaces=[name.lower() for rest in _REPLACES.findall("\n".join(opening)) for name in _FILE_NAME.findall(rest)],
        points_at=dict(list(points_at.items())[:200]),
        section=str(section[0] + 1) if section else "",
    )


def latest_stated_day(page: Markdown) -> date | None:
    """Return the latest past day in a text's header, headings, lines such as "Updated:" and dated list items."""
    stamps = [value for key, value in page.meta.items() if re.search("date|updated|modified|activity", key)]
    for index, line in enumerate(page.lines):
        if "20" in line and page.kinds[index] in (Kind.TEXT, Kind.HEADING):
            is_a_stamp = page.kinds[index] is Kind.HEADING or index < _OPENING_LINES or "pdated" in line[:40]
            stamps.append(line[:200] if is_a_stamp else line[:24])
    return max((day for day in map(find_date, stamps) if day and day <= clock.today()), default=None)


def status_section(page: Markdown) -> tuple[int, int] | None:
    """Return the lines of a rules file's section on the state of the work, with the like sections right after it."""
    start = stop = 0
    for section in page.main_sections:
        hint = hint_of(section.title)
        is_named = (
            has_cue(spaced(section.title), _STATUS_NAMES + ", handoff, todo., pendientes") and len(section.title) < 80
        )
        if stop and stop == section.start and hint in (Hint.NEXT, Hint.PROBLEMS, Hint.STATE):
            stop = section.stop
        elif (
            not stop
            and is_named
            and hint in (Hint.NEXT, Hint.STATE)
            and _tells_of_work(page, section.start, section.stop)
        ):
            start, stop = section.start, section.stop
    return (start, stop) if stop else None


def _is_a_status_title(title: str) -> bool:
    """True for a title such as "Project status", and not for "Current architecture"."""
    words = spaced(title).replace(" current ", " ")
    return has_cue(words, f"{_HAND_OFF_NAMES}, {_STATUS_NAMES}") and not has_cue(words, "architecture, management")


def _tells_of_work(page: Markdown, start: int, stop: int) -> bool:
    """True if these lines have a date, a box to tick or a next step, as rules about keeping a status do not."""
    lines = page.lines[start:stop]
    titles = [each.title for each in page.sections_in(start, stop)] + [m[1] for m in map(_LABEL.match, lines) if m]
    has_a_mark = any(_OPEN_BOX.match(line) or "✅" in line or find_date(line[:300]) for line in lines)
    is_a_template = _OPENS_WITH_A_TEMPLATE.match("\n".join(lines[1:8]))
    has_items = len(list(page.items(start, stop))) > 1
    return SECTION_MARK in lines or (
        has_items and not is_a_template and (has_a_mark or Hint.NEXT in map(hint_of, titles))
    )


def _says_it_is_out_of_use(page: Markdown, opening: list[str]) -> bool:
    if _OUT_OF_USE.match(page.meta.get("status", "")):
        return True
    found = ((line, _OUT_OF_USE.search(line)) for line in opening)
    return any(match and (line[0] == "#" or _ABOUT_THIS_FILE.search(line[: match.start()])) for line, match in found)


@lru_cache(maxsize=1024)
def _is_a_general_folder(folder: str) -> bool:
    return folder.startswith(".") or has_cue(spaced(folder), _GENERAL_FOLDERS)


def _folders_and_words(name: str) -> tuple[str, str]:
    """Return the `spaced` words of a path's folders, and of its file name without the suffix."""
    folder, _, file_name = name.rpartition("/")
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", file_name.rpartition(".")[0])
    return spaced(folder.replace(".agents", "")), spaced(stem)
