import re

import pytest
from mcp import Client

from lamina.agent.server import build_server
from lamina.core.changes.staging import Staging
from lamina.core.review.api import Verdict, find_candidates
from lamina.core.review.promote import stage_verdicts
from tests.claude_code import ask
from tests.notes_support import INDEX, entries, holding, note, remember
from tests.tui.driver import NARROW, in_the_app, opened

FIRING = "memory/knowledge/firing.md"


@pytest.fixture(autouse=True)
def firing(kiln):
    remember(kiln, "Bisque runs on Mondays.", "--title", "Firing")


async def call(project, tool="propose_note", **arguments):
    async with Client(build_server(project.workspace)) as client:
        return await ask(client, tool, **arguments)


def accept(project, *options, code=0):
    return project.run("review", "accept", project.json("review")[0]["id"], "--yes", *options, code=code).output


def notes_of(project):
    return {name: project.read(name) for name in project.names("memory/**/*")}


@in_the_app
async def test_a_new_note_waits_until_it_is_accepted_and_undo_takes_it_back(kiln):
    before, text = notes_of(kiln), "Celadon needs:\n\n- iron\n- a reducing [[firing]]"
    saved = await call(kiln, text=text, title="Celadon", type="project")
    assert (await call(kiln, text=text, title="Celadon", type="project"))["path"] == saved["path"]
    assert notes_of(kiln) == before and [each["reason"] for each in kiln.json("review")] == ["note"]

    assert "+- iron" in accept(kiln)
    written = kiln.read(*kiln.names("memory/project/celadon-*.md"))
    assert written.endswith(f"{text}\n") and "sensitivity: INTERNAL" in written and "[Celadon]" in kiln.read(INDEX)
    assert not kiln.json("review")

    kiln.run("undo", "--yes")
    assert notes_of(kiln) == before and kiln.json("review")


@in_the_app
async def test_a_change_keeps_the_header_even_if_that_is_sent_back(kiln):
    await call(kiln, path=FIRING, text=kiln.read(FIRING).replace("Mondays", "Fridays").replace("Firing", "Other"))
    assert "-Bisque runs on Mondays.\n+Bisque runs on Fridays." in accept(kiln)
    assert kiln.read(FIRING).count("title:") == 1 and "title: Firing" in kiln.read(FIRING)
    assert "Fridays" in kiln.read(INDEX)


@in_the_app
async def test_a_note_that_changed_meanwhile_takes_only_the_users_own_text(kiln):
    await call(kiln, path=FIRING, text="Bisque runs on Fridays.")
    kiln.write(FIRING, kiln.read(FIRING) + "Open the vent first.\n")
    assert "has changed since" in accept(kiln, code=1) and "Mondays" in kiln.read(FIRING)
    assert "has changed since" in accept(kiln, "--text", "Bisque runs on Fridays.\nOpen the vent first.")
    assert kiln.read(FIRING).endswith("Fridays.\nOpen the vent first.\n")


@in_the_app
async def test_a_waiting_change_follows_its_note_to_a_new_name(kiln):
    await call(kiln, path=FIRING, text="# Firing\n\nBisque runs on Fridays.")
    kiln.run("note", "rename", FIRING, "Bisque days", "--yes")
    accept(kiln)
    assert kiln.read("memory/knowledge/bisque-days.md").endswith("# Bisque days\n\nBisque runs on Fridays.\n")
    for _ in range(2):
        kiln.run("undo", "--yes")
    accept(kiln)
    assert "Fridays" in kiln.read(FIRING)


@in_the_app
async def test_a_new_name_does_not_hide_that_the_note_changed_meanwhile(kiln):
    await call(kiln, path=FIRING, text="Bisque runs on Fridays.")
    kiln.write(FIRING, kiln.read(FIRING) + "Open the vent first.\n")
    kiln.run("note", "rename", FIRING, "Bisque days", "--yes")
    assert "bisque-days.md has changed since" in accept(kiln, code=1)


