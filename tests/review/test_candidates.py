import pytest

from lamina.core.layers.memory import Memory
from lamina.core.review.find import find_candidates
from lamina.core.workspace.workspace import Workspace
from tests.support import KEY, Folder, captured, tagged, worclaude
from tests.transcripts import Talk

WORDINGS = (
    "Readings were in Fahrenheit again because the sensor had been reset",
    "The sensor reports Fahrenheit after a reset",
    "Resetting the sensor switches it to Fahrenheit",
)


def journal(project, *lines, heading="Learned", first=1):
    for day, line in enumerate(lines, first):
        project.write(f"journal/2026-01-{day:02}-session-{day}.md", f"# Session {day}\n\n## {heading}\n\n- {line}\n")


def reasons(project):
    return [(candidate["reason"], candidate["target"]) for candidate in project.json("review")]


def settle(project, verdict):
    project.run("review", verdict, project.json("review")[0]["id"], "--yes")


def test_one_lesson_in_three_journals_becomes_a_fact_in_its_plainest_wording(project):
    journal(project, *WORDINGS)
    (candidate,) = project.json("review")

    assert (candidate["reason"], candidate["text"]) == ("journals", WORDINGS[1])
    assert candidate["evidence"] == [{"path": f"journal/2026-01-0{n}-session-{n}.md", "line": 5} for n in (1, 2, 3)]
    settle(project, "accept")
    assert project.read(candidate["target"]).endswith(f"- {WORDINGS[1]}\n")


def test_two_sessions_are_not_enough_however_often_they_say_it(project):
    journal(project, f"{WORDINGS[0]}\n- {WORDINGS[1]}", WORDINGS[2])
    assert reasons(project) == []


@pytest.mark.parametrize(
    ("heading", "line"),
    [("Learned", "Ran the tests, all green"), ("Shipped", WORDINGS[1]), ("Next", "Always vent the kiln")],
)
def test_routine_lines_and_carried_over_steps_do_not_recur(project, heading, line):
    journal(project, *[line] * 4, heading=heading)
    assert reasons(project) == []


def test_sessions_that_share_a_file_count_apart(project):
    project.write(
        "bitacora.md",
        "".join(f"## 2026-01-0{n}\n\n### Aprendido\n\n- {line}\n\n" for n, line in enumerate(WORDINGS, 1)),
    )
    assert reasons(project) == [("journals", "facts/conventions.md")]


def test_a_promoted_lesson_never_returns_even_if_its_fact_is_deleted(project):
    journal(project, *WORDINGS)
    settle(project, "accept")
    (project.root / "facts/conventions.md").unlink()
    journal(project, "After a reset the sensor is back on Fahrenheit", first=9)
    assert reasons(project) == []


def test_a_rejection_holds_until_another_session_says_it(project):
    journal(project, *WORDINGS)
    settle(project, "reject")
    journal(project, "Wear gloves near the door", first=8)
    assert reasons(project) == []
    journal(project, WORDINGS[1], first=9)
    assert reasons(project) == [("journals", "facts/conventions.md")]


def test_a_lesson_that_the_facts_state_in_other_words_is_not_offered(project):
    journal(project, *WORDINGS)
    project.write("facts/pitfalls.md", "- After a reset, the sensor reports in Fahrenheit.\n")
    assert reasons(project) == []


def test_the_third_time_is_offered_in_the_same_wrap_up_and_only_once(project):
    for wording in WORDINGS[:2]:
        project.wrap(f"## Learned\n- {wording}")
    draft = f"## Learned\n- {WORDINGS[2]}"
    offered = project.json("wrap", "--from", "-", "--dry-run", input=draft)["candidates"]

    project.wrap(draft, "--accept", offered[0]["id"])

    assert ([each["reason"] for each in offered], reasons(project)) == (["journals"], [])


def test_yesterday_counts_from_the_day_of_the_lesson(project):
    project.write(
        ".claude/learnings/corrections.md", captured("API", ("2026-01-10", "The v1 API was closed yesterday"))
    )
    assert project.json("review")[0]["text"] == "The v1 API was closed on 2026-01-09"


def test_a_correction_is_recent_for_a_month_of_lessons(project):
    old, new = ("2025-06-01", "Vent the kiln first"), ("2025-09-01", "Sieve each glaze twice")
    project.write(".claude/learnings/corrections.md", captured("General", old, new))
    assert [each["text"] for each in project.json("review")] == [new[1]]


