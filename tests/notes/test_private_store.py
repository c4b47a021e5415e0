import pytest

from tests.doctor_support import DESCRIBED, findings
from tests.notes_support import INDEX, holding, note, remember
from tests.support import SESSION, Folder
from tests.tui.driver import NARROW, in_the_app, opened

RENT = "memory/knowledge/zanzibar-rent.md"


@pytest.fixture
def store(project):
    project.commit("Start")
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.com")
    project.run("note", "private-store", "--yes")
    return project


def test_restricted_notes_stay_and_leave_the_index(store):
    assert remember(store, "Zanzibar rent", "--sensitivity", "PRIVATE") == RENT
    name = remember(store, "Bisque runs on Mondays")
    store.run("note", "retag", name, "SENSITIVE", "--yes")
    store.run("note", "update", RENT, "Zanzibar rent is due in May", "--yes")

    assert "SENSITIVE" in store.read(name) and "May" in store.read(RENT)
    assert "- [" not in store.read(INDEX) and not findings(store, "sensitivity")
    assert not list(store.workspace.private_notes.rglob("*.md"))

    store.run("note", "private-store", "--undo", "--yes")
    assert {each["path"] for each in findings(store, "sensitivity")} == {RENT, name}


def test_they_take_no_way_out(store, home):
    store.write("SKILL.md", DESCRIBED.replace("---\n", "---\nname: kiln\n", 1) + "# Kiln\n\nFire slowly.\n")
    store.write("memory/knowledge/open.md", note("Rent is paid monthly", "Open", "PUBLIC"))
    remember(store, "Zanzibar rent", "--sensitivity", "PRIVATE")
    (public := Folder(home / "public")).root.mkdir()
    public.git("init", "--quiet")
    commands = [
        *(["context"], ["context", "--about", "rent"], ["search", "rent"], ["ls"], ["note"], ["graph"], ["history"]),
        *(["doctor"], ["review"], ["wrap", "--dry-run"], ["undo", "--dry-run"]),
        ["export", "graph", "--yes"],
        ["wrap", "--from", "-", "--commit", "--yes"],
        ["context"],
        ["skill", "pack", "--yes"],
        ["publish", public.root, "--yes"],
    ]
    for command in commands:
        said = store.piped(*command, input=SESSION, code=(0, 1)).output
        assert "zanzibar" not in said.lower(), command
    assert holding("monthly", public.root) and not holding("zanzibar", public.root)
    assert holding("zanzibar", store.root) == [store.root / RENT]
    assert "open.md" in store.git("ls-files") and RENT not in store.git("ls-files")


def test_a_note_that_the_user_committed_is_named_in_no_draft(store):
    remember(store, "Zanzibar rent", "--sensitivity", "PRIVATE")
    store.write("src/kiln.py")
    store.git("add", ".")
    store.git("commit", "--message", "Tidy the kiln's timer")
    said = store.piped("wrap", "--dry-run").output
    assert "timer" in said and "zanzibar" not in said.lower()


def test_the_doctor_takes_a_note_that_was_tagged_by_hand_out_of_the_index(store):
    remember(store, "Zanzibar rent")
    store.write(RENT, store.read(RENT).replace("INTERNAL", "PRIVATE"))
    store.run("doctor", "--fix", "--yes", code=(0, 1))
    assert holding("zanzibar", store.root) == [store.root / RENT]


def test_a_note_in_the_data_folder_moves_in_only_when_it_is_tagged_again(project):
    remember(project, "Zanzibar rent", "--sensitivity", "PRIVATE")
    project.run("note", "private-store", "--yes")
    project.run("note", "update", "zanzibar-rent", "Zanzibar rent is due in May", "--yes")
    assert not holding("zanzibar", project.root)
    project.run("note", "retag", "zanzibar-rent", "PRIVATE", "--yes")
    assert "May" in project.read(RENT)


@pytest.mark.parametrize("own", ["", 'private_stores = ["."]', "private_stores = true", 'private_stores = ["~/other"]'])
def test_only_the_users_config_can_name_a_store(project, user_config, monkeypatch, own):
    monkeypatch.chdir(project.root)
    user_config(own)
    project.write(".lamina/config.toml", f'private_stores = ["{project.root.as_posix()}"]')
    remember(project, "Zanzibar rent", "--sensitivity", "PRIVATE")
    assert not holding("zanzibar", project.root)


def test_a_linked_config_keeps_its_text_and_undo_restores_it(project, home):
    before = '# Mine\nprivate_stores = ["~/brain"]  # the first\n\n[search]\nsemantic = false\n'
    real = Folder(home).write("dotfiles/lamina.toml", before)
    (home / "lamina").mkdir(exist_ok=True)
    (home / "lamina" / "config.toml").symlink_to(real)
    project.run("note", "private-store", "--yes")
    assert real.read_text() == before.replace('"~/brain"', f'"~/brain", "{project.root.as_posix()}"')
    project.run("undo", "--yes")
    assert real.read_text() == before


@pytest.mark.slow
@in_the_app
async def test_the_notes_screen_switches_it_on_at_once_and_undo_switches_it_off(project):
    project.write(RENT, note("Due in May", "Rent", "PRIVATE"))
    async with opened(project, NARROW) as person:
        await person.press("N")
        assert "⚠ PRIVATE" in person.screen
        await person.press("P")
        assert "private_stores" in person.screen and "git can push them" in person.screen
        await person.press("enter")
        assert "Notes  private store" in person.screen and "⚠ PRIVATE" not in person.screen
        await person.press("t")
        assert "In this private store" in person.screen
        await person.press("escape", "u")
        assert "⚠ PRIVATE" in person.screen
