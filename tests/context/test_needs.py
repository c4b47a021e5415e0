"""The context spends its budget on what the next session needs, cuts nothing, and lists the rest."""

import pytest

from tests.claude_code import ClaudeCode

FINISHED = "| Feature | State |\n|---|---|\n" + "".join(f"| Feature number {n} | ✅ |\n" for n in range(900))


def start(project):
    return project.json("context", "--for", "start")["text"]


def test_open_work_comes_first_from_the_end_of_a_long_file(project):
    ending = "## Known issues\n\n- The relay sticks\n\n## Next priority\n\n### Backend\n\n- Order cones\n"
    project.write("STATUS.md", f"# Kiln\n\n## Features\n\n{FINISHED}\n{ending}")
    text = start(project)
    assert "### Next priority\n\n#### Backend\n\n- Order cones\n\n### Known issues\n\n- The relay sticks" in text
    assert ("Feature number" in text, "- STATUS.md: finished work\n" in text) == (False, True)
    chat = project.json("context")["text"]
    assert chat.index("The relay sticks") < chat.index("| Feature | State |\n|---|---|\n| Feature number 0 ")


BACKGROUND = "## How it is wired\n\nA relay drives each coil.\n\n## Done\n\n- Hung the door\n"
STEPS = "## Next\n\n" + "".join(f"- Order the cones for firing number {n} from the shop in town\n" for n in range(9))


@pytest.mark.parametrize(
    ("rest", "expected"),
    [(STEPS, (False, False)), (STEPS.replace("Next", "State"), (True, False)), ("", (True, False))],
)
def test_background_is_sent_only_where_no_step_is_stated(project, rest, expected):
    project.write("STATUS.md", f"# Kiln\n\n{BACKGROUND}\n{rest}")
    text = start(project)
    assert ("drives each coil" in text, "Hung the door" in text) == expected


def test_what_only_explains_the_file_is_not_sent(project):
    opening = "# Kiln\n\n> Rewrite this file after each session.\n\nThe door is on.\n\n"
    project.write("STATUS.md", f"{opening}## Tasks\n\n- [ ] Order cones\n\n**Legend:**\n\n- ⬜ Not begun\n")
    text = start(project)
    assert [each in text for each in ("door is on", "Order cones", "Rewrite", "Not begun")] == [True] * 2 + [False] * 2


def test_a_label_announces_next_steps_under_any_heading(project):
    project.write("STATUS.md", f"{STEPS}\n## Glaze work\n\nStill pending:\n\n- Sieve the ash\n")
    assert "Still pending:\n\n- Sieve the ash" in start(project)


def test_of_a_long_plan_only_the_first_open_boxes_are_sent(project):
    phases = (f"## Phase {n}\n\n" + "".join(f"- [ ] Task {n}.{m}\n" for m in range(4)) for n in range(9))
    project.write("STATUS.md", "# Kiln\n\n" + "\n".join(phases))
    text = start(project)
    assert (text.count("- [ ]"), "Task 0.0" in text, "STATUS.md: 24 open items" in text) == (12, True, True)


def test_a_long_list_of_steps_does_not_hide_a_later_one(project):
    backlog = "".join(f"- Old step {n} {'and so on ' * 20}\n" for n in range(60))
    project.write("STATUS.md", f"## Backlog\n\n{backlog}\n## Start here\n\n- Sieve the ash {'with care ' * 30}\n")
    assert "Sieve the ash" in start(project)


def test_a_status_without_steps_gets_those_of_the_list_beside_it(project):
    project.write("CLAUDE.md", "Read STATUS.md and docs/TODO.md at the start of a session.\n")
    project.write("STATUS.md", "# Status\n\n## Current state\n\nThe door is on.\n")
    project.write("docs/TODO.md", "# Kiln\n\n- [ ] Order cones\n- [x] Hang the door\n")
    text = start(project)
    assert [each in text for each in ("## Status (STATUS.md)", "Order cones", "Hang the")] == [True, True, False]
    project.wrap()
    assert "Calibrate" in project.read("STATUS.md") and "Calibrate" not in project.read("docs/TODO.md")


