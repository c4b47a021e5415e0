"""The second promise, for 0.1: all that it stored opens whole, at another path.

Only the way in which a test reaches a thing may change. What it expects to find may not.
"""

import json
import zipfile

import pytest

import lamina
from lamina.agent.server import http
from lamina.core.changes.history import History
from lamina.core.connect.queued_work import catch_up
from lamina.core.sync.commit_memory import commits_after_wrap_up
from tests.machines import machine
from tests.release.kept import FIXTURES, Release, with_a_client
from tests.review.test_judging import judge
from tests.support import Folder
from tests.tui.driver import in_the_app, opened


@pytest.fixture
def release():
    return Release(FIXTURES / "release-0.1")


@pytest.fixture
def outside(kiln, home):
    return Folder(home / "outside")


def by(key, rows):
    return {row[key]: row for row in rows}


def found(kiln, *query):
    return kiln.json("search", *query)[0]


def fire(kiln, event, **fields):
    given = {"hook_event_name": event, "cwd": str(kiln.root), "session_id": "later"} | fields
    return kiln.run("hook", input=json.dumps(given)).stdout


def test_the_write_that_was_killed_is_settled_whole(untouched):
    assert "interrupted" in untouched.run("history").stderr
    assert "interrupted" not in untouched.run("history").stderr
    text = "".join(untouched.read(name) for name in untouched.names("**/*.md"))
    assert text.count("Slats must not touch") in (0, 2)  # in the journal and the learnings, or in neither
    assert not untouched.names("**/*.lamina-tmp")


@pytest.mark.slow
def test_looking_changes_no_file_and_finds_nothing_unreadable(kiln):
    before = kiln.state()
    for command in ("ls", "context", "review", "note", "graph", "sessions", "instincts", "exercise show"):
        assert "warning" not in kiln.run(*command.split()).stderr
    assert "unreadable" not in by("check", kiln.json("doctor", code=(0, 1)))
    assert kiln.state() == before


def test_every_layer_is_found(kiln):
    layers = {each["layer"] for each in kiln.json("ls")}
    assert layers >= {"status", "exercise", "journal", "learnings", "facts", "skill", "rules", "personal", "notes", "instincts", "archive"}  # fmt: skip


def test_the_workspaces_config_holds(kiln):
    config = kiln.workspace.config
    assert (config.preset, config.status_mode, config.notices) == ("tutor", "rewrite", ())


def test_the_users_config_holds(kiln):
    config = kiln.workspace.user_config
    assert (config.drafter, config.search.keyword_weight, config.notices) == ((("cat",), 45), 0.7, ())


@in_the_app
async def test_the_users_theme_and_keys_hold(kiln):
    async with opened(kiln) as person:
        assert (person.app.services.palette.name, person.app.current_theme.primary.lower()) == ("dusk", "#f0b27a")
        await person.press("ctrl+f")
        assert person.at == "SearchScreen"


def test_the_history_is_whole(kiln):
    history = by("title", kiln.json("history"))
    assert [title for title, entry in history.items() if entry["undone"]] == [
        "Remember “Never open the kiln above 200 °C”"
    ]
    assert (history["Start the skill glazing"]["id"], history["Start the skill glazing"]["time"][:10]) == (
        "5",
        "2026-02-17",
    )
    assert history["Remember “The kiln fires to cone 10.”"]["paths"] == [
        ".lamina/archive/superseded.md",
        "facts/stack.md",
    ]


def test_what_outlived_a_pruned_change_is_kept(kiln):
    assert "2" not in by("id", kiln.json("history"))
    assert [entry.id for entry in History(kiln.workspace).tagged("skill package raku")] == ["2"]


def test_an_undone_change_can_be_redone(kiln):
    kiln.run("redo", "--yes")
    assert "- Never open the kiln above 200 °C\r\n" in kiln.read("CLAUDE.md")


def test_an_old_change_can_be_undone(kiln):
    kiln.run("undo", by("title", kiln.json("history"))["Remember “The kiln fires to cone 10.”"]["id"], "--yes")
    assert "- The kiln fires to cone 6.\n" in kiln.read("facts/stack.md")


