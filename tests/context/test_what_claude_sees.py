"""The screen shows what a session starts with, and what is switched or trimmed there holds."""

import io
import json
from contextlib import redirect_stdout

import pytest

from lamina.agent.hooks import start
from lamina.core.connect.api import connection
from lamina.core.context.api import client_parts, plan_client_switch, text_for_the_screen
from lamina.core.doctor.api import charges_at_start
from lamina.core.errors import UserError
from lamina.core.text.tokens import estimate
from lamina.core.workspace.config import START_PARTS
from tests.support import KEY, tagged
from tests.transcripts import Talk
from tests.tui.driver import NARROW, in_the_app, opened

SETTINGS = ".claude/settings.local.json"
STEPS = "".join(f"- Calibrate probe number {number} against the reference cone\n" for number in range(60))


@pytest.fixture
def kiln(project, now):
    project.commit("Build the frame")
    project.write("STATUS.md", f"# Status\n\n## Next\n{STEPS}")
    project.write("CLAUDE.md", "# Kiln\n\nName every glaze in Latin.\n\n@facts/cones.md\n")
    project.write("facts/cones.md", "- Cone six bends at dusk\n")
    project.write("facts/clay.md", "- The stoneware shrinks by a tenth\n")
    project.write(".claude/skills/raku/SKILL.md", "---\nname: raku\ndescription: Quench pots in sawdust.\n---\n")
    (auto := project.workspace.homes.claude_project(project.root) / "memory").mkdir(parents=True)
    (auto / "MEMORY.md").write_text("- The flue whistles in March\n")
    project.run("connect", "--yes")
    now.passes(minutes=5)
    Talk(project).user("Migrate the firing log").claude("Do not apply the migration yet.")
    now.passes(hours=2)
    return project


def from_the_hook(project):
    """In this process, so that it is on the tests' clock."""
    with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO())):
        start.handle({"source": "startup", "session_id": "a-new-session"}, connection(project.workspace))
        return json.loads(printed.getvalue())["hookSpecificOutput"]["additionalContext"]


def switched_on(project):
    return {each.title: each.switched_on for each in client_parts(project.memory)}


def switch(project, title):
    [part] = [each for each in client_parts(project.memory) if each.title == title]
    project.apply(plan_client_switch(project.memory, part))


async def select(person, title):
    await person.press("slash")
    await person.type(f"{title}\n")


@in_the_app
async def test_the_screen_copies_the_hooks_own_text_and_adds_up_as_the_doctor_does(kiln):
    async with opened(kiln) as person:
        await person.press("c")
        assert person.app.clipboard == from_the_hook(kiln)
        assert "Do not apply the migration yet." in person.app.clipboard
        assert f"about {sum(each.tokens for each in charges_at_start(kiln.memory)):,} tokens" in person.screen
        for title in ("CLAUDE.md", "@facts/cones.md", "Auto memory", "Skill: raku"):
            assert f"☑ {title}" in person.screen

        await select(person, "Auto memory")
        assert "The flue whistles in March" in person.screen

        await person.press("tab", "enter")
        assert person.app.clipboard == kiln.json("context")["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "words"),
    [("Where the last", "Do not apply"), ("Status", "probe number 0"), ("Facts and notes", "stoneware shrinks")],
)
@in_the_app
async def test_a_part_that_is_switched_off_stays_out_of_the_hooks_text_until_it_is_on_again(kiln, title, words):
    whole = from_the_hook(kiln)
    assert words in whole
    async with opened(kiln, NARROW) as person:
        await person.press("c")
        await select(person, title)
        await person.press("space", "enter")
    assert words not in from_the_hook(kiln)
    assert words in kiln.json("context")["text"]

    async with opened(kiln, NARROW) as person:
        await person.press("c")
        assert (person.app.clipboard, f"☐ {title}" in person.screen) == (from_the_hook(kiln), True)
        await select(person, title)
        await person.press("space", "enter")
    assert from_the_hook(kiln) == whole


@pytest.mark.slow
@in_the_app
async def test_five_keys_that_the_screen_shows_trim_the_status_and_undo_takes_it_back(kiln):
    whole = from_the_hook(kiln)
    async with opened(kiln, NARROW) as person:
        await person.press("c", "down")
        assert "o Trim" in person.screen.splitlines()[-1]
        await person.press("o", "enter", "enter")
        trimmed = from_the_hook(kiln)
        assert estimate(trimmed) < estimate(whole)
        assert ("probe number 0 " in trimmed, "probe number 59" in trimmed) == (True, False)
        assert "STATUS.md" in trimmed.partition("## Not included")[2]

        await person.press("u")
    assert from_the_hook(kiln) == whole


@in_the_app
async def test_trimming_a_rules_file_opens_the_doctors_screen(kiln):
    async with opened(kiln) as person:
        await person.press("c")
        await select(person, "CLAUDE.md")
        await person.press("o")
        assert person.at == "TrimScreen"


@pytest.mark.parametrize(("has_a_session", "reader"), [(False, "A chat"), (True, "Claude Code")])
@in_the_app
async def test_without_a_connection_the_sessions_tell_who_reads(project, has_a_session, reader):
    project.write("STATUS.md", "# Status\n\n## Next\n- Fire it\n")
    if has_a_session:
        Talk(project).user("Fire it").claude("It is hot.")
    async with opened(project) as person:
        await person.press("c")
        assert f"─ {reader} · " in person.screen
        assert "Lamina sends" not in person.screen


