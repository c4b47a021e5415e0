"""What a heading suggests about the text under it, from any word in it.

`headings.topic_of` needs the whole heading to match, and decides where text is written or removed. A hint only orders
and selects what is read, so it can be looser.
"""

import re
from enum import StrEnum
from functools import cache, lru_cache
from itertools import zip_longest

from lamina.core.text.regex import regex
from lamina.core.text.words import fold


class Hint(StrEnum):
    GUIDE = "guide"
    """How to keep the file, or its template or contents."""
    ARCHIVE = "archive"
    LESSONS = "lessons"
    SOLVED = "solved"
    NEXT = "next"
    PROBLEMS = "problems"
    STATE = "state"
    DECISIONS = "decisions"
    DONE = "done"
    REFERENCE = "reference"
    """Lists of files, commands and figures."""


# The first hint with a cue in the heading wins. A cue starts a word, and with a final full stop is a whole word.
_CUES = {
    Hint.GUIDE: """template., entry format, lesson format, how to use this, how to add, how to update,
        how to maintain, how to read this, legend., leyenda, legende., 图例, 凡例, 범례, how this file,
        about this file, table of contents, plantilla, como usar este, como manter, como mantener, como actualizar,
        modelo de entrada, vorlage, шаблон, формат запис, 模板, 使用说明, 目录., 目次, テンプレート, 템플릿, 목차""",
    Hint.ARCHIVE: """archive., archived, archives., superseded, obsolete, deprecated, previous session,
        earlier session, prior session, older., history., historical, changelog, change log, historial, historico,
        historique, archiv., архив, история, 归档, 历史, 歷史, 履歴, 過去の, 이력, 아카이브, 이전 세션""",
    Hint.LESSONS: """lessons., lesson learned, learned., learnt., learnings, key learning, gotcha, pitfall, mistakes,
        footgun, traps., landmine, takeaways, hard won, hard way, failed approach, dead ends, what didnt work,
        what went wrong, lecciones, aprendizaje, aprendido, aprendimos, trampas, errores comunes, licoes, aprendizado,
        armadilha, pegadinha, lecons, pieges, enseignements, erkenntnisse, gelernt, fallstricke, stolperfallen,
        lezioni, bai hoc, уроки, грабли, подводные камни, 教训, 教訓, 踩坑, 踩过的坑, 踩雷, 陷阱, 经验, 經驗, 坑点,
        学び, 学んだ, 落とし穴, ハマり, はまり, 知見, 교훈, 배운, 함정, 시행착오, watch out, key insights, valkuil,
        geleerd, pulapki, 坑, 地雷, 실수, errores a evitar, aprendidos, not repeat, dont repeat, never repeat,
        no repetir, nao repetir, ne pas reproduire, 重犯, quirks.""",
    Hint.SOLVED: """resolved, solved, fixed, fixes., closed., resuelt, resolvid, corregid, corrigid, resolus, behoben,
        решенны, исправлен, 已解决, 已修复, 已解決, 解決済, 해결된, 해결한""",
    Hint.NEXT: """next., todo, to do., to dos., remaining, remains, pending, outstanding, backlog, upcoming, priorit,
        follow up, action item, open work, open task, open item, not done, not yet, not started, unfinished,
        incomplete, left to, whats left, still need, resume., resuming, pick up, start here, immediate, planned,
        in progress, in flight, current task, active task, siguiente, proxim, pendiente, por hacer, falta, retomar,
        en curso, em andamento, pendenc, pendente, a fazer, prioridad, prochain, a faire, reste a, points ouverts,
        en cours, nachste, offene punkte, offene aufgaben, in arbeit, prossim, da fare, tiep theo, следующ, дальше,
        осталось, приоритет, в работе, 下一, 下次, 下步, 接下来, 接下來, 后续, 後續, 待办, 待辦, 待做, 待完成, 待处理,
        未完成, 剩余, 优先, 優先, 进行中, 進行中, 次の, 次に, 次回, 次やる, 次セッション, 今後, 残タスク, 残作業,
        残り, 残課題, 未着手, 未完了, やること, 다음, 남은, 할 일, 할일, 우선순위, 미완료, 진행 중, 향후, et apres,
        volgende, nog te, nastepn, sonraki, siradaki, urmator, selanjutnya,
        待开发, 今后, 下阶段, 下階段, 下周, por fazer""",
    Hint.PROBLEMS: """issues., issue., blocker, blocked, blocking, problem, bugs., bug., question, risks., concern,
        broken, failing, unresolved, limitation, debt., gaps., missing, not working, failed, caveat, waiting, bloqueo,
        bloqueio, bloquant, duda, duvida, pregunta, deuda, riesgo, risco, fragen, offen., проблем, вопрос, блокер,
        ошибки, 问题, 問題, 阻塞, 风险, 風險, 待确认, 未解, 遗留, 課題, 懸念, 不具合, 이슈, 문제, 미해결, 블로커,
        not decided, undecided, 않은, domande aperte, open vragen, 不明点""",
    Hint.STATE: """status., state., current, now., focus, where we, where i., where things, where it, snapshot,
        position, tl dr, tldr, goal., objective, continuity, estado, actual., atual., situac, donde, onde, objetivo,
        etat., stand., aktuell, stato., trang thai, текущ, статус, состояние, сеичас, 当前, 當前, 目前, 状态, 狀態,
        现状, 現狀, 现在, 现況, 現在, 現状, 状況, 현재, 상태, 현황, 지금, ou on en, ou en, huidige, 进展,
        active session, active work""",
    Hint.DECISIONS: "decision, decided, decisao, decisoes, entscheidung, решени, 决策, 决定, 決策, 決定, 결정",
    Hint.DONE: """done., complete, finished, shipped, accomplish, achieve, delivered, implemented, built., changes.,
        what works, what worked, what changed, what we did, hecho, terminad, realizad, logros, cambios, feito,
        concluid, fait., termine, livre., erledigt, abgeschlossen, выполнен, сделан, завершен, готово, 完成, 已做,
        完了, 実施, やったこと, 완료, 한 일""",
    Hint.REFERENCE: """files., structure, commands, metrics, statistics, stats., stack., reference, links., setup.,
        install, how to run, architecture, archivos, ficheros, arquivos, fichiers, dateien, estructura, estrutura,
        comandos, фаилы, структура, команды, 文件, 结构, 命令, ファイル, 構成, コマンド, 파일, 구조, 명령,
        audit trail, commit., commits.""",
}
_LESSONS_WHEN_ALONE = (
    " hazards ",
    " known hazards ",
    " failed attempts ",
    " intentos fallidos ",
    " what did not work ",
)
_FROM_EXPERIENCE = (
    "learned., learnt., learnings, lessons., lecciones, aprendiz, lecons, уроки, 教训, 教訓, 踩坑, 学び, 교훈"
)
_FIXES = """fix., fixed., solution, soluc, resolution, workaround, losung, correctif, решение,
    解决, 解決, 解法, 修复, 対策, 対処, 해결"""
