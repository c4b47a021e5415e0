"""The topic of the skill that the active exercise's lessons go under."""

from lamina.core import clock
from lamina.core.layers.exercise import exercise_record, loaded_exercise
from lamina.core.layers.ignored_text import exposed
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import inert, skill_path
from lamina.core.layers.skill_outline import Topic, language_of
from lamina.core.layers.skill_words import skill_words
from lamina.core.text.markdown import Markdown


def topic_of_the_exercise(memory: Memory) -> Topic:
    """Return the topic, named after the exercise unless that is restricted, or git ignores it and sees the skill."""
    exercise, skill = loaded_exercise(memory), memory.at(skill_path(memory))
    paths = [document.path for document in exercise.documents]
    if exercise.sensitivity.is_restricted or exposed(memory.workspace, paths, skill_path(memory)):
        numbered = skill_words(language_of(memory, skill.page if skill else Markdown(""))).exercise
        return Topic(numbered.format(number=len(exercise_record(memory).archived) + 1), clock.today())
    return Topic(inert(" ".join(exercise.title.split())), clock.today())