def test_lessons_under_headings_are_offered_only_if_they_say_one_thing(project):
    topics = ("Never trust the pyrometer", "Glaze crawling", "Shelf warping")
    project.write("LESSONS.md", "# Lessons\n\n" + "".join(f"## {each}\n\nIt happened in March.\n\n" for each in topics))
    project.write("CLAUDE.md", "# Kiln\n\n## Rules\n\n- Be brief\n")
    assert reasons(project) == []

    rule = "Always set the sensor back from Fahrenheit after a reset"
    project.write("LESSONS.md", "# Lessons\n\n" + "".join(f"- {each}\n" for each in (WORDINGS[0], rule, WORDINGS[1])))
    assert [(each["reason"], each["text"]) for each in project.json("review")] == [("recurrence", rule)]


def test_a_line_of_the_journals_template_does_not_recur(project):
    journal(project, *["[What surprised you about the kiln today]"] * 3)
    journal(project, *["Write one key insight from the session"] * 3, first=4)
    project.write("journal/TEMPLATE.md", "## Learned\n\n- Write one key insight from the session\n")
    assert reasons(project) == []


def test_a_promotion_uses_the_files_and_layers_that_the_project_has(project):
    journal(project, *["Never open the kiln door while it is hot"] * 3)
    project.write("CLAUDE.md", "# Kiln\n")
    assert reasons(project) == [("journals", "CLAUDE.md")]
    project.write("facts/recurring-pitfalls.md", "- Wet clay bursts\n")
    assert reasons(project) == [("journals", "facts/recurring-pitfalls.md")]


def test_a_stated_rule_is_offered_for_the_rules_unless_claude_loads_it_already(project):
    rule = "never commit to `relay.py` without running the bench test on a cold kiln"
    project.write("tasks/lessons.md", f"# Lessons\n\n## 2026-01-02: The relay burnt\n\n**Rule:** {rule}\n")
    project.write("CLAUDE.md", "# Kiln\n\n## Conventions\n\n- Be brief\n")
    assert [(each["reason"], each["text"]) for each in project.json("review")] == [("drift", f"N{rule[1:]}")]
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "\n@tasks/lessons.md\n")
    assert reasons(project) == []


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("## Testing\n\n- Keep them quick", [("drift", "Testing")]),
        ("## Gotchas\n\n- The relay sticks", [("drift", "Gotchas")]),
        ("## Testing\n\n- Never share state between the tests.", []),
        ("## Layout\n\n- Code is in src", []),
    ],
)
def test_drift_is_a_lesson_missing_from_the_section_that_it_fits(project, section, expected):
    project.write("CLAUDE.md", f"# Kiln\n\n{section}\n")
    project.write(
        ".claude/learnings/testing.md", captured("Testing", ("2026-01-01", "Never share state between tests"))
    )
    assert [(each["reason"], each["section"]) for each in project.json("review")] == expected


def test_what_the_user_corrected_in_a_session_ranks_first_here_and_in_the_context(project):
    project.write(
        ".claude/learnings/testing.md", worclaude("Testing", "Test the empty input", "Seed it", "Freeze the clock")
    )
    Talk(project).user("Join the paths").claude("I used os.path.join.").user("No, use pathlib for every path")

    project.run("wrap", "--yes")
    project.run("remember", "Wear gloves near the door", "--yes")

    assert [reason for reason, _ in reasons(project)] == ["correction", "recurrence"]
    context = project.run("context").stdout.partition("## Corrections")[2]
    assert context.index("pathlib") < context.index("Wear gloves")


def test_a_labelled_correction_is_known_in_any_shape_of_learnings(project):
    project.write("LESSONS.md", "# Lessons\n\n- Vent it first\n")
    project.wrap("## Learned\n- User corrected me: cones go on the middle shelf")
    assert [(each["reason"], each["text"]) for each in project.json("review")] == [
        ("correction", "cones go on the middle shelf")
    ]


def test_a_personal_rule_is_split_off_from_the_teams(project):
    project.write(
        ".claude/learnings/tools.md", worclaude("Tools", "Pin the linter", "I prefer vim keys", "Cache the wheels")
    )
    assert sorted((each["target"], each["text"]) for each in project.json("review")) == [
        ("CLAUDE.local.md", "I prefer vim keys"),
        ("CLAUDE.md", "- Pin the linter\n- Cache the wheels"),
    ]


