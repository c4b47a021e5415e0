import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons
from lamina.core.sync.merging.merge_file import Style, merge_versions
from tests.machines import settle
from tests.support import tagged, worclaude


def session(mark, state=""):
    text = f"## Shipped\n- Built {mark}\n## Decisions\n- Chose {mark}\n## Learned\n- Lesson {mark}\n## Next\n- Try {mark}\n"
    return text + (f"## State\n- {state}\n" if state else "")


def merged(base, here, there, style=Style.PROSE, name="x.md"):
    sides = (None if side is None else side.encode() for side in (base, here, there))
    merging = merge_versions(name, *sides, style, ("a", "b"))
    return None if merging.question.disputes else merging.result(()).decode()


@pytest.mark.parametrize("synced_before", [False, True])
def test_two_wrap_ups_with_one_session_number_merge_without_a_question(laptop, desktop, now, synced_before):
    if synced_before:
        laptop.wrap(session("zero", "At the start"))
        settle(laptop, desktop)
    laptop.wrap(session("alpha", "Alpha is half done"))
    now.passes(minutes=5)
    desktop.wrap(session("beta", "Beta is half done"))
    written = [each.contents()[each.names("journal/*")[-1]] for each in (laptop, desktop)]

    settle(laptop, desktop)

    number = 1 + synced_before
    assert [entry.document.path.read_bytes() for entry in entries(laptop.memory)][-2:] == written
    assert f"journal/2026-03-04-session-{number}-b.md" in laptop.names()
    assert [lesson.text for lesson in lessons(laptop.memory)][-2:] == ["Lesson alpha", "Lesson beta"]
    status = laptop.read("STATUS.md")
    assert "- Alpha is half done\n- Beta is half done\n\n" in status
    assert "- Try alpha\n- Try beta\n" in status
    assert "At the start" not in status
    assert status.count("## Next") == status.count("# Status") == 1

    desktop.wrap(session("gamma"))
    assert f"journal/2026-03-04-session-{number + 1}.md" in desktop.names()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("journal/2026-03-03.md", "# 2026-03-03\n\n## Session 1\n\n- Began\n"),
        ("journal/2026-03.md", "# March\n\n## 2026-03-01 — Start\n\n- Began\n"),
        ("bitacora.md", "# Log\r\n\r\n## 2026-03-02 — Two\r\n\r\n- More\r\n\r\n## 2026-03-01 — One\r\n\r\n- Began\r\n"),
    ],
)
def test_entries_that_share_a_file_stay_whole(laptop, desktop, name, text):
    laptop.write(name, text)
    settle(laptop, desktop)
    before = len(entries(laptop.memory))
    laptop.wrap(session("alpha"))
    desktop.wrap(session("beta"))

    settle(laptop, desktop)

    bodies = ["\n".join(each.document.page.lines[each.start : each.stop]) for each in entries(laptop.memory)]
    assert sorted((body.count("alpha") > 3, body.count("beta") > 3, "alpha" in body and "beta" in body) for body in bodies)[before:] == [(False, True, False), (True, False, False)]  # fmt: skip
    assert laptop.read(name).count("\n") == laptop.read(name).count("\r\n") or "\r" not in text


@pytest.mark.parametrize(("keep", "result"), [("both", "- DuckDB\n- Postgres\n"), ("local", "- DuckDB\n"), ("remote", "- Postgres\n")])  # fmt: skip
def test_a_real_conflict_waits_for_a_choice_while_the_rest_syncs(laptop, desktop, remote, keep, result):
    laptop.write("facts/stack.md", "- SQLite\n")
    settle(laptop, desktop)
    laptop.write("facts/stack.md", "- Postgres\n")
    laptop.write("facts/new.md")
    laptop.sync()
    desktop.write("facts/stack.md", "- DuckDB\n")

    for _ in range(2):
        refused = desktop.sync(code=1)
        assert [(each["check"], each["path"]) for each in refused["warnings"]] == [("conflict", "facts/stack.md")]
    assert (desktop.read("facts/stack.md"), remote.git("show", "HEAD:facts/stack.md")) == ("- DuckDB\n", "- Postgres\n")
    assert "facts/new.md" in desktop.names()

    desktop.sync("--keep", keep)
    settle(desktop, laptop)
    assert laptop.read("facts/stack.md") == result


def test_a_file_deleted_on_one_machine_and_edited_on_another_is_a_question(laptop, desktop):
    laptop.write("facts/stack.md", "- SQLite\n")
    settle(laptop, desktop)
    (laptop.root / "facts/stack.md").unlink()
    laptop.sync()
    desktop.write("facts/stack.md", "- DuckDB\n")

    assert desktop.sync(code=1)["conflicts"] == ["facts/stack.md"]
    desktop.sync("--keep", "both")
    settle(desktop, laptop)

    assert laptop.read("facts/stack.md") == "- DuckDB\n"


def test_two_versions_of_a_binary_file_are_kept_side_by_side(laptop, desktop):
    for number, each in enumerate((laptop, desktop)):
        each.write(".lamina/archive/exercises/one/plot.png", bytes([0, 1, 2, number]) * 9)
    desktop.sync()
    laptop.sync("--keep", "both")
    settle(laptop, desktop)
    assert sorted(content[3] for content in laptop.contents().values()) == [0, 1]


