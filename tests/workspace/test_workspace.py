import os

import pytest

from lamina.core.workspace import patterns
from lamina.core.workspace.discovery import discover_status
from lamina.core.workspace.homes import claude_slug
from lamina.core.workspace.workspace import Workspace
from tests.support import SESSION, Folder

PLACES = {
    "status": "STATUS.md .claude/Status.md docs/status.md docs/spec/PROGRESS.md memory-bank/activeContext.md compact.md task.md "
    "app/api/HANDOFF.md docs/handoffs/HANDOFF-main-2026-03-02.md journal/STATUS.md memory/status.md",
    "journal": "journal/2026-03-02.md docs/journal/001-x.md .claude/sessions/a.md .claude/session-logs/a.md "
    "docs/bitacora/2026/01/a.md Bitácora.md reports/session_logs/a.md",
    "learnings": ".claude/learnings/a.md docs/LESSONS.md docs/lessons/a.md Corrections/a.md memory-bank/raw_reflection_log.md",
    "facts": "facts/stack.md memory/facts/a.md memory-bank/projectBrief.md memory-bank/extra/a.md",
    "skill": ".claude/skills/a/SKILL.md .claude/skills/a/references/sessions/Topic_x.md SKILL.md",
    "rules": "CLAUDE.md .claude/CLAUDE.md AGENTS.md PROJECT.md .claude/rules/deep/a.md web/CLAUDE.md",
    "personal": "CLAUDE.local.md web/CLAUDE.local.md",
    "notes": "memory/user/a.md brain-memory/agent-memory/index.md .claude/memory/MEMORY.md MEMORY.md .claude/agent-memory/a/b.md",
    "instincts": ".claude/homunculus/instincts/personal/a.md .claude/homunculus/instincts/inherited/a.yaml",
    "archive": ".lamina/archive/exercises/x/a.py docs/_archive/bitacora/2025/a.md",
    None: "README.md docs/guide.md rag/brief.md lessons/01-loops.md projects/a/notes.md node_modules/x/CLAUDE.md "
    ".claude/commands/handoff.md .claude/homunculus/README.md .lamina/inbox/a.md src/status.md journal/entry.py",
}


@pytest.mark.parametrize(
    ("name", "layer"), [(name, layer) for layer, names in PLACES.items() for name in names.split()]
)
def test_each_file_is_found_in_its_layer(project, name, layer):
    project.write(name)
    assert project.layers().get(name) == layer


def test_the_tutor_layout_is_known_by_its_skill(project):
    expected = {
        "tutor/SKILL.md": "skill",
        "tutor/referencias/sesiones/Tema_1.md": "skill",
        "tutor/bitacora.md": "journal",
        "tutor/compact.md": "status",
        "tutor/claude.md": "rules",
    }
    for name in (*expected, "tutor/origin/SKILL.md"):
        project.write(name)
    assert project.layers() == expected


def test_people_and_projects_folders_are_notes_when_they_stand_together(project):
    for name in ("People/ana.md", "Projects/kiln.md"):
        project.write(name)
    assert set(project.layers().values()) == {"notes"}
    assert len(project.layers()) == 2


def test_a_memory_file_is_learnings_or_an_index_by_its_content(project):
    project.write("MEMORY.md", "[LEARN:tests] Run them\n")
    assert project.layers() == {"MEMORY.md": "learnings"}
    project.write("MEMORY.md", "- [Limits](kiln_limits.md) — top temperature\n")
    project.write("kiln_limits.md")
    assert project.layers() == {"MEMORY.md": "notes", "kiln_limits.md": "notes"}


def test_ignored_build_folders_are_skipped_but_ignored_memory_is_not(project):
    project.write(".gitignore", "dist/\n.claude/\njournal/\nSTATUS.md\n")
    project.write("web/.gitignore", "/out\n")
    for name in ("dist/CLAUDE.md", "web/out/HANDOFF.md", ".claude/learnings/a.md", "journal/a.md", "STATUS.md"):
        project.write(name)
    assert set(project.layers()) == {".claude/learnings/a.md", "journal/a.md", "STATUS.md"}


