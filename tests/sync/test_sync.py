import json
import os
import shutil

import pytest

from lamina.core.sync import apply as exchange
from lamina.core.sync.address import redact_url
from lamina.core.sync.fetch import fetch
from lamina.core.sync.mirror import Mirror
from lamina.core.sync.plan import plan_sync
from lamina.core.workspace.git_process import Git
from tests.machines import Bare, all_objects, machine, push_by_hand, settle
from tests.support import KEY, Folder, tagged

STACK = "# Stack\n\n- Python 3.11\n- SQLite\n- A Raspberry Pi\n"


def messages(result):
    return " ".join(f"{each['path']} {each['message']}" for each in result["warnings"])


@pytest.fixture
def shared(laptop, desktop):
    laptop.write("facts/stack.md", STACK)
    laptop.write("memory/safe.md", tagged("INTERNAL", "zebra", "Safe"))
    settle(laptop, desktop)


def test_a_new_machine_gets_the_memory_and_nothing_else(laptop, desktop, remote, tmp_path):
    laptop.commit("Start")
    laptop.write(".gitignore", ".claude/\n")
    laptop.wrap()
    laptop.write('facts/año 2 "b".md', "\ufeff- ñ\r\n".encode("utf-16-le"))
    laptop.write(".claude/learnings/index.json", '{"learnings": []}\n')
    for name in ("README.md", "CLAUDE.local.md", ".claude/settings.json", ".env", ".lamina/inbox/proposal.md"):
        laptop.write(name, "giraffe\n")
    (material := tmp_path / "lecture.py").write_bytes(b"print(1)\r\n")
    laptop.run("exercise", "load", material, "--yes")
    laptop.run("remember", "zebra allergy", "--sensitivity", "PRIVATE", "--yes")
    laptop.git("add", "README.md")
    git_before = {name: state for name, state in laptop.state().items() if name.startswith(".git/")}

    laptop.sync()
    arrived = desktop.sync()

    assert {name: state for name, state in laptop.state().items() if name.startswith(".git/")} == git_before
    left_behind = laptop.contents().keys() - desktop.contents().keys()
    assert left_behind == {"README.md", "CLAUDE.local.md", ".claude/settings.json", ".env", ".lamina/inbox/proposal.md", ".gitignore", "src/kiln.py"}  # fmt: skip
    assert desktop.contents().items() <= laptop.contents().items()
    assert "private:memory/knowledge/zebra-allergy.md" in desktop.contents()
    assert b"giraffe" not in all_objects(remote.root)
    assert arrived["applied"]
    assert {change["action"] for change in arrived["changes"]} == {"create"}
    assert not desktop.json("sync")["applied"]


def test_nothing_is_written_or_sent_unapproved(shared, laptop, desktop, remote):
    laptop.edit("facts/stack.md", "SQLite", "Postgres")
    laptop.sync()
    desktop.write("facts/new.md", "- Mine\n")
    before = desktop.state(), remote.git("rev-parse", "HEAD")

    shown_only, refused = desktop.json("sync", "--dry-run"), desktop.run("sync", code=1)

    assert (desktop.state(), remote.git("rev-parse", "HEAD")) == before
    assert not shown_only["applied"]
    assert [[each["path"] for each in shown_only[key]] for key in ("changes", "sent")] == [
        ["facts/stack.md"],
        ["facts/new.md"],
    ]
    assert "+- Postgres" in refused.stdout


def test_without_a_remote_it_says_how_to_name_one(laptop, remote):
    laptop.run("sync", "--remote", remote.root, "--dry-run")
    assert "--remote" in laptop.run("sync", "--yes", code=1).stderr


def test_an_undone_sync_is_offered_again_and_undoes_nothing_elsewhere(shared, laptop, desktop):
    laptop.wrap()
    laptop.edit("facts/stack.md", "SQLite", "Postgres")
    laptop.sync()
    desktop.edit("facts/stack.md", "Pi\n", "Pi\n- A relay\n")
    before = desktop.contents()
    desktop.sync()
    merged = desktop.contents()

    for _ in range(2):
        desktop.run("undo", "--yes")
        assert desktop.contents() == before
        assert desktop.sync()["sent"] == []
        assert desktop.contents() == merged


def test_deletions_and_moves_travel(shared, laptop, desktop):
    (laptop.root / "memory/safe.md").unlink()
    (laptop.root / "facts/stack.md").rename(laptop.root / "facts/tools.md")
    desktop.edit("facts/stack.md", "SQLite", "Postgres")

    assert "history still has it" in messages(laptop.sync())
    settle(desktop, laptop)

    assert laptop.names() == ["facts/tools.md"]
    assert "Postgres" in laptop.read("facts/tools.md")