def test_a_long_note_is_left_to_its_line_in_the_index(project):
    project.write("memory/glazes.md", "# Glazes\n\nWhat we mix.\n\n" + "- Celadon needs iron and patience\n" * 40)
    project.write("memory/rent.md", "# Rent\n\nWho to pay.\n\nIt is due on Mondays.\n")
    text = start(project)
    assert [each in text for each in ("(glazes.md)\n", "Celadon", "Mondays")] == [True, False, True]


def test_a_journals_template_is_not_its_last_entry(project):
    project.write("docs/sessions/2026-03-01.md", "## Next\n\n- Order cones\n")
    project.write("docs/sessions/SESSION-TEMPLATE.md", "## Next\n\n- Say what comes next\n")
    assert ("Order cones" in start(project), "Say what" in start(project)) == (True, False)


@pytest.mark.parametrize("budget", range(60, 700, 53))
def test_an_item_is_sent_whole_or_not_at_all(project, budget):
    items = [f"- Step {n} begins\n  and goes on:\n  ```\n  fire {n}\n  ```\n  until it ends" for n in range(30)]
    project.write("STATUS.md", "## Next\n\n" + "\n".join(items))
    project.write(
        "LESSONS.md", "".join(f"## Trap {n}\n\n**Problem:** opens {n}\n\n**Fix:** closes {n}\n\n" for n in range(30))
    )
    context = project.json("context", "--budget", budget)
    text = context["text"]
    assert context["tokens"] <= budget
    assert (text.count(" begins"), text.count("opens ")) == (text.count("until it ends"), text.count("closes "))
    assert {"STATUS.md", "LESSONS.md"} == {each["path"] for each in context["omitted"]}
    assert "STATUS.md" in text.partition("## Not included")[2]


def chat(project, budget):
    return project.json("context", "--budget", budget)["text"]


def test_lessons_that_do_not_fit_are_an_index_for_a_chat_and_a_count_for_claude_code(project):
    project.write("LESSONS.md", "".join(f"## Trap {n}\n\n**Fix:** {'slowly ' * 90}\n\n" for n in range(30)))
    for text in (start(project), chat(project, 1_200)):
        assert ("**Trap 29**" in text, "**Trap 0**" in text) == (True, False)
        assert f"- LESSONS.md: {30 - text.count('**Trap')} lessons" in text
    assert "More in LESSONS.md, by line:" in text and "\n- 97: Trap 24\n" in text
    assert "Trap 24" not in start(project)


def test_the_index_of_lessons_masks_a_title_as_the_lesson_would_be(project):
    value = "Tr0ub4dor" + "-horse"
    project.write(
        "LESSONS.md", "".join(f"## Trap {n}: password={value}\n\n{'Slowly now. ' * 90}\n\n" for n in range(9))
    )
    text = chat(project, 1_200)
    assert ("by line:" in text, value in text) == (True, False)


def test_of_two_entries_on_one_day_the_higher_number_is_the_last(project):
    project.write("devlog.md", "# Log\n\n## 2026-03-01 Sprint 14\n\n- Glazed\n\n## 2026-03-01 Sprint 13\n\n- Threw\n")
    assert ("Glazed" in start(project), "Threw" in start(project)) == (True, False)


def test_a_plain_text_log_gives_its_last_entrys_next_steps(project):
    entry = "=== Session {0} ===\nDONE:\n  - Thing {0}\nNEXT:\n  Step {0}\n\n"
    project.write("claude-progress.txt", "".join(map(entry.format, range(1, 4))))
    assert ("Step 3" in start(project), "Step 2" in start(project)) == (True, False)


def test_a_chat_gets_every_rule_or_hears_of_it(project):
    project.write(".claude/CLAUDE.md", "- Be brief\n\n@../AGENTS.md\n@../docs/conv.md\n")
    project.write("AGENTS.md", "- Wear gloves\n")
    project.write(".claude/rules/heat.md", "- Vent it\n")
    project.write("docs/conv.md", "- Use tabs\n")
    text = project.json("context")["text"]
    assert all(each in text for each in ("Be brief", "Wear gloves", "Vent it", "docs/conv.md: imported by"))