@pytest.mark.parametrize(
    ("base", "here", "there", "result"),
    [
        ("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- c\n- b\n"),
        ("- a\n", "- a\n- b\n- d\n", "- a\n- c\n- d\n", "- a\n- c\n- b\n- d\n"),
        ("x\n", "x\n\n```\nb\n```\n", "x\n\n```\nc\n```\n", "x\n\n```\nc\n```\n\n```\nb\n```\n"),
        ("- a", "- a\n- b", "- a\n- c", "- a\n- c\n- b\n"),
        ("- a\r\n", "- a\r\n- b\r\n", "- a\n- c\n", "- a\r\n- c\r\n- b\r\n"),
        ("Updated: 2026-03-01\n", "Updated: 2026-03-02\n", "Updated: 2026-03-04\n", "Updated: 2026-03-04\n"),
        ("- a\n", "- b\n- c\n", "- c\n", "- b\n- c\n"),
        (None, "# Stack\n\n- b\n", "# Stack\n\n- c\n", "# Stack\n\n- c\n- b\n"),
        ("- a\n", "- b\n", "- c\n", None),
        ("- a\n- z\n", "- z\n", "- c\n- z\n", None),
        ("Due: 2026-03-01\n", "Due: 2026-03-02\n", "Due: 2026-03-04\n", None),
        (None, "Use tabs.\n", "Use spaces.\n", None),
        ("---\ntitle: x\n---\n", "---\ntitle: x\ntype: a\n---\n", "---\ntitle: x\ntype: b\n---\n", None),
    ],
)
def test_only_what_both_sides_changed_is_a_question(base, here, there, result):
    assert merged(base, here, there) == result


def test_text_added_to_an_internal_note_does_not_become_public_by_a_merge():
    result = merged(tagged("INTERNAL", "a"), tagged("PUBLIC", "a"), tagged("INTERNAL", "a\nzebra"))
    assert result == tagged("INTERNAL", "a\nzebra")


def test_records_merge_by_their_keys():
    def rows(*pairs):
        return json.dumps({"learnings": [{"file": name, "created": day} for name, day in pairs]}, indent=2)

    index = merged(rows(("a", "2026-03-01")), rows(("a", "2026-03-03"), ("b", "2026-03-03")), rows(("a", "2026-03-02"), ("c", "2026-03-02")), name="index.json")  # fmt: skip
    config = merged(None, '# Mine\n[paths]\nfacts = "f"\n', '[paths]\nnotes = "n"\n', name="config.toml")

    assert json.loads(index) == json.loads(rows(("a", "2026-03-03"), ("c", "2026-03-02"), ("b", "2026-03-03")))
    assert (config[:6], tomllib.loads(config)) == ("# Mine", {"paths": {"facts": "f", "notes": "n"}})
    assert merged('{"a":1}', '{"a":1}\n{"b":1}', '{"a":1}\n{"c":1}', name="memory.json") == '{"a":1}\n{"c":1}\n{"b":1}'
    assert merged('{"title": "a"}', '{"title": "b"}', '{"title": "c"}', name="exercise.json") is None


SHAPES = {
    "blocks": lambda names: worclaude("Kiln", *(f"rule {name}" for name in names)),
    "bullets": lambda names: "# Lessons\n\n" + "".join(f"- rule {name}\n" for name in names),
    "entries": lambda names: (
        "# Log\n" + "".join(f"\n## Session\n\n### Next\n\n- same\n- rule {name}\n" for name in names)
    ),
}


@given(st.sampled_from(sorted(SHAPES)), st.integers(0, 3), st.integers(1, 3), st.integers(1, 3), st.booleans(), st.booleans())  # fmt: skip
def test_a_log_that_grew_on_both_sides_reads_as_if_one_machine_wrote_it(shape, old, ours, theirs, on_top, has_base):
    base, here, there = ([f"{side}{number}" for number in range(count)] for side, count in zip("ohr", (old, ours, theirs), strict=True))  # fmt: skip

    def log(new):
        return SHAPES[shape](new + base if on_top else base + new)

    assert merged(log([]) if has_base else None, log(here), log(there), Style.LOG) == log(there + here)


def test_two_machines_that_were_both_set_up_merge_whatever_their_folders_are_called(laptop, desktop):
    desktop.root = desktop.root.rename(desktop.root.with_name("oven"))
    for each, rule in ((laptop, "Install with pnpm"), (desktop, "Keep firing logs in SQLite")):
        each.run("init", "--yes")
        each.run("remember", rule, "--to", "rules", "--yes")

    settle(laptop, desktop)

    assert "- Install with pnpm\n- Keep firing logs in SQLite\n" in desktop.read("CLAUDE.md")


def test_a_graph_file_travels_and_merges_by_its_rows(laptop, desktop):
    def entity(name, *seen):
        return json.dumps({"type": "entity", "name": name, "entityType": "part", "observations": seen})

    laptop.write("memory.jsonl", entity("Kiln", "hot"))
    settle(laptop, desktop)
    laptop.write("memory.jsonl", entity("Kiln", "hot", "old") + "\n" + entity("Relay"))
    desktop.write("memory.jsonl", entity("Kiln", "hot", "large"))

    settle(laptop, desktop)

    rows = [json.loads(line) for line in laptop.read("memory.jsonl").splitlines()]
    assert [(row["name"], row["observations"]) for row in rows] == [("Kiln", ["hot", "old", "large"]), ("Relay", [])]
