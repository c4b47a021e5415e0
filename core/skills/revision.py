"""Writes a prompt for revising: the mistakes made most often, and the topics studied longest ago."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill
from lamina.core.layers.skill_outline import Topic, language_of
from lamina.core.messages import tr
from lamina.core.skills.distil_request import for_a_chat
from lamina.core.skills.lessons import SkillLesson, every_lesson
from lamina.core.skills.wording import with_times
from lamina.core.text.editing import bullets
from lamina.core.text.splice import join_lines

_MISTAKES, _TOPICS, _LESSONS_OF_A_TOPIC = 8, 3, 6
_WORDS = {
    "en": (
        "Help me revise. Set me one short question or exercise at a time, and wait for my answer. Begin with new "
        "problems in which I could make the mistakes below, without saying which one you are testing. Then ask about "
        "the topics. At the end, tell me which mistakes I made again, in the very words below.",
        "The mistakes that I make most",
        "The topics that I studied longest ago",
    ),
    "es": (
        "Ayúdame a repasar. Ponme una sola pregunta o ejercicio breve cada vez, y espera mi respuesta. Empieza por "
        "problemas nuevos en los que podría cometer los errores de abajo, sin decir cuál estás comprobando. Después "
        "pregunta por los temas. Al final, dime qué errores he repetido, con las mismas palabras de abajo.",
        "Los errores que más cometo",
        "Los temas que estudié hace más tiempo",
    ),
}


class Revision(NamedTuple):
    prompt: str
    mistakes: int
    topics: int


def revision_of(memory: Memory, skill: Skill) -> Revision:
    """Write the prompt, in the skill's language. Raises UserError if the skill has no mistakes and no topics."""
    language = language_of(memory, memory.read(skill.file).page)
    lessons = [each.lesson for each in every_lesson(memory, skill.file.path) if each.lesson.is_learned]
    mistakes = [each for each in lessons if each.is_a_mistake]
    mistakes = sorted(mistakes, key=lambda each: (each.times, _day_of(each.topic)), reverse=True)[:_MISTAKES]
    topics = _oldest_topics(lessons)
    opening, of_mistakes, of_topics = _WORDS[language]
    lines = [opening]
    if mistakes:
        lines += ["", f"## {of_mistakes}", "", *bullets([with_times(m.text, m.times, language) for m in mistakes])]
    lines += ["", f"## {of_topics}"] if topics else []
    for topic, own in topics:
        texts = [each.text for each in own if not each.is_a_mistake][:_LESSONS_OF_A_TOPIC]
        lines += ["", f"### {topic.heading}", *([""] if texts else []), *bullets(texts)]
    prompt = for_a_chat(memory, skill, join_lines(lines))
    if not mistakes and not topics:
        message = tr("{path} has no mistakes or topics to revise yet.", path=skill.file.name)
        raise UserError(message, hint=tr("Finishing an exercise adds them."))
    return Revision(prompt, len(mistakes), len(topics))


def _oldest_topics(lessons: Sequence[SkillLesson]) -> list[tuple[Topic, list[SkillLesson]]]:
    """Return the topics that have waited longest, with their lessons. One that was taken up again counts from then."""
    by_key: dict[str, list[SkillLesson]] = {}
    for lesson in lessons:
        if lesson.topic:
            by_key.setdefault(lesson.topic.key, []).append(lesson)
    latest = [(max(filter(None, (each.topic for each in own)), key=_day_of), own) for own in by_key.values()]
    return sorted(latest, key=lambda pair: _day_of(pair[0]))[:_TOPICS]


def _day_of(topic: Topic | None) -> date:
    return (topic.studied if topic else None) or date.min
