"""The language of a text, and the few words that Lamina writes in it."""

import re
from collections import Counter
from typing import NamedTuple

from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_TELLTALES = {
    "en": "the and of to is with for that this when not it are was",
    "es": "el los las del y una con por es al pero como cuando hay sin la en de que para se",
    "fr": "le les des et est une pour dans pas avec sur au du la en de que",
    "de": "der die das und ist nicht mit ein eine fur auf den zu von",
    "pt": "nao uma com os do da dos em ao foi sao mais de que para",
    "it": "il di che non per gli della delle sono anche nel alla dei piu con una la le",
    "nl": "het een van niet voor met zijn wordt naar ook bij de en is",
}
_SCRIPTS = {
    "ja": regex("[\u3040-\u30ff]"),
    "ko": regex("[\uac00-\ud7af]"),
    "ru": regex("[\u0430-\u044f]"),
    "zh": regex("[\u4e00-\u9fff]"),
}
_SAMPLE = 8_000


class Wording(NamedTuple):
    session: str
    status: str
    updated: str
    open_questions: str
    rules: str
    topics: dict[Topic, str]

    def status_heading(self, topic: Topic) -> str:
        return self.open_questions if topic is Topic.UNCLEAR else self.topics[topic]


_WORDINGS = {
    # session | status | updated | open questions | rules, then the topics in their order
    "en": "Session|Status|Updated|Open questions|Rules|State|Shipped|Decisions|Learned|Unclear|Next",
    "es": "Sesión|Estado del proyecto|Actualizado|Preguntas abiertas|Reglas|Estado|Hecho|Decisiones|Aprendido|Dudas|"
    "Próximos pasos",
    "fr": "Séance|État du projet|Mis à jour|Questions ouvertes|Règles|État|Fait|Décisions|Appris|Questions ouvertes|"
    "Prochaines étapes",
    "de": "Sitzung|Projektstand|Aktualisiert|Offene Fragen|Regeln|Stand|Erledigt|Entscheidungen|Gelernt|Offene Fragen|"
    "Nächste Schritte",
    "pt": "Sessão|Estado do projeto|Atualizado|Dúvidas|Regras|Estado|Feito|Decisões|Aprendizados|Dúvidas|Por fazer",
    "it": "Sessione|Stato del progetto|Aggiornato|Domande aperte|Regole|Stato|Fatto|Decisioni|Imparato|Domande aperte|"
    "Prossimi passi",
    "nl": "Sessie|Projectstatus|Bijgewerkt|Open vragen|Regels|Stand van zaken|Gedaan|Besluiten|Geleerd|Open vragen|"
    "Volgende stappen",
    "ru": "Сессия|Статус проекта|Обновлено|Вопросы|Правила|Состояние|Сделано|Решения|Уроки|Вопросы|Следующие шаги",
    "zh": "会话|项目状态|更新日期|未决问题|规则|当前状态|已完成|决策|经验教训|疑问|下一步",
    "ja": "セッション|プロジェクトの状況|更新日|不明点|ルール|現状|完了|決定事項|学び|不明点|次のステップ",
    "ko": "세션|프로젝트 상태|업데이트|미해결|규칙|현재 상태|완료|결정 사항|배운 점|미해결|다음 단계",
}
LANGUAGES = tuple(_WORDINGS)


def wording(language: str) -> Wording:
    """Return the headings and labels that Lamina writes in this language."""
    session, status, updated, open_questions, rules, *topics = _WORDINGS[language].split("|")
    return Wording(session, status, updated, open_questions, rules, dict(zip(Topic, topics, strict=True)))


def detect(text: str) -> str | None:
    """Guess a text's language, or return None where it is too short to tell."""
    sample = text[:_SAMPLE]
    seen = Counter(re.findall(r"[a-z]+", fold(sample)))
    if not sample.isascii():
        letters = {code: len(script.findall(sample)) for code, script in _SCRIPTS.items()}
        if sum(letters.values()) > max(4, seen.total() / 2):
            return "ja" if letters["ja"] > letters["zh"] / 5 else max(letters, key=letters.__getitem__)
    scores = {code: sum(seen[word] for word in telltales.split()) for code, telltales in _TELLTALES.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 2 else None


def language_of_headings(titles: list[str], at_least: int = 2) -> str | None:
    """Return the language that these headings are in. A journal may have English headings over French text."""
    folded = {fold(title) for title in titles}
    scores = {code: len(folded & set(fold(words).split("|"))) for code, words in _WORDINGS.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= at_least else None


def looks_spanish(text: str) -> bool:
    """True if the text is probably Spanish. This is much cheaper than `detect`, for indexing many sessions."""
    sample = text[:600]
    return (
        sample.count(" de ") + sample.count(" que ") + sample.count(" el ") + sample.count(" la ")
        > sample.count(" the ") + 1
    )
