"""Odd text that once broke a parser, and the fuzzer's own checks on its seeds."""

import pytest
import yaml

from fuzz.targets import TARGETS
from lamina.core.drafting.answer import read_answer
from lamina.core.sessions.claude_ai_projects import exported_projects
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.reader import TranscriptReader
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.header_edits import set_key
from lamina.core.text.links import moved
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over, edits, join_lines, splice, split_lines
from lamina.core.text.words import slug
from tests.transcripts import Talk


@pytest.mark.parametrize("name", TARGETS)
def test_each_fuzz_target_holds_for_its_seeds(name):
    assert [TARGETS[name].check(seed.encode()) for seed in TARGETS[name].seeds]


@pytest.mark.parametrize("odd", ["\x04", "\x7f", "\x85", "\u2028", "\udcf6", "\uffff", "👨\u200d🎨"])
def test_any_value_is_written_as_valid_yaml(odd):
    lines = header_lines({"title": f"a{odd}: b"})

    assert yaml.safe_load(lines[1]) == Markdown(join_lines(lines)).meta == {"title": f"a{odd}: b"}


def test_evidence_straight_under_a_heading_leaves_the_heading_whole():
    answer = read_answer('## State\n  Evidence: "the timer works"\n- It works\n## Next\n- Flash it\n', "The answer")

    assert (answer.draft.state, answer.draft.other) == (["It works"], {})


def test_of_a_repeated_key_the_one_that_is_read_is_the_one_that_is_set():
    assert Markdown(set_key("---\ntitle: A\ntitle: B\n---\n", "title", "C")).meta["title"] == "C"


@pytest.mark.parametrize(
    ("line", "value"),
    [("status: superseded # by the new one", "superseded"), ("status: Fix #12", "Fix #12"), ("status: # none", "")],
)
def test_a_comment_is_no_part_of_a_value(line, value):
    assert Markdown(f"---\n{line}\n---\n").meta == {"status": value}


def test_a_link_with_a_stray_byte_can_be_moved():
    assert moved(["[a](caf\udce9.md)"], "docs", ".") == ["[a](docs/caf%E9.md)"]


def test_a_blank_line_is_not_swallowed_where_two_kinds_of_line_end_meet():
    assert split_lines(splice("a\rb\n\nc\n", 1, 2, [])) == ["a", "", "c"]
    assert split_lines(carry_over("a\rb\nc\nd\n", "a\n\nb\nc\nd\n")) == ["a", "", "b", "c", "d"]


@pytest.mark.parametrize("pairs", [200, 2_000, 15_000])
def test_a_file_with_every_other_line_changed_is_compared_line_by_line(pairs):
    old, new = ([line for n in range(pairs) for line in (f"{word} {n}", "")] for word in ("old", "new"))

    assert edits(old, new) == [(n, n + 1, n, n + 1) for n in range(0, 2 * pairs, 2)]


def test_no_slug_is_a_name_that_windows_keeps():
    assert [slug(each) for each in ("Aux", "CON", "aux-1", "Console")] == ["aux-1", "con-1", "aux-1", "console"]


def test_an_impossible_token_count_costs_only_its_record(project):
    Talk(project).user("One").claude("Yes", tokens=10**30).user("Two")

    assert [(each["prompts"], each["skipped"]) for each in project.json("sessions")] == [(2, 1)]


def test_a_record_gets_its_own_line_number_before_its_line_end_is_written(project):
    talk = Talk(project).user("One")
    talk.tool("Bash", command="make")
    whole = talk.path.read_bytes()
    for cut in (at for at, byte in enumerate(whole) if byte == ord("\n")):
        talk.path.write_bytes(whole[:cut])
        (reading := TranscriptReader(Session(Summary(talk.id)))).read_on(talk.path)
        talk.path.write_bytes(whole)
        reading.read_on(talk.path)

        assert [(block.line, [call.line for call in block.calls]) for block in reading.session.blocks] == [(1, [2])]


@pytest.mark.parametrize("name", ["a\0b.md", "/\0.md", "~nobody-here/a.md", "x" * 5_000 + ".md"], ids=range(4))
def test_a_file_name_that_no_disk_holds_is_only_text_in_a_transcript(project, name):
    Talk(project).user("Read the okapi file").tool("Read", file_path=name).tool("Edit", file_path=name)
    Talk(project).user("Elsewhere", cwd=name)

    assert project.json("search", "okapi")[0]["text"].startswith("Read the okapi file")
    assert "okapi" in project.run("context", "--about", "okapi").stdout


def test_a_value_of_several_paragraphs_is_replaced_whole():
    text = "---\ndescription: |\n  One\n\n  Two\n\nname: kiln\n---\n"

    assert set_key(text, "description", "New") == "---\ndescription: New\n\nname: kiln\n---\n"


def test_an_exported_project_with_no_name_is_named_on_one_line(project):
    export = project.write("projects.json", '[{"uuid": "a\\nb", "docs": []}]')

    assert [each.name for each in exported_projects([export])] == ["a b"]
