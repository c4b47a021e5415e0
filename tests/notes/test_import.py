import json

import pytest

from lamina.core.text.markdown import Markdown
from tests.doctor_support import findings
from tests.notes_support import holding
from tests.support import KEY

TEXT = "The kiln needs a new element"
SECONDS = 1_741_000_000  # 2025-03-03
SHAPES = {
    "list": [{"text": TEXT, "tags": ["kiln", "to do"], "date": "2025-03-03"}],
    "memory service": {"export_metadata": {}, "memories": [{"content": TEXT, "tags": "kiln,to do", "created_at": SECONDS + 0.5}]},
    "mem0": {"results": [{"memory": TEXT, "categories": ["kiln", "to do"], "created_at": "2025-03-03T09:00:00-07:00"}]},
    "chroma": {"ids": ["a"], "documents": [TEXT], "metadatas": [{"tags": '["kiln", "to do"]', "timestamp": SECONDS * 1000}]},
    "qdrant": {"result": {"points": [{"id": 1, "vector": [0.1], "payload": {"document": TEXT, "tags": ["kiln", "to do"], "createdAt": str(SECONDS)}}]}},
    "by ID": {"a1": {"page_content": TEXT, "metadata": '{"tags": ["kiln", "to do"], "created": "March 3, 2025"}'}},
}  # fmt: skip


def bring(project, records, *options, code=0):
    return project.json("remember", "--from", "-", "--yes", *options, input=json.dumps(records), code=code)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_stores_export_gives_a_note_with_its_text_tags_and_date(project, shape):
    project.run("remember", "--from", project.write("export.json", json.dumps(SHAPES[shape])), "--yes")

    page = Markdown(project.read("memory/knowledge/the-kiln-needs-a-new-element.md"))
    assert (page.lines[-1], page.meta["tags"], page.meta["created"]) == (TEXT, "kiln, to do", "2025-03-03")
    assert TEXT in project.read("memory/MEMORY.md")


def test_a_record_per_line_is_read_and_a_relative_date_counts_from_the_records_own_day(project):
    lines = '{"text": "We fired yesterday", "date": "2025-03-03"}\n{"text": "Cones go up top"}\n'
    project.run("remember", "--from", "-", "--yes", input=lines)
    assert [each["title"] for each in project.json("note")] == ["Cones go up top", "We fired on 2025-03-02"]


def test_the_gate_leaves_out_repeats_credentials_and_contradictions_and_says_so(project):
    project.write("facts/stack.md", "- We use Python 3.12\n- Logs are kept in SQLite\n")
    records = [TEXT, f"{TEXT}.", "Logs are kept in SQLite", "We use Python 3.13", f"The key is {KEY}", {"tags": ["x"]}]

    result = bring(project, records)

    assert [each["check"] for each in result["warnings"]] == [
        "duplicate",
        "duplicate",
        "contradiction",
        "secret",
        "unreadable",
    ]
    assert [each["title"] for each in project.json("note")] == [TEXT]
    assert KEY not in json.dumps(result)


def test_supersede_replaces_only_what_is_contradicted(project):
    project.write("facts/stack.md", "- We use Python 3.12\n- The blue glaze jars stand on the north shelf\n")
    bring(project, ["We use Python 3.13", "The blue glaze jars stand on the north shelf near the door"], "--supersede")
    assert project.read("facts/stack.md") == "- The blue glaze jars stand on the north shelf\n"
    assert len(project.json("note")) == 2


def test_records_that_contradict_each_other_are_both_kept_for_the_doctor(project):
    result = bring(project, ["The controller uses port 8080", "The controller uses port 9090"])
    assert [each["check"] for each in result["warnings"]] == ["contradiction"]
    assert len(findings(project, "contradiction")) == 1


def test_a_record_can_make_itself_private_but_not_public_and_a_second_import_adds_nothing(project):
    records = [
        {"text": "Quokka pays late", "tags": ["Private"]},
        {"text": "Quokka has the safe's code", "metadata": {"sensitivity": "secret"}},
        {"text": "Quokka is moving", "sensitivity": "top"},
        {"text": "Cones go up top", "sensitivity": "PUBLIC"},
        {"text": "[SUPERSEDED 2025-01-01] Cones are in the drawer", "tags": ["superseded"]},
    ]
    bring(project, records)

    assert sorted(each["sensitivity"] for each in project.json("note")) == ["INTERNAL", "PRIVATE", "PRIVATE", "SECRET"]
    assert holding("quokka", project.root) == []
    assert [hit["superseded"] for hit in project.json("search", "drawer")] == [True]
    assert bring(project, records)["changes"] == []


@pytest.mark.parametrize("content", ["", "{", "[]", "7", '{"a": 1}', "[" * 100_000, '[{"text": 5}]', b"\0\1\2" * 99])
def test_a_file_that_is_no_export_is_refused_by_name(project, content):
    path = project.write("export.json", content)
    assert "export.json" in project.run("remember", "--from", path, "--yes", code=1).stderr
    assert project.names() == ["export.json"]


def test_text_and_a_file_together_are_wrong_usage(project):
    project.run("remember", "words", "--from", "-", code=2)
    project.run("remember", code=2)
    project.run("remember", "--from", "-", "--to", "rules", code=2)


@pytest.mark.parametrize(
    "record",
    [
        {"tags": ["x"], "metadata": {"tags": ["private"]}},
        {"sensitivity": "PUBLIC", "metadata": {"sensitivity": "SECRET"}},
    ],
)
def test_the_strictest_tag_anywhere_in_a_record_counts(project, record):
    assert bring(project, [{"content": TEXT} | record])["applied"]
    assert not any(TEXT in project.read(name) for name in project.names())


def test_half_an_emoji_does_not_stop_an_import(project):
    bring(project, [{"content": "A lone \ud800 half", "title": "Half \ud800", "tags": ["\ud800"]}])
    assert "A lone \ufffd half" in project.read("memory/knowledge/half.md")
