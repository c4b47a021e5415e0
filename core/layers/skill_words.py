"""The words that Lamina writes in a skill, in each language that it writes one in."""

from typing import NamedTuple


class SkillWords(NamedTuple):
    """A skill's headings, labels and folder names in one language."""

    description: str
    topics: str
    earlier_topics: str
    resources: str
    concepts: str
    errors: str
    patterns: str
    exercise: str
    date: str
    summaries: str
    topics_folder: str
    open_when: str
    about: str
    seen: str
    mistake: str


SKILL_WORDS = {
    "en": SkillWords(
        description="What has been learned in {project}. Use when working on it.",
        topics="Topics",
        earlier_topics="Earlier topics",
        resources="Resources",
        concepts="Key concepts",
        errors="Errors found",
        patterns="Patterns learned",
        exercise="Exercise {number}",
        date="Date",
        summaries="A summary of each past exercise",
        topics_folder="topics",
        open_when="open when",
        about="the work is about {subject}.",
        seen="seen {times} times",
        mistake="mistake",
    ),
    "es": SkillWords(
        description="Lo que se ha aprendido en {project}. Usar al trabajar en ello.",
        topics="Temas",
        earlier_topics="Temas anteriores",
        resources="Recursos",
        concepts="Conceptos clave",
        errors="Errores encontrados",
        patterns="Patrones aprendidos",
        exercise="Ejercicio {number}",
        date="Fecha",
        summaries="Un resumen de cada ejercicio anterior",
        topics_folder="temas",
        open_when="abrir cuando",
        about="se trate de {subject}.",
        seen="visto {times} veces",
        mistake="error",
    ),
}


def skill_language(language: str) -> str:
    """Return this language if skills are written in it, or else English."""
    return language if language in SKILL_WORDS else "en"


def skill_words(language: str) -> SkillWords:
    return SKILL_WORDS[skill_language(language)]