_PUT_OFF = """backlog, deferred, postponed, someday, icebox, parked, parking lot, wishlist, nice to have, out of scope,
    ideas., post mvp, aplazad, pospuest, adiad, ideias, idees, ideen, отложен, бэклог, バックログ, 保留, 백로그, 보류"""
# Before another noun, these name a part of the program or of the design: "State store", "Focus ring".
_ALSO_IN_COMPOUNDS = frozenset({"state", "status", "stand", "focus", "position", "snapshot", "goal"})
_AFTER_THE_STATE = """of., at., as., on., for., in., and., after., so., now., today., right., this., summary.,
    overview., update, report., board., check., snapshot., der., des., vom., am., und., atual., actual, geral.,
    general., do., de."""
_GOAL = "goal., objective, objetivo, 目标, 目標, 목표"
_EDGE_WORDS = 3
_LESSON_LABEL = regex(
    r"(?i)[^\w`\"\n]{0,12}(?:\w+ ){0,2}(?:lesson(?: learn(?:ed|t))?|key learning|gotcha|pitfall"
    r"|lecci[oó]n(?: aprendida)?|li[cç][aã]o|le[cç]on|урок|教[训訓]|교훈)\** ?[:：][\s*]*+\S"
)
_NOT_ABOUT_WORK = regex(r"next\.?js|definition of done|state (?:management|machine)|status code|`[^`]*`|\S+\.md\b")
_BETWEEN_PHRASES = regex(r"[(（:：—–/&,|·]| - ")
_A_PART = regex(r"\b\d\d? ?%")
_A_GRADE = regex(r"\(priori\w+:? \d\)")


