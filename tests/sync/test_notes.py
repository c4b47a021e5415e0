"""Notes that are renamed, retagged and forgotten on several machines, and the files that quote them."""

import json

import pytest

from tests.machines import all_objects, settle
from tests.notes_support import holding
from tests.support import Folder, tagged

INDEX, GRAPH, SALARY, PAY = "memory/MEMORY.md", "memory.jsonl", "memory/knowledge/salary.md", "memory/knowledge/pay.md"


def remember(at, text, title=None):
    at.run("remember", text, "--to", "notes", *(("--title", title) if title else ()), "--keep-both", "--yes")


def note(at, *arguments):
    at.run("note", *arguments, "--yes")


def export(at):
    at.run("export", "graph", "--yes")


def in_the_project(at):
    return "".join(name + at.read(name) for name in at.names())


def at_the_head(remote):
    return "".join(remote.git("show", f"HEAD:{name}") for name in remote.files() if "/private/" not in name)


def notes_of(at):
    return {name: text.decode() for name, text in at.contents().items() if "knowledge/" in name}


def in_turn(*machines):
    for each in machines:
        each.sync()


@pytest.fixture
def shared(laptop, desktop):
    remember(laptop, "Bisque runs on Mondays.", "Firing")
    remember(laptop, "It is zebra a year.", "Salary")
    export(laptop)
    settle(laptop, desktop)


@pytest.fixture(params=["laptop first", "desktop first"])
def both(request, shared, laptop, desktop):
    return (laptop, desktop) * 2 if request.param == "laptop first" else (desktop, laptop) * 2


@pytest.mark.parametrize("synced_before", [False, True])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_tag_changed_in_an_editor_takes_the_note_out_of_what_quotes_it(laptop, remote, synced_before, renamed):
    remember(laptop, "Bisque runs on Mondays.", "Firing")
    remember(laptop, "It is zebra a year.", "Salary")
    export(laptop)
    if synced_before:
        laptop.sync()
    if renamed:
        note(laptop, "rename", "salary", "Pay")
    laptop.edit(PAY if renamed else SALARY, "INTERNAL", "SECRET")

    laptop.sync()

    assert "zebra" not in at_the_head(remote) + laptop.read(INDEX) + laptop.read(GRAPH)
    assert synced_before or b"zebra" not in all_objects(remote.root)
    assert all("Bisque" in remote.git("show", f"HEAD:{name}") for name in (INDEX, GRAPH))
    assert not laptop.sync()["applied"]


def test_a_machine_that_keeps_a_withdrawn_note_does_not_export_it_to_the_others(shared, laptop, desktop, remote):
    note(laptop, "retag", "salary", "secret")
    in_turn(laptop, desktop)
    export(desktop)

    in_turn(desktop, laptop)

    assert "zebra" not in at_the_head(remote) + in_the_project(laptop)
    assert "zebra" in desktop.text() and "zebra" not in in_the_project(desktop)


def test_an_export_of_a_note_that_went_private_is_dropped_and_its_additions_archived(both, laptop, desktop, remote):
    note(laptop, "retag", "salary", "private")
    note(desktop, "update", "salary", "It is okapi a year.")
    note(desktop, "link", "firing", "salary")
    export(desktop)
    desktop.edit(GRAPH, 'salary.md (exported by Lamina, format 1)"', 'salary.md (exported by Lamina, format 1)","ibex"')

    in_turn(*both, both[0])

    everything = at_the_head(remote) + in_the_project(laptop) + in_the_project(desktop)
    assert [word for word in ("zebra", "okapi", "ibex", '"to":"salary"') if word in everything] == []
    assert all("okapi" in each.text() and "ibex" in each.text() for each in both)


def test_a_stricter_tag_follows_a_rename(both, laptop, desktop):
    note(laptop, "retag", "salary", "private")
    note(desktop, "rename", "salary", "Pay")

    in_turn(*both)

    assert laptop.contents() == desktop.contents()
    assert notes_of(laptop).keys() == {"memory/knowledge/firing.md", f"private:{PAY}"}
    assert "title: Pay" in (text := notes_of(laptop)[f"private:{PAY}"])
    assert "sensitivity: PRIVATE" in text
    assert "zebra" not in in_the_project(laptop)


