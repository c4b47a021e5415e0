"""What was typed exactly comes first, and a session's hits stand together."""

import pytest

from lamina.core.search import retrieval
from tests.transcripts import Talk
from tests.tui.driver import NARROW, in_the_app, opened

FILLER = "Some other words stand here, to make this passage a good deal longer than its rivals."


@pytest.mark.parametrize("in_stages", [False, True])
@pytest.mark.parametrize(
    ("query", "rival"),
    [("new_glaze", "new-glaze"), ("loadPref", "loadPrefs"), ("fires the kiln", "firing the kilns")],
)
def test_the_very_words_beat_a_favoured_file_full_of_their_other_forms(project, monkeypatch, query, rival, in_stages):
    if in_stages:
        monkeypatch.setattr(retrieval, "_ALL_AT_ONCE", 0)
    project.write("facts/rival.md", f"# {rival}\n\n{rival}\n\n" * 4)
    project.write("journal/a.md", f"# One\n\n{rival}\n\n# Two\n\n{FILLER} It {query} now.\n")
    first, second = project.json("search", query)
    assert (first["path"], first["line"], first["score"] > second["score"]) == ("journal/a.md", 7, True)


@pytest.mark.parametrize("word", ["type", "sort", "make", "go"])
def test_a_programmers_subject_counts_as_much_as_any_word(project, word):
    project.write("facts/a.md", f"About {word} here")
    project.write("facts/b.md", "About glaze here")
    scores = [project.json("search", f"{each} ")[0]["score"] for each in (word, "glaze")]
    assert scores[0] == scores[1]


@in_the_app
async def test_a_session_is_named_once_above_its_hits(project):
    project.write("STATUS.md")
    Talk(project).user("Mend it").claude("The zebra bolted.").user("And?").claude("A zebra came home to graze.")
    async with opened(project, NARROW) as person:
        await person.press("slash")
        await person.type("zebra")
        await person.sees("2 hits · ")
        lines = person.screen.splitlines()
        at = next(number for number, line in enumerate(lines) if "2 hits · " in line)
        assert ["zebra" in line for line in lines[at : at + 3]] == [False, True, True]


@in_the_app
async def test_a_sessions_row_has_its_branch_and_its_preview_opens_at_the_end(project):
    project.write("STATUS.md")
    talk = Talk(project, branch="fix/relay")
    for number in range(20):
        talk.user(f"Try number {number}").claude(f"Outcome {number}.")
    async with opened(project, NARROW) as person:
        person.app.services.run_from_home("open('sessions')")
        await person.sees("fix/relay · 20 prompts")
        await person.sees("Outcome 19.")
        assert "Outcome 0." not in person.screen
