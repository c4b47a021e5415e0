import pytest

from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.layers.lessons.model import split_tag


@pytest.mark.parametrize(
    ("said", "category", "text"),
    [
        ("1. [LEARN] Git: Rebase first\n2. Pushed the branch", "Git", "Rebase first"),
        ("### [LEARN] Git: Rebase first", "Git", "Rebase first"),
        ("Done. [LEARN] Git: Rebase first", "Git", "Rebase first"),
        ("💡 [LEARN:git] rebase first", "git", "rebase first"),
        (
            "[LEARN] Git: Rebase, because\nmain rejects merges\n\nAll done.",
            "Git",
            "Rebase, because main rejects merges",
        ),
        ("[LEARN] Git: Rebase first\nShall I push?", "Git", "Rebase first"),
        (
            "[LEARN] Git: Do these:\n- fetch\n- rebase\nMistake: forgot",
            "Git",
            "Do these: fetch; rebase\nMistake: forgot",
        ),
        ("[LEARN] Git: Do these:\n\n1. fetch\n2. rebase\n\nDone.", "Git", "Do these: fetch; rebase"),
        ("[LEARN] Git: Run:\n```sh\ngit fetch\n```\nDone.", "Git", "Run: `git fetch`"),
        ("[LEARN] Git: Pull\nMistake: one\ntwo\nCorrection: three", "Git", "Pull\nMistake: one two\nCorrection: three"),
        ("[LEARN] Git:\nRebase first", "Git", "Rebase first"),
        ("**[LEARN] Git: Rebase first**", "Git", "Rebase first"),
        ("**[LEARN] Git:** Rebase first", "Git", "Rebase first"),
        ("**[LEARN]** Git: Rebase **first**", "Git", "Rebase **first**"),
        ("**[LEARN] Globs: Match **/*.py too**", "Globs", "Match **/*.py too"),
        ("[LEARN] `pytest`: Use -x", "pytest", "Use -x"),
        ("[LEARN] std::vector: Reserve first", "std::vector", "Reserve first"),
        ("[LEARN] Write `a: b` with a space", None, "Write `a: b` with a space"),
    ],
)
def test_a_lesson_is_read_whole_wherever_it_stands(said, category, text):
    assert [split_tag(each.text) for each in tagged_lessons(said)] == [(category, text)]


@pytest.mark.parametrize(
    "said",
    [
        "Use the `[LEARN] Category: rule` syntax",
        "Write `Done. [LEARN] Git: Rebase first` at the end",
        "I can add a [LEARN] Git: block if you like",
        "It is set up. [LEARN] blocks are saved: the hook does it.",
        "[LEARN] tags are saved by the hook",
        "Tag it, e.g. [LEARN] Git: Rebase first",
        "## [LEARN] Format",
        "> [LEARN] Git: Rebase first",
        "```\n[LEARN] Git: Rebase first\n```",
    ],
)
def test_a_mention_of_the_tag_is_no_lesson(said):
    assert list(tagged_lessons(said)) == []