def test_undoing_everything_leaves_what_was_written_by_hand(kiln, outside):
    for entry in kiln.json("history"):
        if not entry["undone"]:
            kiln.run("undo", entry["id"], "--yes")

    assert {name: kiln.read(name) for name in kiln.names()} == {
        "CLAUDE.md": "# Rules\r\n\r\n- Keep lines to at most 100 characters.\r\n- Wear gloves at the kiln.\r\n",
        "facts/conventions.md": "\ufeff# Conventions\n\n- Lines are at most 79 characters long.\n- Glaze jars are labelled in 漢字.\n",
        "facts/stack.md": "# Stack\n\n- The kiln fires to cone 6.\n- The wiring is in [the manual](../manual.md).\n",
    }
    assert Folder(kiln.workspace.private_notes).names() == outside.names("claude/skills/**/*") == []


def test_a_wrap_up_goes_on_from_the_last(kiln):
    report = kiln.wrap("## State\n- Glazing has begun\n## Shipped\n- Mixed a celadon\n")
    status = kiln.read("STATUS.md")
    assert ("Glazing has begun" in status, "so far" in status, "Log each firing" in status) == (True, False, True)
    assert report["changes"][0]["path"].startswith("journal/2026-03-03-session-")


def test_the_archive_is_searched(kiln):
    assert "cone 6" in found(kiln, "cone 6", "--layer", "archive")["text"]
    assert found(kiln, "thermocouple", "--layer", "archive")["path"].startswith(".lamina/archive/retired/")


def test_the_exercises_go_on(kiln):
    shown, (past, _) = kiln.json("exercise", "show"), kiln.json("exercise", "history")
    assert (shown["title"], by("file", shown["checklist"])["lecture.md"]["action"]) == ("Pulling walls", "remove")
    assert (past["title"], past["added"]) == (
        "Centring",
        ["A centred lump does not wobble", "Too much water weakens it"],
    )
    assert "does not wobble" in kiln.read(past["summary"])

    for step in ("clear", "restore Centring"):
        kiln.run("exercise", *step.split(), "--yes")
    assert "Brace your elbows" in kiln.read("rag/lecture.md")


def test_the_queue_goes_on(kiln):
    for step in ("clear", "next"):
        kiln.run("exercise", step, "--yes")
    shown = kiln.json("exercise", "show")
    assert (shown["title"], shown["queue"], "foot ring" in kiln.read("rag/brief.md")) == ("Trimming bowls", [], True)


def test_what_was_rejected_stays_rejected(kiln):
    assert "tall vase" not in kiln.run("review").stdout
    (kiln.root / ".lamina" / "reviewed.json").unlink()
    assert "tall vase" in kiln.run("review").stdout


@pytest.mark.slow
def test_what_was_dismissed_stays_dismissed(kiln):
    judge(kiln, "Conflicts", "The limits differ.", "at most 79 characters", "at most 100 characters")
    assert [each["check"] for each in kiln.json("doctor", "--dismissed")] == ["contradiction"]


def test_the_trend_goes_on(kiln):
    assert [each["day"] for each in kiln.json("doctor", "overview")][1:4] == ["2026-02-18", "2026-02-19", "2026-02-20"]


def test_the_inbox_waits(kiln):
    proposal = by("reason", kiln.json("review"))["proposal"]
    kiln.run("review", "accept", proposal["id"], "--yes")
    assert "Kiln shelves get a new coat of wash each spring." in kiln.read(proposal["target"])
    assert "Tested three ash glazes" in kiln.json("wrap", "--dry-run")["draft"]["shipped"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "typed"),
    [
        (["w"], "Typed into the wrap-up"),
        (["n"], "Typed into remember"),
        (["F"], "Typed into the summary"),
        (["N", "n"], "Typed into a note"),
        (["slash"], "tenmoku"),
        (["r", "ctrl+s"], "Reject"),
        (["P", "t"], "Typed into the folder"),
    ],
)
@in_the_app
async def test_typing_comes_back(kiln, keys, typed):
    async with opened(kiln) as person:
        await person.press(*keys)
        assert typed in person.screen


