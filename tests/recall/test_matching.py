"""Which words make a match."""

import pytest

from lamina.core.recall.terms import telling_terms
from tests.recall.support import LESSONS, Session


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("Nous étions dans le four avec une brique", "four brique"),
        ("Der Ofen ist für die Glasur nicht heiß", "Ofen Glasur heiß"),
        ("Você não tem um forno com esmalte", "forno esmalte"),
        ("Почему это не так, если печь уже остыла", "почему это печь остыла"),
    ],
)
def test_the_grammar_of_another_language_is_no_subject(text, subjects):
    assert telling_terms(text) == telling_terms(subjects)


def test_english_keeps_the_subjects_that_are_grammar_elsewhere():
    assert {"ai", "ci", "os", "die"} <= telling_terms("The AI jobs in CI die on this OS").keys()


def test_a_russian_lesson_is_recalled_by_other_forms_of_its_words(kiln):
    lesson = "Термопара врёт после сброса контроллера, нужна калибровка."
    kiln.write("LESSONS.md", f"{LESSONS}- {lesson}\n")

    assert lesson in Session(kiln).asks("сброс контроллеру испортил калибровку термопары")


def test_a_few_words_that_are_only_in_a_block_of_code_bring_nothing_but_its_whole_error_does(kiln):
    error = "SolenoidFault: propane manifold pressure dropped, igniter lockout engaged"
    kiln.write("runbooks/gas.md", f"# Gas\n\n## Swap frosted cylinders\n\nThey cause this:\n\n```\n{error}\n```\n")

    assert Session(kiln).asks("chart the propane manifold pressure") == ""
    assert "frosted" in Session(kiln).asks(error)