def test_a_rules_file_for_the_subject_grows_before_claude_md(project):
    project.write("CLAUDE.md", "# Kiln\n")
    project.write(".claude/rules/02-testing.md", "- Keep them quick\n")
    project.write(
        ".claude/learnings/testing.md", worclaude("Testing", "Test the empty input", "Seed it", "Freeze the clock")
    )
    assert reasons(project) == [("recurrence", ".claude/rules/02-testing.md")]


def test_a_lesson_that_a_later_one_overrules_is_left_out(project):
    rules = [
        ("2026-01-01", "Use Node 18"),
        ("2026-01-02", "Pin the linter"),
        ("2026-01-03", "Use Node 22"),
        ("2026-01-04", "Cache the wheels"),
    ]
    project.write(".claude/learnings/tools.md", captured("Tools", *rules))
    assert [each["text"] for each in project.json("review")] == ["- Pin the linter\n- Use Node 22\n- Cache the wheels"]


def test_nothing_comes_from_the_personal_layer_a_restricted_file_or_a_closed_lesson(project, home):
    lessons = "".join(f"[LEARN] Correction: {line}\n" for line in WORDINGS)
    project.write("CLAUDE.local.md", lessons)
    project.write(".claude/learnings/hidden.md", tagged("PRIVATE", lessons))
    project.write(
        ".claude/learnings/0001-vent.md", "---\nid: 1\nsource: correction\nstatus: applied\n---\n# Vent it first\n\nx\n"
    )
    for number, line in enumerate(WORDINGS, 1):
        project.write(f"journal/2026-01-0{number}.md", tagged("PRIVATE", f"## Learned\n\n- {line}"))
    assert reasons(project) == []


def test_a_correction_that_only_a_journal_has_is_offered_for_a_month_of_entries(project, now):
    project.write("journal/2026-03-01-session-1.md", "# Session 1\n\n## Corrections\n\n- Use pathlib, not os.path\n")
    assert [(each["reason"], each["text"]) for each in project.json("review")] == [
        ("correction", "Use pathlib, not os.path")
    ]
    now.passes(days=40)
    assert len(reasons(project)) == 1
    project.write("journal/2026-04-10-session-1.md", "# Session 2\n\n## Shipped\n\n- The door\n")
    assert reasons(project) == []


def test_sharing_a_file_is_no_evidence(project):
    project.write(
        ".claude/learnings/general.md", worclaude("General", "Vent the kiln", "Sieve each glaze", "Wedge clay")
    )
    assert reasons(project) == []


def test_a_rule_for_all_projects_goes_to_the_users_own_file_through_the_same_gate(project, home):
    own = Folder(home / "claude")
    own.write("CLAUDE.md", "# Mine\n\n- Use Node 18 to build packages\n")
    journal(project, *["Use Node 22 to build packages"] * 3)
    accept = ("review", "accept", project.json("review")[0]["id"], "--to", "user", "--yes")

    project.run(*accept, code=1)
    project.run(*accept, "--supersede")

    assert own.read("CLAUDE.md") == "# Mine\n\n- Use Node 22 to build packages\n"
    assert (reasons(project), project.names(".lamina/archive/**/*")) == ([], [])
    project.run("undo", "--yes")
    assert own.read("CLAUDE.md").endswith("- Use Node 18 to build packages\n")


def test_a_correction_that_tells_a_story_offers_only_its_rule_and_only_the_newest_few(project):
    project.write("CLAUDE.md", "# Kiln\n")
    story = "- Correction: batch {0} cracked.\n  - Standing rule: never deploy batch {0} without drying it\n    for a day.\n"
    lessons = "".join(map(story.format, range(7)))
    project.write("LESSONS.md", f"# Lessons\n\n{lessons}- Correction: it broke.\n  - Sad\n")
    offered = [each["text"] for each in project.json("review")]
    assert (len(offered), offered[0]) == (3, "Never deploy batch 6 without drying it for a day.")