@pytest.mark.parametrize("change", [("rename", "salary", "Pay"), ("retag", "salary", "private")])
def test_a_move_does_not_bring_back_a_note_that_became_secret(both, laptop, desktop, remote, change):
    note(laptop, "retag", "salary", "secret")
    note(desktop, *change)

    in_turn(*both)

    assert [name for name in remote.files() if "knowledge/" in name] == ["memory/knowledge/firing.md"]
    assert "zebra" not in at_the_head(remote) + in_the_project(laptop)
    assert all(sum("zebra" in text for text in notes_of(each).values()) == 1 for each in both)


@pytest.mark.parametrize(
    ("change", "name"),
    [(("rename", "salary", "Pay"), PAY), (("update", "salary", "--shelf", "user"), "memory/user/salary.md")],
)
def test_an_edit_follows_a_note_that_is_renamed_or_reshelved(both, laptop, desktop, change, name):
    note(laptop, *change)
    desktop.edit(SALARY, "zebra", "okapi")

    in_turn(*both)

    assert laptop.contents() == desktop.contents()
    assert SALARY not in laptop.names()
    assert "okapi" in laptop.read(name)
    assert "zebra" not in laptop.read(INDEX)


def test_two_renames_of_one_note_are_a_question_and_end_as_one_note(shared, laptop, desktop):
    note(laptop, "rename", "salary", "Pay")
    note(desktop, "rename", "salary", "Wage")
    laptop.sync()

    assert desktop.sync(code=1)["conflicts"] == desktop.sync(code=1)["conflicts"] == [PAY]
    desktop.sync("--keep", "both")
    settle(laptop, desktop)

    assert notes_of(laptop).keys() == {"memory/knowledge/firing.md", PAY}
    assert "title: Wage\n# title: Pay\n" in laptop.read(PAY)
    assert (laptop.memory.find(PAY).title, laptop.memory.find(PAY).notices) == ("Wage", [])


def test_a_rename_of_a_note_that_was_forgotten_elsewhere_is_a_question(shared, laptop, desktop):
    note(laptop, "forget", "salary")
    note(desktop, "rename", "salary", "Pay")
    laptop.sync()

    assert desktop.sync(code=1)["conflicts"] == [PAY]
    laptop.sync()

    assert "zebra" not in laptop.text()


def test_text_added_to_a_private_note_stays_outside_when_another_machine_opens_it(shared, laptop, desktop):
    note(laptop, "retag", "salary", "private")
    settle(laptop, desktop)
    note(laptop, "retag", "salary", "internal")
    note(desktop, "update", "salary", "It is okapi a year.")

    settle(laptop, desktop)

    assert "okapi" in notes_of(laptop)[f"private:{SALARY}"]
    assert "okapi" not in in_the_project(laptop)


def test_purged_notes_are_not_taken_for_an_accident_but_their_namesakes_can_be(laptop, desktop):
    animals = ("zebra", "okapi", "ibex", "lemur", "tapir", "gecko")
    for animal in animals:
        remember(laptop, animal)
    settle(laptop, desktop)
    for animal in animals[:5]:
        note(laptop, "forget", animal, "--purge")

    settle(laptop, desktop)

    assert list(notes_of(desktop)) == ["memory/knowledge/gecko.md"]
    assert [each for each in animals if each in Folder(laptop.workspace.data).read("removals.json")] == []

    paths = [laptop.write(f"memory/knowledge/{animal}.md", animal) for animal in animals[:5]]
    laptop.sync()
    for path in paths:
        path.unlink()
    laptop.sync()
    assert len(notes_of(laptop)) == 6


@pytest.mark.parametrize("purge", [(), ("--purge",)])
@pytest.mark.parametrize("first_private", [False, True])
def test_a_secret_note_that_loses_its_name_stays_on_other_machines(laptop, desktop, remote, purge, first_private):
    remember(laptop, "The code is zebra.")
    settle(laptop, desktop)
    if first_private:
        note(laptop, "retag", "the-code-is-zebra", "private")
    note(laptop, "retag", "the-code-is-zebra", "secret", *purge)

    in_turn(laptop, desktop)

    assert list(notes_of(desktop)) == ["private:memory/knowledge/the-code-is-zebra.md"]
    assert "zebra" not in at_the_head(remote)


