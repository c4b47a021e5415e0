"""What a heading means, whatever its language and decoration."""

import re
from enum import StrEnum
from functools import lru_cache

from lamina.core.text.regex import regex
from lamina.core.text.words import fold


class Topic(StrEnum):
    STATE = "state"
    SHIPPED = "shipped"
    DECISIONS = "decisions"
    LEARNED = "learned"
    UNCLEAR = "unclear"
    NEXT = "next"


JOURNAL_TOPICS = (Topic.SHIPPED, Topic.DECISIONS, Topic.LEARNED, Topic.UNCLEAR, Topic.NEXT)

_SYNONYMS = {
    Topic.STATE: """state, status, now, focus, work focus, milestone, where we are, where i left off,
        where we left off, in progress, active work, project status, project state, estado, situacion, donde estamos,
        en curso, etat, stand, 状态, 当前状态, 当前焦点, 现状, 現状, 상태, 현재 상태, stato, stand van zaken,
        состояние""",
    Topic.SHIPPED: """shipped, done, completed, finished, accomplished, accomplishments, achievements, delivered,
        progress, changes, changes made, completed tasks, completed work, work done, work completed, summary, added,
        fixed, built, did, hecho, completado, terminado, realizado, entregado, logros, avances, cambios, resumen,
        cambios realizados, cambios aplicados, trabajo realizado, que se hizo, que se toco, que hicimos,
        lo que hicimos, fait, realise, erledigt, feito, 已完成, 完成, 处理, 完了, 완료, fatto, gedaan, сделано""",
    Topic.DECISIONS: """decisions, decision, decided, decisions made, choices, design decisions, decisiones, decidido,
        decisiones tomadas, entscheidungen, decisoes, 决策, 决定, 決定, 決定事項, 결정, 결정 사항, decisioni,
        besluiten, решения""",
    Topic.LEARNED: """learned, learnt, learning, learnings, lessons, lesson, lessons learned, lessons learnt,
        discoveries, discovered, insights, takeaways, findings, til, aprendido, lo aprendido, aprendizajes,
        aprendizaje, lecciones, lecciones aprendidas, descubrimientos, que aprendi, que aprendimos, appris, lecons,
        gelernt, aprendizados, 经验, 教训, 经验教训, 关键事实, 踩过的坑, 学び, 배운 점, imparato, geleerd, уроки""",
    Topic.UNCLEAR: """unclear, open questions, open question, questions, open, open issues, known issues, issues,
        blockers, blocked, unknowns, unresolved, doubts, problems, open design questions, open threads, dudas,
        preguntas, preguntas abiertas, dudas abiertas, sin resolver, por aclarar, sin aclarar, bloqueos, problemas,
        questions ouvertes, offene fragen, duvidas, 疑问, 未决问题, 待解决, 已知问题, 不明点, 미해결, 알려진 이슈,
        domande aperte, open vragen, вопросы""",
    Topic.NEXT: """next, next steps, next step, next up, up next, next session, next time, next actions, todo, todos,
        to do, to dos, backlog, follow up, follow ups, remaining, remaining work, open work, pending, left to build,
        left to do, left, task queue, short term task queue, notes for next session, for next session,
        wasnt completed, not done, action items, siguiente, siguientes, siguientes pasos, siguiente paso, proximo,
        proximos pasos, proximo paso, proximo paso recomendado, proxima sesion, pendiente, pendientes, por hacer,
        tareas pendientes, por fazer, prochaines etapes, suite, nachste schritte, 下一步, 下一步建议, 后续步骤, 待办,
        次のステップ, 다음 단계, prossimi passi, volgende stappen, следующие шаги""",
}
_TOPICS = {" ".join(name.split()): topic for topic, names in _SYNONYMS.items() for name in names.split(",")}
_NUMBERING = regex(r"^[\W_]*(?:\d+[.)]\s*)*")
_AFTERTHOUGHT = regex(r"[(\[:/&,|]|\s[#—–·-]|\s(?:and|y)\s")
_FILLER = regex(
    r"^(?:(?:what|whats|was|were|is|has|been|got|we|i|have|key|main|"
    r"recent|recently|current|active|still|known|things|the|our|my) )+"
    r"|(?: (?:today|hoy|actual|recientes?|clave|so far|this session|de la sesion))+$"
    r"|^(?:关键|主要|重要|本次|今日|当前)(?=..)|(?<=..)(?:计划|事项|工作|记录|内容|任务)$"
)


@lru_cache(maxsize=4096)
def topic_of(heading: str) -> Topic | None:
    """Return the topic (shipped, next and so on) that a heading names, in any known language."""
    title = _NUMBERING.sub("", fold(heading[:200])).replace("'", "")
    name = " ".join(re.findall(r"[^\W_]+", _AFTERTHOUGHT.split(title)[0]))
    return _TOPICS.get(name) or _TOPICS.get(_FILLER.sub("", name))