@pytest.mark.parametrize(
    ("lesson", "offered"),
    [
        ("- **Never deploy without Mia's express approval.** A build is fine.", "**Never deploy without Mia's express approval.** A build is fine."),
        ("- 2026-01-02: Never push without a bench test", "Never push without a bench test"),
        ("- Run the bench test before pushing", None),
        ("- Never commit the firing logs", None),
        ("## 2026-01-02: Do not add unrequested shelves\n\n**Mistake:** Six were added.", "Do not add unrequested shelves"),
        ("## A burnt relay\n\n**Lesson:** Never rewire the kiln without asking. The steps are:", "Never rewire the kiln without asking."),
        ("## A burnt relay\n\n**Rule:** Never deploy to a hot kiln. Context: a rush.", "Never deploy to a hot kiln."),
        ("## Branches\n\n**Regla:** Nunca trabajar en `main`", "Nunca trabajar en `main`"),
        ("## Cones\n\n**Rule:** Do not push until a cone bends on the\n*lowest* shelf.\n**Why:** It is cold", "Do not push until a cone bends on the *lowest* shelf."),
        ("## A slow upload\n\n**Rule:** Give `git push` a longer timeout", None),
        ("## Cones\n\n**Mistake:** Untested.\n**Rule:** Fire a cone only with explicit approval", "Fire a cone only with explicit approval"),
        ("## A burnt relay\n\n**Mistake:** It ran hot.\n**Rule:** Never bridge the fuse on the lower board", None),
        ("## A burnt relay\n\nThe user caught it.\n\n**Rule:** When wiring a fan, use blue cable", None),
        ("## Wide tables\n\n**Mistake:** It broke.\n**Rule:** When adding a column, grep for it before committing", None),
        ("## A stuck relay\n\nIt fails the second time it closes.\n\n**Rule:** Debounce the relay", None),
        ("## A burnt relay\n\nNote it so:\n\n```\n**Rule:** Never deploy to a hot kiln\n```", None),
        ("## Never again\n\nIt is the third time.", None),
        ("- Never push without updating lessons.md", None),
        ("- Never push directly to trunk", None),
    ],
)  # fmt: skip
def test_a_lesson_that_tells_a_story_needs_grounds_and_a_rule_that_the_rules_lack(project, lesson, offered):
    project.write("CLAUDE.md", "# Kiln\n")
    project.write("AGENTS.md", "- Pushing directly to trunk is forbidden\n")
    project.write("tasks/lessons.md", f"# Lessons\n\n{lesson}\n")
    assert [each["text"] for each in project.json("review")] == [offered] * bool(offered)


def test_corrections_that_their_owner_marks_come_first_and_few_at_a_time(project):
    marks = [
        ("Keep the labels in Dutch.", "critical", "pending"),
        ("Leave the shelves where they are.", "high", "pending"),
        ("Wedge the clay by hand.", "low", "pending"),
        ("Sieve each glaze twice.", "critical", "promoted"),
        ("Never push to vendor.", "low", "pending"),
        ("Never push to nightly.", "low", "pending"),
    ]
    entry = (
        "## [LRN-{}] correction\n\n**Priority**: {}\n**Status**: {}\n\n### Summary\n{}\n\n### Details\nIt broke.\n\n"
    )
    project.write("AGENTS.md", "# Kiln\n")
    project.write(".learnings/LEARNINGS.md", "".join(entry.format(n, *m[1:], m[0]) for n, m in enumerate(marks)))
    assert [each["text"] for each in project.json("review")] == [marks[at][0] for at in (0, 1, 5)]
    project.run("review", "accept", project.json("review")[1]["id"], "--yes")
    assert "- Leave the shelves where they are." in project.read("CLAUDE.md")


def test_the_story_is_the_evidence_for_its_rule(project):
    story = f"**Mistake:** The user caught {KEY} in a log.\n**Rule:** Never commit without reading the diff"
    project.write("tasks/lessons.md", f"# Lessons\n\n## A leak\n\n{story}\n")
    (candidate,) = find_candidates(Memory(Workspace.at(project.root)))
    shown = candidate.evidence[0].text
    assert "The user caught" in shown and KEY not in shown


def test_lessons_that_the_rules_mean_to_import_are_not_offered(project):
    project.write("tasks/lessons.md", "# Lessons\n\n- Never push to nightly\n")
    project.write(".claude/CLAUDE.md", "# Kiln\n")
    assert reasons(project) == [("drift", ".claude/CLAUDE.md")]
    project.write(".claude/CLAUDE.md", "# Kiln\n\n@tasks/lessons.md\n")
    assert reasons(project) == []