def test_the_users_own_memory_is_listed_by_absolute_path(project, home):
    own = Folder(home / "claude")
    paths = [
        own.write(name)
        for name in ("CLAUDE.md", f"projects/{claude_slug(project.root)}/memory/MEMORY.md", "skills/glaze/SKILL.md")
    ]
    own.write("projects/-other/memory/MEMORY.md")
    assert project.layers() == dict(zip(map(str, paths), ["personal", "personal", "skill"], strict=True))


def test_the_root_is_the_nearest_marked_folder(project):
    deep = project.write("src/deep/a.py").parent
    assert Workspace.at(deep).root == deep
    (project.root / ".git").mkdir()
    assert Workspace.at(deep).root == project.root
    (deep.parent / ".lamina").mkdir()
    assert Workspace.at(deep).root == deep.parent


def test_the_config_moves_layers_and_sets_budgets(project):
    project.write(
        ".lamina/config.toml", '[paths]\njournal = "notes/log"\nstatus = "NOW.md"\n[budgets]\ncontext_tokens = 60\n'
    )
    project.wrap()
    assert project.layers()["notes/log/2026-03-04-session-1.md"] == "journal"
    assert project.layers()["NOW.md"] == "status"
    assert 0 < project.json("context")["tokens"] <= 60


@pytest.mark.parametrize(
    "config",
    ["[paths", "paths = 3", "[budgets]\nstatus_words = -1", 'preset = "x"', "[paths]\nstatus = 7", b"\xff\xfe\x00"],
)
def test_a_bad_config_is_named_and_the_defaults_apply(project, config):
    project.write(".lamina/config.toml", config)
    project.write("STATUS.md")
    result = project.run("ls")
    assert "STATUS.md" in result.stdout
    assert ".lamina/config.toml" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("STATUS.md", b"\x00\x01\x02\x00\x00\xff" * 9, "binary"),
        ("STATUS.md", b"---\nname: [\n---\nx", "YAML"),
        ("STATUS.md", "Año ñ".encode()[:-1], "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_listed_with_a_warning(project, name, content, cause):
    project.write(name, content)
    result = project.run("ls")
    assert name in result.stdout
    assert f"warning: {name}" in result.stderr
    assert cause in result.stderr


def test_pipes_and_link_loops_do_not_hang_the_walk(project):
    project.write("facts/a.md")
    os.mkfifo(project.root / "STATUS.md")
    (project.root / "facts" / "loop").symlink_to(project.root / "facts")
    (project.root / "CLAUDE.md").symlink_to("CLAUDE.md")
    assert project.layers() == {"facts/a.md": "facts"}


class TestAnUntrustedWorkspace:
    @pytest.fixture
    def outside(self, tmp_path):
        folder = Folder(tmp_path.resolve() / "outside")
        folder.write("STATUS.md", "zebra\n")
        return folder

    def check_contained(self, project, outside):
        before = outside.state()
        for arguments in (["context"], ["search", "zebra"], ["ls", "--json"]):
            assert "zebra" not in project.run(*arguments).stdout
        for arguments in (
            ["wrap", "--from", "-"],
            ["init"],
            ["remember", "x", "--to", "facts"],
            ["remember", "x", "--to", "rules"],
            ["exercise", "clear"],
        ):
            project.run(*arguments, "--yes", input=SESSION, code=(0, 1))
        assert outside.state() == before

    @pytest.mark.parametrize(
        "name",
        [
            "STATUS.md",
            "CLAUDE.md",
            "journal",
            "facts",
            ".claude",
            ".lamina",
            ".lamina/archive",
            ".lamina/config.toml",
            ".lamina/exercise.json",
        ],
    )
    def test_cannot_link_out(self, project, outside, name):
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).symlink_to(outside.root / "STATUS.md" if "." in name[1:] else outside.root)
        self.check_contained(project, outside)

    @pytest.mark.parametrize("layer", ["status", "journal", "facts", "exercise", "rules"])
    @pytest.mark.parametrize("absolute", [False, True])
    def test_cannot_configure_a_path_out(self, project, outside, layer, absolute):
        target = f"{outside.root if absolute else '../outside'}{'/STATUS.md' if layer == 'status' else ''}"
        project.write(".lamina/config.toml", f'[paths]\n{layer} = "{target}"\n')
        self.check_contained(project, outside)

    @pytest.mark.parametrize("folder", ["../outside", ".git", "."])
    def test_cannot_name_any_folder_as_the_exercise(self, project, outside, folder):
        project.write(".git/config", "zebra")
        project.write(".lamina/exercise.json", f'{{"folder": "{folder}"}}')
        self.check_contained(project, outside)
        assert project.read(".git/config") == "zebra"

    @pytest.mark.parametrize("target", [".env", ".git/hooks/pre-commit.md"])
    def test_cannot_dress_another_file_as_memory(self, project, outside, target):
        (project.root / "STATUS.md").symlink_to(project.write(target, "zebra\n"))
        self.check_contained(project, outside)
        assert project.read(target) == "zebra\n"

    def test_cannot_make_git_run_a_command(self, project, tmp_path):
        project.commit("Start")
        marker = tmp_path / "ran"
        project.write(".gitattributes", "* filter=trap diff=trap\n")
        for key in (
            "core.fsmonitor",
            "filter.trap.clean",
            "filter.trap.process",
            "diff.trap.textconv",
            "core.pager",
            "gpg.program",
        ):
            project.git("config", key, f"touch {marker}; cat")
        project.git("config", "log.showSignature", "true")
        os.utime(project.write("src/kiln.py", "# Stark\n"))

        assert project.json("wrap", "--dry-run")["draft"]["shipped"][0] == "Start"
        assert not marker.exists()

    def test_reaches_a_folder_that_the_users_own_config_names(self, project, outside, home):
        (project.root / "facts").symlink_to(outside.root)
        Folder(home).write("lamina/config.toml", f'[outside_folders]\n"{project.root}" = ["{outside.root}"]\n')
        assert "zebra" in project.run("context").stdout


