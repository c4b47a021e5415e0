import pytest

from tests.support import AWKWARD, KEY
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.mark.slow
@in_the_app
async def test_a_finding_opens_at_its_line_and_its_fix_is_previewed_and_undone(demo):
    before = demo.state()
    async with opened(demo) as person:
        await person.press("d", "enter", "j", "enter")
        assert (person.at, person.app.screen.selection.line) == ("ReaderScreen", 9)

        await person.press("escape", "f", "enter")
        assert demo.state() == before
        await person.press("enter")
        assert "100 characters" not in demo.read("CLAUDE.md")
        assert "contradiction" not in person.screen

        await person.press("u")
        assert "contradiction" in person.screen
    assert demo.state() == before


@pytest.mark.slow
@in_the_app
async def test_a_finding_is_dismissed_and_brought_back(demo):
    async with opened(demo, NARROW) as person:
        await person.press("d", "x", "enter")
        assert "contradiction" not in person.screen
        await person.press("tab")
        assert "Tokens at the start of a session" in person.screen
        await person.press("tab", "R", "enter")
    assert demo.json("doctor", "--dismissed") == []
    assert len(demo.json("history")) == 2


@in_the_app
async def test_fix_all_and_export_are_one_key_each(project):
    project.write("CLAUDE.md", f"- [SUPERSEDED 2026-01-01] {AWKWARD}\n- Use tabs\n")
    async with opened(project) as person:
        await person.press("d")
        assert "[LEARN] [[slug]]" in person.screen
        await person.press("F", "enter")
        assert "Nothing found" in person.screen
        await person.press("A", "enter")
    assert "- Use tabs" in project.read("AGENTS.md")


@in_the_app
async def test_a_credential_is_masked_in_the_evidence(project):
    project.write("facts/stack.md", f"- The key is {KEY}\n")
    async with opened(project) as person:
        await person.press("d")
        assert "[masked]" in person.screen
        assert KEY not in person.screen


@pytest.mark.slow
@in_the_app
async def test_remember_asks_about_a_contradiction_and_escape_keeps_the_text(demo):
    demo.write("facts/stack.md", "# Stack\n\n- We use Python 3.12\n")
    async with opened(demo) as person:
        await person.press("n")
        await person.type("We use Python 3.13")
        await person.press("ctrl+s")
        assert "A contradiction: another number" in person.screen

        await person.press("escape", "ctrl+s", "p", "enter")
        assert person.at == "HomeScreen"
    assert "3.12" not in demo.read("facts/stack.md")
    assert "3.12" in demo.read(".lamina/archive/superseded.md")


@pytest.mark.slow
@in_the_app
async def test_remember_says_where_a_personal_text_goes_and_merges_a_duplicate(demo):
    async with opened(demo) as person:
        await person.press("n")
        await person.type("I prefer dark themes")
        assert "It is a personal preference" in person.screen
        await person.press("ctrl+s", "enter", "n")
        await person.type("I prefer dark themes!")
        await person.press("ctrl+s", "m")
    assert demo.read("CLAUDE.local.md").count("dark themes") == 1


@pytest.mark.slow
@in_the_app
async def test_a_candidate_that_contradicts_is_not_accepted_until_it_is_settled(demo):
    demo.write("facts/pitfalls.md", "- Use a list as a default argument\n")
    async with opened(demo) as person:
        await person.press("r", "a", "escape")
        assert "✓ accept" not in person.screen
        await person.press("k", "a", "p", "ctrl+s", "enter")
    assert demo.read("facts/pitfalls.md") == "- Never use a list as a default argument\n"


@in_the_app
async def test_a_refused_addition_offers_to_make_room_and_then_goes_through(project):
    project.write("CLAUDE.md", "## Glazes\n" + "".join(f"- glaze{number}\n" for number in range(199)))
    project.write(".lamina/config.toml", "[budgets]\nrules_lines = 200\n")
    async with opened(project) as person:
        await person.press("n")
        await person.type("Vent it first")
        await person.press("tab", *"rule", "enter", "enter")
        assert "makes room" in person.screen
        await person.press("o", "space", "ctrl+s", "enter", "enter")
    assert "- Vent it first" in project.read("CLAUDE.md")
    assert "glaze198" in project.read("docs/agent/glazes.md")


@in_the_app
async def test_enter_alone_keeps_both_of_two_lines_that_are_only_alike(project):
    project.write("facts/stack.md", "- Always use XeLaTeX, never pdflatex\n")
    async with opened(project) as person:
        await person.press("n")
        await person.type("Use xelatex for slides, never pdflatex")
        await person.press("ctrl+s")
        assert "Something similar" in person.screen
        await person.press("enter", "enter")
        assert person.at == "HomeScreen"
    assert project.read("facts/stack.md") == "- Always use XeLaTeX, never pdflatex\n"


@in_the_app
async def test_the_warnings_lead_to_their_fix(project):
    project.write("STATUS.md", "---\ntitle: Kiln: notes\n---\n# Status\n")
    async with opened(project) as person:
        await person.press("exclamation_mark", "G", "enter", "F", "enter", "escape")
        assert (person.at, "1 warning" in person.screen) == ("HomeScreen", False)
    assert 'title: "Kiln: notes"' in project.read("STATUS.md")