@in_the_app
async def test_a_restricted_note_is_answered_like_none(kiln):
    fresh = await call(kiln, text="The rent is 900 a month", title="Rent")
    planned = accept(kiln, "--dry-run")
    (kiln.root / fresh["path"]).unlink()
    outside = remember(kiln, "The rent is 800 a month", "--title", "Rent", "--sensitivity", "PRIVATE")
    kiln.write("memory/knowledge/pay.md", note("The rent is 700 a month", "Pay", "SENSITIVE"))
    paths = (outside, "memory/knowledge/rent.md", "memory/knowledge/pay.md", "nothing.md", INDEX, "STATUS.md", "../\0")
    assert len({await call(kiln, path=path, text="Nothing", title="Guess", fails=True) for path in paths}) == 1
    assert await call(kiln, text="The rent is 900 a month", title="Rent") == fresh
    assert re.findall(r"rent\S*\.md", accept(kiln, "--dry-run")) == re.findall(r"rent\S*\.md", planned) != []


@in_the_app
async def test_no_proposal_loosens_a_tag(kiln):
    for path in ("", FIRING):
        assert "change a tag" in await call(kiln, path=path, text=note("Cone 6", level="PUBLIC"), fails=True)
    kiln.write(".lamina/inbox/a.md", "---\nkind: note\ntitle: Cones\nsensitivity: PUBLIC\n---\nSensitivity: PUBLIC\n")
    accept(kiln)
    assert kiln.memory.find(*kiln.names("memory/knowledge/cones-*.md")).sensitivity.name == "INTERNAL"


@in_the_app
async def test_a_waiting_change_follows_its_note_out_of_reach(kiln):
    saved = await call(kiln, path=FIRING, text="Bisque runs on Mondays in zanzibar.")
    kiln.write(FIRING, (text := kiln.read(FIRING)).replace("INTERNAL", "PRIVATE"))
    assert not kiln.json("review") and "zanzibar" not in await call(kiln, "read", path=saved["path"], fails=True)

    kiln.write(FIRING, text)
    assert "zanzibar" not in kiln.piped("note", "retag", FIRING, "PRIVATE", "--yes").output
    assert not holding("zanzibar", kiln.root)


@in_the_app
async def test_erasing_a_note_erases_the_proposal_that_it_came_from(kiln, home):
    await call(kiln, text="Clay: zanzibar", title="Clay")
    accept(kiln)
    kiln.run("note", "forget", "clay", "--purge", "--yes")
    assert not holding("zanzibar", kiln.root, home / "lamina")


@in_the_app
async def test_a_contradiction_is_reported_and_must_be_resolved(kiln):
    remember(kiln, "The database listens on port 5432")
    saved = await call(kiln, text="The database listens on port 5433")
    assert [each["check"] for each in saved["conflicts"]] == ["contradiction"]
    assert "contradicts" in accept(kiln, code=1)
    accept(kiln, "--supersede")
    assert "5433" in kiln.read(INDEX) and "5432" not in kiln.read(INDEX)


@in_the_app
async def test_the_index_lists_only_the_notes_of_a_larger_change(kiln):
    kiln.write(".lamina/config.toml", '[paths]\njournal = "logbook"\n')
    await call(kiln, "propose", text="Wedge the clay twice", to="skill")
    await call(kiln, text="Celadon needs iron")
    await call(kiln, text="Shelves get a wash")
    memory = kiln.memory
    staging = Staging(memory.workspace)
    staging.write(kiln.root / "logbook" / "today.md", "# Today\n")  # as a wrap-up does
    stage_verdicts(staging, memory, [Verdict(each, True) for each in find_candidates(memory)])
    kiln.apply(staging.change_set("Wrap up"))
    assert len(entries(kiln)) == 3 and not holding("logbook", kiln.root / "memory") and not kiln.names("MEMORY.md")


@in_the_app
async def test_the_review_screen_shows_the_diff_and_applies_it(kiln):
    await call(kiln, path=FIRING, text="Bisque runs on [b]Fridays[/b].", why="The user said so")
    async with opened(kiln, NARROW) as person:
        await person.press("r")
        assert "changed note" in person.screen and "+ Bisque runs on [b]Fridays[/b]." in person.screen
        kiln.write(FIRING, (text := kiln.read(FIRING)) + "Open the vent first.\n")
        await person.sees("has changed since")
        kiln.write(FIRING, text)
        await person.sees("+ Bisque")
        await person.press("a", "ctrl+s", "enter")
    assert "Fridays" in kiln.read(FIRING)