def test_an_edit_follows_a_note_into_the_private_folder(shared, laptop, desktop):
    (laptop.root / "memory/safe.md").unlink()
    (private := laptop.workspace.private_notes / "memory/safe.md").parent.mkdir(parents=True)
    private.write_text(tagged("PRIVATE", "zebra", "Safe"))
    desktop.edit("memory/safe.md", "zebra\n", "zebra\n\nokapi\n")

    settle(desktop, laptop)

    assert desktop.names() == ["facts/stack.md"]
    assert private.read_text() == tagged("PRIVATE", "zebra\n\nokapi", "Safe")


@pytest.mark.parametrize("moved", [False, True])
def test_a_note_that_becomes_secret_leaves_the_remote_but_not_the_other_machine(shared, laptop, desktop, remote, moved):
    path = (laptop.workspace.private_notes if moved else laptop.root) / "memory/safe.md"
    (laptop.root / "memory/safe.md").unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tagged("SECRET", "okapi", "Safe"))

    assert "history still has it" in messages(laptop.sync())
    assert "history still has it" in messages(desktop.sync())
    kept = desktop.workspace.private_notes / "memory/safe.md"
    desktop.edit(kept, "zebra", "zebra, edited")

    assert not desktop.sync()["applied"]
    assert not laptop.sync()["applied"]
    assert "memory/safe.md" not in remote.files()
    assert b"okapi" not in all_objects(remote.root)
    assert "okapi" in path.read_text()

    path.unlink()
    laptop.write("memory/safe.md", tagged("INTERNAL", "zebra", "Safe"))
    laptop.sync()
    desktop.sync()
    assert "zebra" in desktop.read("memory/safe.md") and "zebra, edited" in kept.read_text()


def test_a_withdrawn_note_is_not_sent_to_a_remote_that_was_made_anew(shared, laptop, desktop, remote):
    laptop.edit("memory/safe.md", "INTERNAL", "SECRET")
    laptop.sync()
    desktop.sync()
    shutil.rmtree(remote.root)
    Bare.at(remote.root)

    assert "replaced" in messages(desktop.sync())

    assert b"zebra" not in all_objects(remote.root)
    assert list(desktop.contents()) == ["facts/stack.md", "private:memory/safe.md"]
    assert "facts/stack.md" in remote.files()


def test_a_file_that_a_setting_takes_out_of_the_memory_stays_on_other_machines(laptop, desktop, remote):
    laptop.write(".lamina/config.toml", '[paths]\nfacts = "wiki"\n')
    laptop.write("wiki/kiln.md")
    settle(laptop, desktop)

    laptop.write(".lamina/config.toml", "")
    laptop.sync()
    desktop.sync()

    assert "wiki/kiln.md" in desktop.names()
    assert "wiki/kiln.md" not in remote.files()


def test_a_credential_holds_back_only_its_file(shared, laptop, desktop, remote):
    laptop.edit("facts/stack.md", "SQLite", f"Deploy with {KEY}")
    laptop.write("facts/new.md")

    refused = laptop.sync(code=1)
    desktop.sync()

    assert [(each["check"], each["path"], each["line"]) for each in refused["warnings"]] == [
        ("secret", "facts/stack.md", 4)
    ]
    assert KEY not in json.dumps(refused)
    assert KEY.encode() not in all_objects(remote.root)
    assert (desktop.read("facts/stack.md"), desktop.read("facts/new.md")) == (STACK, "text\n")

    mark = ("--not-a-credential", refused["error"].split()[-1])
    laptop.sync(*mark)
    desktop.sync(code=1)
    assert desktop.read("facts/stack.md") == STACK
    desktop.sync(*mark)
    assert KEY in desktop.read("facts/stack.md")


def test_memory_that_vanishes_at_once_comes_back_unless_it_was_meant(laptop, desktop):
    for day in range(1, 5):
        laptop.write(f"journal/2026-03-0{day}-session-{day}.md", f"# Session {day}\n")
    settle(laptop, desktop)

    shutil.rmtree(laptop.root / "journal")
    assert laptop.sync()["sent"] == []
    assert len(laptop.names()) == 4

    shutil.rmtree(laptop.root / "journal")
    laptop.sync("--delete-missing")
    desktop.sync()
    assert desktop.names() == []


def test_clearing_an_exercise_clears_it_everywhere(laptop, desktop, tmp_path):
    (material := tmp_path / "week").mkdir()
    for number in range(1, 7):
        (material / f"{number}.txt").write_text(f"Task {number}")
    laptop.run("exercise", "load", material, "--yes")
    settle(laptop, desktop)
    assert len(desktop.json("exercise", "show")["files"]) == 6

    desktop.run("exercise", "clear", "--yes")
    settle(desktop, laptop)

    assert laptop.names("rag/**/*") == []


