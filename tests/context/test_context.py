import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.context.build import build_context
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import estimate

FILLER = "".join(f"## Part {number}\n\n" + "Words about the kiln. " * 20 + "\n\n" for number in range(70))


def test_the_parts_come_in_their_order_with_next_steps_and_corrections_first(demo):
    text = demo.json("context")["text"]
    assert re.findall(r"^## (\w+)", text, re.MULTILINE) == [
        "Project",
        "Status",
        "Exercise",
        "Corrections",
        "Index",
        "Facts",
        "Last",
        "Not",
    ]
    assert text.index("Write `tree_size()`") < text.index("Level 2, week 7")
    assert text.index("Prefer pathlib") < text.index("Write the base case first")


@pytest.mark.slow
def test_the_budget_is_never_exceeded_and_code_is_never_left_open(demo):
    demo.write("STATUS.md", FILLER + "## Next\n\n```\n" + "递归 " * 900 + "\n```\n")
    memory = demo.memory

    @given(st.integers(1, 300) | st.integers(1, 12_000))
    def check(budget):
        context = build_context(memory, budget)
        assert context.tokens == estimate(context.text) <= budget
        assert not Markdown(context.text).open_fence

    check()


@pytest.mark.parametrize(
    "ending",
    [
        "## Next steps\n\n- [x] Done already\n- Order the cones\n",
        "**Next step:** Order the cones\n",
        "Próximos pasos:\n- Order the cones\n",
    ],
)
@pytest.mark.parametrize("budget", [300, 2_000])
def test_a_long_status_keeps_its_next_step_and_says_what_is_missing(demo, ending, budget):
    demo.write("STATUS.md", FILLER + ending)
    context = demo.json("context", "--budget", budget)
    assert "Order the cones" in context["text"]
    assert "STATUS.md" in [each["path"] for each in context["omitted"]]


def test_a_long_status_does_not_crowd_out_the_rest(demo):
    demo.write("STATUS.md", FILLER * 8)
    context = demo.json("context")
    for fragment in (
        "PRODUCTION",
        "Week 7: Recursion",
        "Prefer pathlib",
        "Python 3.12",
        "Session 9",
        "- STATUS.md: more under Part",
    ):
        assert fragment in context["text"]
    assert context["tokens"] > 7_200


def test_only_the_newest_part_of_a_log_gives_next_steps(project):
    project.write("STATUS.md", "## 2026-03-01\n### Next\n- stale\n\n## 2026-03-02\n### Next\n- fresh\n")
    text = project.json("context")["text"]
    assert ("fresh" in text, "stale" in text, "STATUS.md: more under 2026-03-01" in text) == (True, False, True)


def test_claude_code_is_not_sent_the_rules_that_it_loads_itself(demo):
    assert "Do not write the solution" in demo.json("context")["text"]
    assert "Do not write the solution" not in demo.json("context", "--for", "code")["text"]


def test_the_personal_layer_goes_only_when_switched_on(project):
    project.write("CLAUDE.local.md", "- zebra\n")
    assert "zebra" not in build_context(project.memory).text
    assert "zebra" in build_context(project.memory, off=()).text


def test_the_count_is_called_an_estimate(demo):
    assert "estimate" in demo.run("context").stderr


def test_a_project_with_only_notes_has_a_context_without_the_superseded_ones(project):
    project.write("memory/project/now.md", "---\ntitle: Schedule\n---\nBisque runs on Mondays\n")
    project.write("memory/project/old.md", "---\nstatus: superseded\n---\nBisque runs on Fridays\n")
    text = project.json("context")["text"]
    assert ("Mondays" in text, "Fridays" in text) == (True, False)


def test_a_memory_banks_next_steps_come_first_whichever_file_has_them(project):
    project.write("memory-bank/activeContext.md", "## Current Focus\n\n*\n\nThe door\n")
    project.write("memory-bank/progress.md", "## Next Steps\n\n- Order cones\n")
    text = project.json("context")["text"]
    assert text.index("Order cones") < text.index("The door")
    assert "*" not in text