@pytest.mark.slow
@in_the_app
async def test_lines_typed_into_a_merge_come_back(kiln):
    while "blue drawer" not in next(each["title"] for each in kiln.json("history") if not each["undone"]):
        kiln.run("undo", "--yes")
    kiln.write("facts/conventions.md", kiln.read("facts/conventions.md").replace("blue", "red"))
    async with opened(kiln) as person:
        await person.press("u", "m")
        assert "Typed into a merge" in person.screen


def test_sessions_outlive_their_transcripts(kiln):
    sessions = by("title", kiln.json("sessions"))
    assert {"Why did the tenmoku crawl?", "Log the firings", "Slip casting"} <= sessions.keys()
    (block,) = kiln.json("sessions", "show", sessions["Log the firings"]["id"])["blocks"]
    assert (block["reply"], block["files"], block["commands"]) == ("Logged.", ["firings.py"], ["make"])
    assert found(kiln, "tenmoku")["session"] == sessions["Why did the tenmoku crawl?"]["id"]


def test_a_forgotten_session_stays_forgotten(kiln):
    copies = kiln.workspace.data / "sessions"
    (copies / "conversation-2.jsonl.gz").write_bytes((copies / "conversation-1.jsonl.gz").read_bytes())
    assert [each["id"] for each in kiln.json("sessions") if each["title"] == "Slip casting"] == ["conversation-1"]


def test_observations_still_show_their_habit(kiln):
    (instinct,) = (each for each in kiln.json("instincts") if "python -m pytest" in each["action"])
    assert (instinct["confirmed"], (kiln.root / instinct["path"]).is_file()) == (3, True)
    assert all(each["path"].endswith("observations.jsonl") for each in instinct["evidence"])


def test_private_notes_are_whole_and_stay_private(kiln):
    notes = by("title", kiln.json("note"))
    assert (notes["Rent"]["sensitivity"], notes["Copper red"]["sensitivity"]) == ("PRIVATE", "SECRET")
    assert "Half a percent of tin" in kiln.read(notes["Copper red"]["path"])
    assert "añil season" in found(kiln, "rent")["text"]
    assert "añil" not in kiln.run("context", "--about", "studio rent").stdout


def test_links_and_the_index_go_on(kiln):
    assert kiln.json("graph", "reduction")["dependents"] == [{"id": "celadon", "hops": 1}]
    kiln.run("note", "rename", "reduction", "Reducing", "--yes")
    assert "Reduction" not in kiln.read("memory/MEMORY.md")


def test_exports_are_updated_in_place(kiln):
    for export in ("agents", "graph"):
        assert kiln.json("export", export, "--yes")["changes"] == []


@pytest.mark.slow
def test_a_match_marked_harmless_stays_so(kiln):
    assert "secret" not in by("check", kiln.json("doctor", code=(0, 1)))


def test_the_firewall_remembers(kiln, home):
    kiln.run("skill", "pack", "glazing", "--out", home / "again.zip", "--yes")
    packed = zipfile.ZipFile(home / "again.zip").read("glazing/references/suppliers.md").decode()
    assert ("orders@clayworks.test" in packed, "ana.ruiz" in packed) == (True, False)


def test_the_skills_copies_are_known(kiln):
    assert {each["state"] for each in kiln.json("skill", "show", "glazing").values()} == {"current"}


def test_the_connection_holds(kiln):
    assert "Log each firing" in json.loads(fire(kiln, "SessionStart"))["hookSpecificOutput"]["additionalContext"]
    fire(kiln, "PostToolUse", tool_name="Bash", tool_input={"command": "make glaze"})
    assert "make glaze" in (kiln.workspace.data / "observations.jsonl").read_text()

    kiln.run("disconnect", "--yes")
    assert not {".mcp.json", ".claude/settings.json"} & set(kiln.names())