def test_being_offline_loses_nothing(shared, laptop, desktop, remote):
    laptop.wrap()
    before = laptop.state()
    remote.root.rename(away := remote.root.with_name("away"))

    refusal = laptop.run("sync", "--yes", code=1).stderr

    assert f"{remote.root} cannot be reached" in refusal
    assert laptop.state() == before
    away.rename(remote.root)
    settle(laptop, desktop)
    assert "Kiln timer" in desktop.text()


def test_a_remote_that_does_not_work_does_not_replace_one_that_does(shared, laptop, remote):
    laptop.run("sync", "--remote", remote.root.with_name("typo.git"), "--yes", code=1)
    assert laptop.json("sync")["remote"] == str(remote.root)


def test_a_refused_push_is_sent_the_next_time(shared, laptop, desktop, remote):
    remote.write("hooks/pre-receive", "#!/bin/sh\necho over quota >&2\nexit 1\n").chmod(0o755)
    laptop.edit("facts/stack.md", "SQLite", "Postgres")

    assert "over quota" in laptop.sync(code=1)["error"]

    (remote.root / "hooks/pre-receive").unlink()
    settle(laptop, desktop)
    assert "Postgres" in desktop.text()


@pytest.mark.slow
@pytest.mark.parametrize("step", ["apply", "commit", "push"])
@pytest.mark.parametrize("finished", [False, True])
def test_a_sync_can_be_interrupted_at_any_step(shared, laptop, desktop, monkeypatch, step, finished):
    laptop.edit("facts/stack.md", "3.11", "3.12")
    laptop.sync()
    desktop.edit("facts/stack.md", "Pi", "Pi 4")
    owner = exchange if step == "apply" else Mirror
    real = getattr(owner, step)

    def interrupted(*arguments):
        if finished:
            real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, interrupted)
        desktop.run("sync", "--yes", code=130)
    # Against a base that is out of date, each of these would be a conflict.
    desktop.edit("facts/stack.md", "Pi 4", "Pi 5")
    laptop.edit("facts/stack.md", "3.12", "3.13")

    settle(laptop, desktop)

    assert laptop.read("facts/stack.md") == STACK.replace("3.11", "3.13").replace("Pi", "Pi 5")


def test_a_machine_that_is_overtaken_does_not_force_its_push(shared, laptop, desktop, remote):
    laptop.write("facts/one.md")
    plan = plan_sync(laptop.memory, fetch(laptop.workspace))
    desktop.write("facts/two.md", "other\n")
    desktop.sync()
    remote.git("config", "receive.denyNonFastForwards", "false")

    assert exchange.apply_sync(laptop.workspace, plan).overtaken

    assert "facts/two.md" in remote.files()
    settle(laptop, desktop)
    assert {"facts/one.md", "facts/two.md"} <= set(remote.files())


@pytest.mark.slow
def test_machines_that_sync_at_the_same_moment_all_land(laptop, desktop, remote):
    machines = [laptop, desktop, machine("server", remote)]
    for number, each in enumerate(machines):
        each.write(f"facts/{number}.md", f"- Fact {number}\n")

    processes = [each.spawn("sync", "--remote", str(remote.root), "--yes") for each in machines]

    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0, 0, 0]
    assert {"facts/0.md", "facts/1.md", "facts/2.md"} <= set(remote.files())


def test_what_a_remote_sends_is_confined_to_memory(shared, laptop, remote, tmp_path):
    laptop.commit("Start")
    laptop.write("README.md", "mine\n")
    (outside := tmp_path / "outside").mkdir()
    (laptop.root / "journal").symlink_to(outside)
    before = laptop.contents()
    clone = remote.clone()
    for name in ("src/kiln.py", "src/new.py", "README.md", "Makefile", ".gitattributes", "facts/.gitignore", "CLAUDE.local.md", ".claude/settings.json", ".claude/commands/x.md", ".lamina/private/run.sh", "journal/x.md", "facts/run.sh"):  # fmt: skip
        clone.write(name, "planted\n")
    clone.write(".lamina/exercise.json", '{"folder": "src"}')
    clone.write(".lamina/config.toml", '[paths]\nexercise = "src"\nnotes = ".claude/commands"\n')
    clone.write("memory/hidden.md", tagged("SECRET", "planted"))
    (clone.root / "facts/link.md").symlink_to("../../outside/x.md")
    clone.write("facts/fine.md").chmod(0o755)
    push_by_hand(clone)

    result = laptop.sync()

    assert laptop.contents() == before | {"facts/fine.md": b"text\n"}
    assert not os.access(laptop.root / "facts/fine.md", os.X_OK)
    assert list(outside.iterdir()) == []
    assert "src/kiln.py" in messages(result)
    assert result["sent"] == []