@pytest.mark.parametrize(("keep", "kept", "rejected"), [("local", "ibex", "okapi"), ("remote", "okapi", "ibex")])
def test_rejected_text_stays_in_neither_the_index_nor_the_graph(shared, laptop, desktop, keep, kept, rejected):
    for each, word in ((laptop, "okapi"), (desktop, "ibex")):
        note(each, "update", "salary", f"It is {word} a year.")
        export(each)
    laptop.sync()

    desktop.sync("--keep", keep)
    settle(laptop, desktop)

    assert rejected not in laptop.text()
    assert (laptop.read(INDEX).count(kept), laptop.read(GRAPH).count(kept)) == (1, 1)
    assert [json.loads(line)["name"] for line in laptop.read(GRAPH).splitlines()] == ["firing", "salary"]


def test_while_a_conflict_waits_nothing_brings_forgotten_text_back(both, laptop, desktop):
    note(laptop, "forget", "salary")
    note(desktop, "update", "salary", "It is okapi a year.")
    export(desktop)

    for each in both:
        each.sync(code=(0, 1))

    assert "okapi" not in laptop.text()
    both[1].sync("--keep", "local" if both[1] is laptop else "remote")
    settle(laptop, desktop)
    assert "okapi" not in desktop.text()


def test_an_index_that_waits_still_loses_a_secret_note_and_is_merged_later(shared, laptop, desktop, remote):
    note(laptop, "update", "firing", "Bisque runs on Fridays.")
    laptop.write(INDEX, laptop.read(INDEX) + "\nAsk Ana.\n")
    note(desktop, "update", "firing", "Bisque runs on Sundays.")
    desktop.edit(SALARY, "INTERNAL", "SECRET")
    laptop.sync()

    desktop.sync(code=1)

    assert "zebra" not in at_the_head(remote) + desktop.read(INDEX)
    desktop.sync("--keep", "local")
    assert "Ask Ana." in desktop.read(INDEX)


def test_two_notes_with_one_title_stay_two_notes(laptop, desktop):
    remember(laptop, "The kiln takes six hours.", "Timing")
    remember(desktop, "Invoices go out on Fridays.", "Timing")

    settle(laptop, desktop)

    assert {name: text.splitlines()[-1] for name, text in notes_of(laptop).items()} == {
        "memory/knowledge/timing.md": "The kiln takes six hours.",
        "memory/knowledge/timing-2.md": "Invoices go out on Fridays.",
    }
    assert laptop.read(INDEX).count("- [Timing]") == 2
    assert "(knowledge/timing-2.md) — Invoices" in laptop.read(INDEX)


def test_one_note_that_both_machines_had_stays_one_note(laptop, desktop):
    laptop.write(SALARY, tagged("INTERNAL", "zebra"))
    desktop.write(SALARY, tagged("INTERNAL", "zebra\n\nokapi"))
    settle(laptop, desktop)
    assert notes_of(laptop) == {SALARY: tagged("INTERNAL", "zebra\n\nokapi")}


def test_the_graph_drops_a_rejected_line_when_the_rest_of_that_side_is_taken(laptop, desktop):
    remember(laptop, "It is zebra.\n\nIt is paid.\n\nOn Mondays.", "Salary")
    export(laptop)
    settle(laptop, desktop)
    note(laptop, "update", "salary", "It is okapi.\n\nIt is paid.\n\nOn Fridays.")
    note(desktop, "update", "salary", "It is ibex.\n\nIt is paid.\n\nOn Mondays.")
    export(laptop)
    export(desktop)
    laptop.sync()

    desktop.sync("--keep", "local")

    assert "Fridays" in desktop.read(SALARY)
    assert "okapi" not in desktop.text()


def test_a_persons_own_lines_in_the_index_stay(shared, laptop, desktop):
    laptop.run("remember", "okapi", "--title", "Firing", "--sensitivity", "private", "--yes")
    laptop.write(INDEX, index := laptop.read(INDEX) + "\n- [[still-to-write]]\n- Read [[firing]] first\n")
    settle(laptop, desktop)
    assert desktop.read(INDEX) == index


@pytest.mark.parametrize("action", [("forget",), ("retag", "secret")])
def test_once_a_purge_is_synced_only_the_copy_of_the_remote_has_the_name_and_that_is_said(laptop, desktop, action):
    remember(desktop, "The code is zebra.")
    remember(desktop, "Cones go up top.")
    settle(desktop, laptop)

    report = laptop.json("note", action[0], "the-code-is-zebra", *action[1:], "--purge", "--yes")
    laptop.sync()

    assert any("remote's history" in each["message"] for each in report["warnings"])
    data = laptop.workspace.data
    assert [path for path in holding("the-code-is-zebra", data) if not path.is_relative_to(data / "sync" / "git")] == []