def test_what_the_status_says_is_not_repeated_from_the_journal(project):
    project.wrap()
    assert [start(project).count(each) for each in ("Calibrate the second", "reports Fahrenheit", "Kiln timer")] == [
        1
    ] * 3


def test_the_start_text_is_the_hooks_and_names_only_what_is_there(project):
    project.write("LESSONS.md", "- Vent it\n")
    assert not any(word in start(project).lower() for word in ("status", "mcp"))
    project.run("connect", "--yes")
    assert ClaudeCode(project).starts("startup") == start(project)
    assert "MCP server" in start(project)


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("# 状态\n\n## 关键决策\n\n- 甲\n\n## 下一步计划\n\n- 乙\n", ["- 甲\n- D\n", "- 乙\n- N\n"]),
        ("# S\n\n## What was shipped\n\n- a\n\n## Decisions so far\n\n- b\n\n## Immediate priorities\n\n- c\n", ["- a\n- S\n", "- c\n- N\n"]),
        ("# Estado\n\n## Pendiente\n\n- Horno\n", ["- Horno\n- N\n", "## Decisiones\n"]),
    ],
)  # fmt: skip
def test_a_wrap_up_uses_the_status_own_headings_and_language(project, before, added):
    project.write("STATUS.md", before)
    project.wrap("## Shipped\n- S\n## Decisions\n- D\n## Next\n- N\n")
    text = project.read("STATUS.md")
    assert all(each in text for each in added), text
    assert "## Next" not in text and "## Decisions\n" not in text


def test_a_long_quotation_and_a_deep_list_are_split_into_their_items(project):
    project.write("STATUS.md", "# K\n\n" + f"> {'Long ago. ' * 60}\n>\n" * 40 + "> Next: Order cones\n")
    assert "Next: Order cones" in start(project)
    project.write("STATUS.md", "## Next\n\n" + "".join(f"{' ' * n}- Step {'x ' * 200}\n" for n in range(1_500)))
    assert "STATUS.md" in start(project).partition("## Not included")[2]


@pytest.mark.slow
def test_the_last_sessions_step_is_sent_however_long_the_backlog(project):
    project.write(
        "STATUS.md",
        "## Phase 1 complete\n\n- A door\n\n## Next\n\n" + "".join(f"- Old step {n}\n" for n in range(2_000)),
    )
    project.wrap()
    assert "Calibrate the second" in start(project)
    assert "Kiln timer" not in project.read("STATUS.md").partition("## Next")[0]


def test_a_credential_is_masked_though_its_name_is_in_another_item(project):
    value = "Tr0ub4dor" + "-horse"
    rows = "".join(f"| service number {n} of many | {value if n == 30 else 'unset'} |\n" for n in range(40))
    project.write("STATUS.md", f"## State\n\n| Service | Password |\n|---|---|\n{rows}")
    project.write("facts/db.md", f"The password is:\n\n{value}\n")
    text = project.json("context")["text"]
    assert (value in text, text.count("[masked]")) == (False, 2)


@pytest.mark.parametrize("budget", range(60, 140, 9))
def test_a_line_that_leads_into_a_list_never_stands_alone(project, budget):
    project.write("facts/why.md", f"# Why\n\nReasons:\n\n- {'It is hot. ' * 18}\n")
    text = project.json("context", "--budget", budget)["text"]
    assert ("Reasons:" in text) == ("It is hot" in text)


def test_a_long_sentence_that_leads_into_a_list_goes_only_with_it(project):
    lead = "I have made a number of improvements to the controller this week, mostly to its timing and its relay:"
    project.write(
        "STATUS.md", f"## Next\n\n- Order cones\n\n## State\n\n{lead}\n\n- [x] Debounced it\n- [x] Timed it\n"
    )
    text = start(project)
    assert "Order cones" in text and (lead in text) == ("Debounced" in text)


def test_a_hand_off_whose_headings_say_nothing_known_is_sent_to_its_end(project):
    story = "".join(f"## Del {n}\n\n{'Ovnen er varm nok. ' * 14}\n\n" for n in range(5))
    project.write("HANDOFF.md", f"# Ovn\n\n{story}## Videre\n\n- Bestill kjegler\n")
    assert "Bestill kjegler" in start(project)