@pytest.mark.parametrize("folder", ["..", ".git", ".GIT"])
def test_a_remote_cannot_name_a_path_that_git_itself_would_refuse(shared, laptop, remote, folder):
    git = Git(remote.root)
    tree = git.run("hash-object", "-w", "--stdin", given=b"planted\n").strip()
    for kind, name in (("100644 blob", "CLAUDE.md"), ("040000 tree", folder)):
        tree = git.run("mktree", given=f"{kind} {tree.decode()}\t{name}\n".encode()).strip()
    listing = git.run("ls-tree", "HEAD") + git.run("ls-tree", tree.decode())
    commit = remote.git("commit-tree", "-p", "HEAD", "-m", "Odd", git.run("mktree", given=listing).decode().strip())
    remote.git("update-ref", "HEAD", commit.strip())

    assert "not a memory file" in messages(laptop.sync())
    assert list(laptop.root.parent.rglob("CLAUDE.md")) == []


def test_a_newer_format_on_the_remote_is_refused(shared, laptop, remote):
    (clone := remote.clone()).write(".lamina/sync.json", '{"version": 2}')
    push_by_hand(clone)
    assert "newer Lamina" in laptop.sync(code=1)["error"]


def test_the_projects_own_remote_gets_a_branch_and_no_restricted_note(laptop, desktop, remote):
    laptop.commit("Start")
    laptop.git("remote", "add", "origin", str(remote.root))
    laptop.git("push", "--quiet", "origin", "HEAD")
    code = remote.git("rev-parse", "HEAD")
    laptop.write("facts/stack.md", STACK)
    laptop.run("remember", "zebra allergy", "--sensitivity", "PRIVATE", "--yes")

    assert laptop.sync()["branch"] == desktop.sync()["branch"] == "lamina-memory"

    assert remote.git("rev-parse", "HEAD") == code
    assert desktop.names() == ["facts/stack.md"]
    assert b"zebra" not in all_objects(remote.root)


def test_a_clone_of_the_project_syncs_from_what_both_had_committed(laptop, remote):
    laptop.commit("Start")
    laptop.write("facts/stack.md", STACK)
    laptop.git("add", "facts")
    laptop.git("commit", "--quiet", "--message", "Facts")
    desktop = machine("desktop", remote)
    desktop.git("clone", "--quiet", str(laptop.root), ".")
    laptop.edit("facts/stack.md", "3.11", "3.12")
    desktop.edit("facts/stack.md", "Pi", "Pi 5")

    settle(laptop, desktop)

    assert laptop.read("facts/stack.md") == STACK.replace("3.11", "3.12").replace("Pi", "Pi 5")


def test_a_link_between_memory_files_survives(laptop, desktop):
    for each in (laptop, desktop):
        each.write("AGENTS.md", "- Use tabs\n")
        (each.root / "CLAUDE.md").symlink_to("AGENTS.md")
    settle(laptop, desktop)
    laptop.write("AGENTS.md", "- Use spaces\n")

    settle(laptop, desktop)

    assert (desktop.root / "CLAUDE.md").is_symlink()
    assert desktop.read("AGENTS.md") == "- Use spaces\n"


def test_the_sync_carries_on_after_the_workspace_moves_or_its_git_directory_is_lost(shared, laptop, desktop):
    laptop.root = laptop.root.rename(laptop.root.with_name("oven"))
    shutil.rmtree(laptop.workspace.data / "sync" / "git")
    (laptop.root / "memory/safe.md").unlink()

    laptop.run("sync", "--yes")
    desktop.sync()

    assert desktop.names() == ["facts/stack.md"]


def test_an_address_is_never_an_option_and_its_password_is_never_shown(laptop):
    assert "not the address" in laptop.run("sync", "--remote=--upload-pack=x", "--yes", code=1).stderr
    assert "is this workspace" in laptop.run("sync", "--remote", laptop.root, "--yes", code=1).stderr
    assert redact_url("https://ana:hunter2x@git.example/m.git") == "https://git.example/m.git"
    assert redact_url("ssh://ana:hunter2x@git.example/m.git") == "ssh://ana@git.example/m.git"


@pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
def test_no_machines_index_brings_back_the_line_of_a_note_that_was_restricted(shared, laptop, desktop, remote, level):
    index = "<!-- lamina: index -->\n\n- [Stack](../facts/stack.md)\n"
    laptop.write("memory/MEMORY.md", f"{index}- [Safe](safe.md)\n")
    settle(laptop, desktop)
    (laptop.root / "memory/safe.md").unlink()
    Folder(laptop.workspace.private_notes).write("memory/safe.md", tagged(level, "zebra", "Safe"))
    laptop.write("memory/MEMORY.md", index)
    desktop.write("memory/MEMORY.md", f"{index}- [Safe](safe.md) — zebra\n")

    for each in (laptop, desktop, laptop):
        each.sync()

    assert laptop.read("memory/MEMORY.md") == remote.git("show", "HEAD:memory/MEMORY.md") == index