@lru_cache(maxsize=4096)
def hint_of(heading: str) -> Hint | None:
    """Return what a heading suggests. The words before a dash, colon or bracket count before those after it."""
    title = _NOT_ABOUT_WORK.sub(" ", fold(heading[:160]))
    lead = re.split(r"[(（:：—–]| - ", title.lstrip("([（"), maxsplit=1)[0]
    return _first_hint(lead) or (_first_hint(title) if lead != title else None)


@lru_cache(maxsize=4096)
def subject_of(heading: str) -> Hint | None:
    """Return a heading's hint, unless its word is only said in passing, or holds only in part, as in "80% done"."""
    if (hint := hint_of(heading)) is Hint.DONE and _A_PART.search(heading):
        return None
    if hint not in (Hint.NEXT, Hint.PROBLEMS, Hint.STATE):
        return hint
    title = _A_GRADE.sub("", _NOT_ABOUT_WORK.sub(" ", fold(heading[:160])))
    if hint is Hint.STATE:
        phrases = _BETWEEN_PHRASES.split(without_its_aside(title))
        return hint if any(_names_the_state(spaced(each).split()) for each in phrases) else None
    for words in (spaced(each).split() for each in _BETWEEN_PHRASES.split(title)):
        edges = words if len(words) <= 2 * _EDGE_WORDS else [*words[:_EDGE_WORDS], "|", *words[-_EDGE_WORDS:]]
        if has_cue(f" {' '.join(edges)} ", _CUES[hint]):
            return hint
    return None


def without_its_aside(heading: str) -> str:
    """Return a heading up to its bracket, if it has words before that."""
    lead = heading.replace("（", "(").partition("(")[0]
    return lead if any(map(str.isalpha, lead)) else heading


def is_a_goal(label: str) -> bool:
    return has_cue(spaced(label), _GOAL)


def is_about_experience(heading: str) -> bool:
    """True if a heading announces what was learned, which a manual's "Pitfalls" need not be."""
    return has_cue(spaced(heading), _FROM_EXPERIENCE)


def names_a_fix(words: str) -> bool:
    """True if the `spaced` words of a label announce what put a fault right."""
    return has_cue(words, _FIXES)


def calls_itself_a_lesson(line: str) -> bool:
    """True for a heading or an item that starts with a label such as "Lesson:" or "Build gotcha:", and goes on."""
    return (":" in line[:60] or "：" in line[:60]) and bool(_LESSON_LABEL.match(line))


@lru_cache(maxsize=4096)
def is_put_off(heading: str) -> bool:
    """True if a heading says that its items are for some other time, as "Backlog" does and "Next: the backlog" not."""
    return has_cue(words := spaced(heading), _PUT_OFF) and not has_cue(words, "next.")


@lru_cache(maxsize=4096)
def spaced(text: str) -> str:
    """Return the folded words of a text, with one space before and after each, for `has_cue`."""
    return " ".join(["", *re.findall(r"[^\W\d_]+", re.sub(r"\b[dl]'|'", "", fold(text))), ""])


def has_cue(words: str, cues: str) -> bool:
    """True if `spaced` words have one of these comma-separated cues."""
    return any(map(words.__contains__, _parsed(cues, words.isascii())))


def _names_the_state(words: list[str]) -> bool:
    own = [
        word
        for word, following in zip_longest(words, words[1:])
        if word not in _ALSO_IN_COMPOUNDS or not following or has_cue(f" {following} ", _AFTER_THE_STATE)
    ]
    return has_cue(f" {' '.join(own)} ", _CUES[Hint.STATE])


def _first_hint(title: str) -> Hint | None:
    if (words := spaced(title)) in _LESSONS_WHEN_ALONE:
        return Hint.LESSONS
    return next((hint for hint, cues in _CUES.items() if has_cue(words, cues)), None)


@cache
def _parsed(cues: str, only_ascii: bool) -> tuple[str, ...]:
    """Return each cue as the text to look for. Scripts without spaces have no start of a word."""
    each = (" ".join(cue.split()) for cue in cues.split(",") if cue.isascii() or not only_ascii)
    return tuple(("" if cue[0] > "\u2e7f" else " ") + cue.replace(".", " ") for cue in each)