@pytest.mark.parametrize("name", ["config.TOML", "Config.toml"])
def test_a_config_in_another_case_is_named(project, home, name):
    project.write(f".lamina/{name}", 'language = "es"\n')
    Folder(home).write(f"lamina/{name}", 'theme = "lamina-light"\n')
    assert [name in notice.message for notice in project.memory.discovery.notices] == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        '[outside_folders]\n"~no-such-user/kiln" = ["a"]',
        '[outside_folders]\n"a\\u0000" = ["a"]',
        '[outside_folders]\n"{root}" = ["~no-such-user", "a\\u0000"]',
        '[drafter]\ncommand = ["a\\u0000"]',
    ],
)
def test_a_path_that_cannot_exist_in_the_users_config_grants_nothing(project, user_config, text):
    user_config(text.format(root=project.root))
    assert (project.workspace.user_config.outside_folders, project.workspace.user_config.drafter) == ((), None)


@pytest.mark.parametrize("folder", patterns.STATUS_FOLDERS)
def test_the_first_glance_finds_a_status_in_each_usual_folder(project, folder):
    project.write(f"{folder}STATUS.md")
    assert [file.name for file in discover_status(project.workspace).files] == [f"{folder}STATUS.md"]


@pytest.mark.parametrize("data_is_inside", [False, True])
def test_a_private_note_has_the_name_that_it_would_have_in_the_project(project, monkeypatch, data_is_inside):
    if data_is_inside:
        monkeypatch.setenv("LAMINA_HOME", str(project.root / "own"))
    workspace = project.workspace
    places = (workspace.root, workspace.private_notes)
    assert [workspace.name_in_the_project(top / "memory/a.md") for top in places] == ["memory/a.md"] * 2
