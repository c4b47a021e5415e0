"""Searching from a vague memory: with words of asking, and with words that were never written."""

import pytest

from lamina.core.search.index import Index
from tests.search.searching import search
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.fixture
def kiln(project):
    project.write("facts/fuel.md", "- The burner runs on propane, at a low flame\n")
    project.write("facts/wood.md", "- The shed keeps the burner dry\n")
    project.write("facts/shed.md", "- A burner is hot\n")
    project.write("facts/talk.md", "- I vaguely remember that we didn't decide, agree or go anywhere\n")
    return project


def found(project, query):
    return search(Index(project.workspace), project.memory, query)


@pytest.mark.parametrize(
    "asking", ["I vaguely remember a", "didn't we agree on the", "what did we decide about the", "why did we go with a"]
)
def test_the_way_of_asking_is_not_searched_for(kiln, asking):
    results = found(kiln, f"{asking} flame")
    assert ([hit.path for hit in results.hits], results.shortfall(results.hits[0])) == (["facts/fuel.md"], "")


@pytest.mark.parametrize("query", ["I vaguely remember", "didn't", 'flame "didn\'t decide"', "decide"])
def test_those_words_are_searched_for_alone_or_in_quotes(kiln, query):
    assert found(kiln, query).hits[0].path == "facts/talk.md"


def test_a_guess_is_shown_as_a_word_that_the_hit_has(kiln):
    assert found(kiln, "lower flame").corrected == "low flame"


def test_a_shell_is_told_which_words_the_best_hit_lacks(kiln):
    told = kiln.run("search", "propane flame shed zeppelin").stderr
    assert "only some of the words: lacks “shed”; nothing has “zeppelin”." in told
    assert "only some" not in kiln.run("search", "the very low propane flames").stderr


@in_the_app
async def test_the_app_names_the_words_that_the_selected_hit_lacks(kiln):
    async with opened(kiln, NARROW) as person:
        await person.press("slash")
        await person.type("propane burner")
        await person.sees("facts/fuel.md")
        assert "Partial match" not in person.screen
        await person.press("down")
        assert "Partial match: lacks “propane”." in person.screen