def test_a_lesson_that_was_captured_is_not_captured_again(kiln):
    kiln.run("undo", next(each["id"] for each in kiln.json("history") if each["title"].startswith("Capture")), "--yes")
    fire(
        kiln,
        "Stop",
        last_assistant_message="[LEARN:glaze] Wipe the dust off bisque before glazing\n[LEARN:glaze] Stir it",
    )
    lessons = kiln.read(".claude/learnings/glaze.md")
    assert ("Stir it" in lessons, "Wipe the dust" in lessons) == (True, False)


def test_what_the_hooks_queued_is_done(kiln, outside):
    catch_up(kiln.workspace)
    for name in outside.names("claude/projects/**/*"):
        (outside.root / name).unlink()
    assert "Vacuum the elements" in found(kiln, "blowout", "--layer", "learnings")["text"]
    assert "About a millimetre" in found(kiln, "mishima")["text"]


def test_the_token_and_the_habit_of_committing_hold(kiln, release):
    (kept,) = release.files.root.glob("**/mcp-token.json")
    assert http.token_for(kiln.workspace, renew=False) == json.loads(kept.read_bytes())["token"]
    assert commits_after_wrap_up(kiln.workspace)


def test_sync_goes_on_from_where_it_was(kiln, outside):
    """Without what the last sync agreed on, the other machine's edit would be a conflict."""
    desktop = machine("desktop", Folder(outside.root / "memory.git"))
    desktop.sync("--not-a-credential", desktop.sync(code=1)["error"].split()[-1])
    assert "añil season" in desktop.text()
    desktop.edit("facts/conventions.md", "79 characters", "88 characters")
    desktop.sync()

    assert kiln.json("sync", "--yes")["conflicts"] == []
    desktop.sync()
    for each in (kiln, desktop):
        facts = each.read("facts/conventions.md")
        assert ("88 characters" in facts, "79" in facts, "blue drawer" in facts) == (True, False, True)


def test_publishing_goes_on_where_it_was(kiln, outside):
    kiln.run("note", "retag", "celadon", "INTERNAL", "--yes")
    assert outside.names("public/**/celadon.md")
    kiln.run("publish", "--yes")
    assert not outside.names("public/**/celadon.md")


def test_claude_reads_it_over_mcp(kiln):
    async def asks(client):
        return (await client.call_tool("search", {"query": "tenmoku"})).content[0].text

    assert "The coat was too thick." in with_a_client(kiln, asks)


def test_a_program_written_for_0_1(kiln):
    project = lamina.open_workspace(kiln.root)
    assert project.root == kiln.root

    hit = project.search("blue drawer", layer="facts", limit=1, everywhere=False, semantic=False)[0]
    assert (hit.layer, hit.path, "blue drawer" in hit.text, hit.score > 0) == (
        "facts",
        "facts/conventions.md",
        True,
        True,
    )

    context = project.context(budget=200, audience="code", about="glaze", semantic=False)
    assert 0 < context.tokens <= context.budget == 200
    omission, section = context.omitted[0], context.sections[0]
    assert all(hasattr(omission, name) for name in ("section", "path", "line", "tokens", "reason"))
    assert all(hasattr(section, name) for name in ("key", "title", "tokens", "wanted", "switched_on"))

    plan = project.plan_wrap_up(lamina.Draft(shipped=["Glazed the mugs"], next=["Fire them"]), accept=(), clear=False)
    assert any(file.action == "create" and "+- Glazed the mugs" in file.diff for file in plan.diffs)
    kiln.write("STATUS.md", kiln.read("STATUS.md") + "\n## By hand\n")
    with pytest.raises(lamina.Conflict) as raised:
        project.apply(plan)
    change_id = project.apply(raised.value.merged())
    assert "Fire them" in kiln.read("STATUS.md")

    assert isinstance(project.undo(change_id), lamina.ChangeSet)
    assert "Fire them" not in kiln.read("STATUS.md")
    project.redo()
    assert "Fire them" in kiln.read("STATUS.md")
    with pytest.raises(lamina.UserError) as refused:
        project.undo("999")
    assert "999" in refused.value.message and refused.value.hint
