"""A new tag, or a purge, reaches every copy of a note's text."""

import gzip

import pytest

from tests.machines import all_objects, settle
from tests.support import tagged
from tests.transcripts import Talk


def all_that_is_kept(machine):
    """The bytes of the project, the data folder and the cache, unpacked."""
    workspace = machine.workspace
    files = [path for top in (machine.root, workspace.data, workspace.cache) for path in top.rglob("*")]
    contents = [path.read_bytes() for path in files if path.is_file()]
    contents = [gzip.decompress(each) if each.startswith(b"\x1f\x8b") else each for each in contents]
    return b"".join([*contents, *(all_objects(path.parent) for path in files if path.name == "HEAD")])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_note_that_is_tagged_secret_is_held_back_on_the_other_machine(laptop, desktop, by_hand):
    laptop.write("memory/knowledge/vault.md", tagged("INTERNAL", "The vault opens with xyzzy", "Vault"))
    laptop.run("note", "index", "--yes")
    settle(laptop, desktop)
    assert "xyzzy" in desktop.run("context", "--about", "vault").stdout

    if by_hand:
        laptop.edit("memory/knowledge/vault.md", "INTERNAL", "SECRET")
    else:
        laptop.run("note", "retag", "vault", "SECRET", "--yes")
    laptop.sync()
    desktop.sync()

    assert "xyzzy" not in desktop.run("context", "--about", "vault").stdout
    assert [each["sensitivity"] for each in desktop.json("note")] == ["SECRET"] and "xyzzy" in desktop.text()


@pytest.mark.parametrize("command", ["retag {} SECRET", "forget {}"])
def test_a_purge_leaves_no_version_in_what_is_kept_here(laptop, command):
    laptop.run("remember", "The zqglaze fires at cone 6", "--to", "notes", "--yes")
    laptop.sync()
    laptop.run("remember", "The zqglaze fires at cone 9", "--to", "notes", "--supersede", "--yes")
    (note,) = laptop.json("note")
    Talk(laptop).user("Look").tool("Read", file_path=str(laptop.root / note["path"])).claude("Seen.")
    laptop.run("sessions", "archive")
    laptop.sync()
    laptop.json("search", "zqglaze")
    assert b"cone 6" in all_that_is_kept(laptop)

    laptop.run("note", *command.format(note["path"]).split(), "--purge", "--yes")

    for _ in range(2):  # and a sync does not bring it back
        kept = all_that_is_kept(laptop)
        assert b"cone 6" not in kept and (b"cone 9" in kept) == command.startswith("retag")
        assert not any("cone 9" in laptop.read(name) for name in laptop.names())
        laptop.sync()


@pytest.mark.parametrize("was_synced", [False, True])
def test_an_exported_rule_is_held_back_once_its_source_is_secret(laptop, remote, was_synced):
    laptop.write("CLAUDE.md", "# Rules\n\n- Mind the kiln\n")
    laptop.write(".claude/rules/vault.md", rule := "# Vault\n\n- Open the vault with xyzzy\n")
    laptop.run("export", "agents", "--yes")
    assert laptop.json("search", "xyzzy") and "xyzzy" in laptop.read("AGENTS.md")
    if was_synced:
        laptop.sync()

    laptop.write(".claude/rules/vault.md", f"---\nsensitivity: SECRET\n---\n{rule}")

    assert "xyzzy" not in laptop.run("context", "--about", "vault").stdout + str(laptop.json("search", "vault"))
    laptop.sync()
    sent = remote.git("show", "HEAD:AGENTS.md")
    assert "xyzzy" not in sent + laptop.read("AGENTS.md") and "Mind the kiln" in sent


@pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
def test_a_note_that_is_restricted_on_another_machine_stays_in_a_private_store(laptop, desktop, level):
    laptop.write(name := "memory/knowledge/vault.md", tagged("INTERNAL", "The vault opens with xyzzy", "Vault"))
    for machine in (laptop, desktop):
        machine.run("note", "private-store", "--yes")
    settle(laptop, desktop)

    laptop.run("note", "retag", "vault", level, "--yes")
    laptop.sync()
    desktop.sync()

    assert level in desktop.read(name) and "xyzzy" not in desktop.run("context", "--about", "vault").stdout
