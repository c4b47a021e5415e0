import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina import open_workspace
from lamina.core.context.build import About, build_context
from lamina.core.search.index import Index
from lamina.core.text.tokens import estimate
from tests.support import KEY, tagged
from tests.transcripts import Talk


def about(project, topic, *options):
    return project.json("context", "--about", topic, *options)["text"]


def test_an_old_passage_is_quoted_word_for_word_under_its_source_after_the_essentials(project):
    project.write("STATUS.md", "# Status\n\n## Next\n\n- Order cones\n")
    project.write("journal/2025-01-05.md", "# Session 1\n\n## Learned\n\n- The *relay*  sticks below `5 °C`\n")
    for number in range(20):
        project.write(f"journal/2025-02-{number + 1}.md", f"Looked at relay number {number}\n")
    project.write("journal/2026-03-01.md", "# Session 2\n\n" + "Glazed mugs all day long.\n" * 200)

    context = project.json("context", "--about", "why does the realy stick?", "--budget", 300)

    essentials, _, quoted = context["text"].partition("## About: ")
    assert "Order cones" in essentials
    assert "### journal/2025-01-05.md:5 (Learned)\n- The *relay*  sticks below `5 °C`\n" in quoted
    assert "Glazed" not in context["text"]
    assert [(each["section"], each["reason"]) for each in context["omitted"]] == [("journal", "topic")]


def test_with_room_to_spare_nothing_gives_way_and_nothing_is_said_twice(demo):
    text = about(demo, "base case")
    assert set(demo.json("context")["text"].splitlines()) <= set(text.splitlines())
    assert text.count("Write `tree_size()`") == demo.json("context")["text"].count("Write `tree_size()`")


def test_a_long_status_leaves_half_for_the_topic_and_keeps_its_next_step(project):
    project.write(
        "STATUS.md",
        "## State\n\n" + "".join(f"- Mug {n} is drying\n" for n in range(900)) + "\n## Next\n\n- Order cones\n",
    )
    for number in range(60):
        project.write(f"journal/{number}.md", f"The relay failed in firing number {number}\n")
    essentials, _, quoted = about(project, "relay", "--budget", 1000).partition("## About")
    assert ("Order cones" in essentials, estimate(quoted) > 450) == (True, True)


@pytest.mark.slow
def test_the_budget_holds_whatever_it_is(demo):
    memory, index = demo.memory, Index(demo.workspace)

    @given(st.integers(1, 3_000), st.sampled_from(["recursion base case", "list", "递归", "", "layer:facts python"]))
    def check(budget, topic):
        assert build_context(memory, budget, about=About(topic, index)).tokens <= budget

    check()


def test_every_quoted_line_is_in_its_source(demo):
    quoted = about(demo, "recursion flatten list default").partition("## About")[2].partition("\n## ")[0]
    groups = re.findall(r"^### (\S+):(\d+).*\n((?:(?!### ).*\n)+)", quoted, re.MULTILINE)
    assert len(groups) > 5
    for path, line, text in groups:
        lines = [each for each in text.splitlines() if each not in ("", "[…]", "```")]
        assert set(lines) <= set(source := demo.read(path).splitlines())
        assert source[int(line) - 1] == lines[0]


def test_a_gap_is_marked_and_code_stays_fenced(project):
    project.write(
        "journal/a.md", "The relay test:\n\n```sh\nrelay --test\n```\n\n<!-- a note -->\n\nThe relay passed.\n"
    )
    project.write("journal/b.md", "Later")
    assert "The relay test:\n\n```\nrelay --test\n```\n[…]\nThe relay passed." in about(project, "relay")


def test_the_best_passage_is_cut_rather_than_left_out(project):
    project.write("journal/a.md", "The relay " + "clicks and hums " * 120)
    assert re.search(r"a\.md:1\nThe relay clicks and hums .*\[…\]", about(project, "relay", "--budget", 100))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("memory/a.md", tagged("PRIVATE", "zebra stripes")),
        ("memory/a.md", tagged("SENSITIVE", "zebra stripes")),
        ("memory/a.md", tagged("nonsense", "zebra stripes")),
        ("memory/a.md", tagged("SECRET", "x", title="zebra stripes")),
        ("CLAUDE.local.md", "zebra stripes"),
        (".lamina/archive/superseded.md", "- zebra stripes"),
        ("memory/a.md", "---\nstatus: expired\n---\nzebra stripes"),
        ("facts/a.md", "- [SUPERSEDED 2026-03-01] zebra stripes\n- A zebra is fast"),
        ("facts/a.md", "## [SUPERSEDED 2026-03-01] Zebras\n\nzebra stripes\n\n## Now\n\nA zebra is fast"),
        ("facts/a.md", "---\nstatus: superseded\n---\nzebra stripes"),
        (".claude/learnings/lessons.md", "- [SUPERSEDED 2026-03-01] zebra stripes\n"),
        (".claude/learnings/lessons.md", "# Lessons\n\n## [SUPERSEDED 2026-03-01] Old\n\n[LEARN:zoo] zebra stripes\n"),
    ],
)
def test_what_is_held_back_or_superseded_is_found_here_but_never_given_to_claude(project, name, content):
    project.write(name, content)
    assert project.json("search", "stripes")[0]["path"] == name
    assert "stripes" not in about(project, "zebra")


def test_personal_text_is_quoted_only_when_switched_on(project):
    project.write(".claude/agent-memory-local/a.md", "zebra stripes")
    topic = About("zebra", Index(project.workspace))
    assert ["stripes" in build_context(project.memory, off=off, about=topic).text for off in (["personal"], [])] == [
        False,
        True,
    ]


def test_talk_is_quoted_unless_it_read_a_restricted_file_and_credentials_are_masked(project):
    project.write("memory/pay.md", tagged("PRIVATE", "x"))
    project.write("journal/a.md", f"The zebra key is {KEY}")
    talk = Talk(project).user("Why zebra?").claude("For its stripes")
    talk.user("And zebra pay?").tool("Read", file_path=str(project.root / "memory/pay.md")).claude("It earns plenty")
    talk.user("My zebra?").tool("Read", file_path=str(project.root / "CLAUDE.local.md")).claude("It is called Fred")

    text = about(project, f"zebra {KEY}")

    assert f"### session {talk.id[:8]}, 2026-03-04 20:00, exchange 1\nWhy zebra?\n\nFor its stripes" in text
    assert [word for word in ("plenty", "Fred", KEY[-20:]) if word in text] == []


def test_for_code_leaves_out_what_claude_code_loads_by_itself(project):
    project.write("CLAUDE.md", "Zebra main. See @facts/imported.md, but not `@facts/named.md`.\n")
    project.write(".claude/rules/always.md", "Zebra always")
    project.write(".claude/rules/scoped.md", "---\npaths: src/**\n---\nZebra scoped")
    project.write("facts/imported.md", "Zebra imported")
    project.write("facts/named.md", "Zebra named")

    def found(audience):
        return set(
            re.findall(r"Zebra (\w+)", open_workspace(project.root).context(about="zebra", audience=audience).text)
        )

    assert found("chat") == {"main", "always", "scoped", "imported", "named"}
    assert found("code") == {"scoped", "named"}


def test_a_topic_that_finds_nothing_gives_the_usual_context_and_says_so(demo):
    before, result = demo.state(), demo.run("context", "--about", "qqqqzz")
    assert (result.stdout, demo.state()) == (demo.run("context").stdout, before)
    assert "Nothing more was found" in result.stderr