@in_the_app
async def test_no_credential_secret_file_or_import_that_is_no_memory_is_shown(kiln):
    kiln.write("CLAUDE.md", f"# Kiln\n\nThe key is {KEY}\n\n@config.json\n")
    kiln.write("config.json", '{"door": "opensesame"}\n')
    kiln.write(".claude/rules/vault.md", tagged("SECRET", "The safe is behind the kiln"))
    async with opened(kiln) as person:
        await person.press("c")
        for title, hidden in (("CLAUDE.md", KEY[-12:]), ("@config.json", "opensesame"), ("vault.md", "behind the")):
            await select(person, title)
            assert f"{title} ─" in person.screen
            assert hidden not in person.screen


@pytest.mark.parametrize("title", ["CLAUDE.md", "@facts/cones.md", "Auto memory", "Skill: raku"])
def test_switching_what_the_client_loads_changes_only_its_local_settings_and_comes_back(kiln, title):
    def paid():
        return sum(each.tokens for each in charges_at_start(kiln.memory))

    def files():
        return {name: now for name, now in kiln.state().items() if name != ".git/info/exclude"}

    before, cost = files(), paid()
    switch(kiln, title)
    assert not switched_on(kiln)[title]
    assert paid() < cost
    assert [name for name, now in files().items() if before.get(name) != now] == [SETTINGS]
    assert "settings.local" not in kiln.git("status", "--porcelain", "--untracked-files=all")

    switch(kiln, title)
    assert files() == before


def test_an_import_is_off_with_the_file_that_imports_it(kiln):
    switch(kiln, "CLAUDE.md")
    assert not switched_on(kiln)["@facts/cones.md"]
    with pytest.raises(UserError, match=r"because CLAUDE\.md is"):
        switch(kiln, "@facts/cones.md")


def test_the_teams_settings_count_and_are_overruled_where_they_can_be(kiln):
    team = {"claudeMdExcludes": ["**/facts/*.md", "/*/CLAUDE.md"], "autoMemoryEnabled": False}
    kiln.write(".claude/settings.json", json.dumps(team | {"skillOverrides": {"raku": "off"}}))
    titles = ("CLAUDE.md", "@facts/cones.md", "Auto memory", "Skill: raku")
    assert [switched_on(kiln)[each] for each in titles] == [True, False, False, False]

    switch(kiln, "Auto memory")
    switch(kiln, "Skill: raku")
    with pytest.raises(UserError, match=r"in \.claude/settings\.json"):
        switch(kiln, "@facts/cones.md")
    assert [switched_on(kiln)[each] for each in titles] == [True, False, True, True]


def test_a_switch_survives_disconnecting(kiln):
    switch(kiln, "Skill: raku")
    kiln.run("disconnect", "--yes")
    assert json.loads(kiln.read(SETTINGS)) == {"skillOverrides": {"raku": "user-invocable-only"}}


def test_a_wrong_start_setting_is_reported_and_the_others_hold(kiln):
    kiln.write(".lamina/config.toml", '[start]\nstatus = "no"\nfacts = false\njournal = true\nindex = -1\nrest = 3\n')
    config = kiln.workspace.config
    assert config.start == {START_PARTS["facts"]: 0}
    assert [each.message.split()[0] for each in config.notices] == ["start.status", "start.index", "start.rest"]


def test_a_parent_folders_instructions_are_listed_and_switch_agents_md_off(project):
    project.write("AGENTS.md", "Stack shelves crosswise.\n")
    assert switched_on(project) == {"AGENTS.md": True}

    (above := project.root.parent / "CLAUDE.md").write_text(f"Fire on Fridays. The key is {KEY}\n")
    [part] = client_parts(project.memory)
    shown = text_for_the_screen(project.memory, part)
    assert (part.title, "on Fridays" in shown, KEY in shown) == (above.as_posix(), True, False)

    switch(project, part.title)
    assert switched_on(project) == {part.title: False}


def test_the_skills_of_this_projects_plugins_are_listed_and_switched_together(project, home):
    claude, installs = project.workspace.homes.claude, {"broken@shop": [7, {"installPath": 7}]}
    for name, scope in (("glazes", {}), ("elsewhere", {"projectPath": str(home / "other")})):
        for skill, header in (("celadon", ""), ("tenmoku", ""), ("by-hand", "disable-model-invocation: true\n")):
            (folder := claude / "plugins" / name / "skills" / skill).mkdir(parents=True)
            (folder / "SKILL.md").write_text(f"---\ndescription: Mix {skill}.\n{header}---\nThe recipe.\n")
        installs[f"{name}@shop"] = [{"installPath": str(claude / "plugins" / name), **scope}]
    (claude / "plugins" / "installed_plugins.json").write_text(json.dumps({"version": 2, "plugins": installs}))
    (claude / "settings.json").write_text(json.dumps({"enabledPlugins": dict.fromkeys(installs, True)}))

    [part] = client_parts(project.memory)
    assert (part.title, part.switched_on) == ("Plugin: glazes", True)
    assert text_for_the_screen(project.memory, part) == "- celadon Mix celadon.\n- tenmoku Mix tenmoku.\n"

    switch(project, part.title)
    assert json.loads(project.read(SETTINGS)) == {"enabledPlugins": {"glazes@shop": False}}
    assert switched_on(project) == {part.title: False}
    switch(project, part.title)
    assert (switched_on(project), (project.root / SETTINGS).exists()) == ({part.title: True}, False)
