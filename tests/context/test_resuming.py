"""Claude Code can open files, so it is sent only what it needs to carry on, and told where the rest is."""

import pytest

NEXT = "## Next\n\n- Order cones\n\n"


def start(project):
    return project.json("context", "--for", "start")["text"]


def has(text, *pieces):
    return [each in text for each in pieces]


def commit(project, *subjects):
    project.git("add", "--all")
    for subject in subjects:
        project.git("commit", "--quiet", "--allow-empty", "-m", subject)


def test_a_short_status_is_sent_with_one_line_besides(project):
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}")
    headings, steps, footer = start(project).partition("\n\n### Next\n\n- Order cones\n\n")
    assert (headings.count("\n\n"), bool(steps), footer.count("\n")) == (1, True, 0)


@pytest.mark.parametrize(
    "filler", ["None yet.", "— keine", "_Nobody is waiting._", "- (Add them here)", "| A |\n|---|"]
)
def test_an_empty_section_is_not_sent(project, filler):
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}## Blockers\n\n{filler}\n")
    assert has(start(project), "Order cones", "Blockers") == [True, False]


@pytest.mark.parametrize(
    ("opening", "is_sent"),
    [
        ("Firing 12 is cooling.", True),
        ("Status: cooling", True),
        ("The shared memory of the studio.", False),
        ("Marks: `[ ]` to do, `[x]` done", False),
        ("1. What the kiln is", False),
        ("Changed: 2026-03-01", False),
        ("Kept by whoever fires the kiln\nChanged: 2026-03-01 after the long night", False),
    ],
)
def test_an_opening_is_sent_only_if_it_is_news(project, opening, is_sent):
    project.write("STATUS.md", f"# Kiln\n\n{opening}\n\n{NEXT}## State\n\nThe door is on.\n")
    assert has(start(project), opening, "The door is on") == [is_sent, True]


def test_commits_take_the_place_of_a_state_that_they_have_overtaken(project):
    state = "".join(f"- Shelf {n} is loaded with mugs and bowls\n" for n in range(12))
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}## State\n\n{state}")
    project.git("init", "--quiet")
    commit(project, "Write the status", "Wire the relay")
    assert has(start(project), "Shelf 11", "out of date") == [True, False]
    commit(project, *(f"Log firing {n}" for n in range(10)))
    text = start(project)
    assert "11 commits since then, so it may be out of date. The latest:\n- Log firing 9\n- Wire the relay\n" in text
    assert has(text, "Order cones", "Shelf 11", "STATUS.md: more state") == [True, False, True]


def test_decisions_are_sent_from_a_status_that_wrap_ups_keep(project):
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}## Decisions\n\n- Fire on Mondays\n")
    assert has(start(project), "Mondays", "STATUS.md: decisions") == [False, True]
    project.wrap()
    assert "Mondays" in start(project)


def test_the_later_phases_under_next_steps_are_counted(project):
    phases = (f"### Month {n}\n\n" + "".join(f"- Task {n}.{m}\n" for m in range(5)) for n in range(4))
    project.write("STATUS.md", "# Kiln\n\n## Next\n\n" + "\n".join(phases))
    assert has(start(project), "Task 1.4", "Task 2.0", "STATUS.md: 10 open items") == [True, False, True]


def test_a_step_at_the_end_of_finished_work_is_sent_without_the_story(project):
    story = "- ✅ Built the door. Next: the lid.\n- ✅ Built the lid. **Next**: the chimney.\n"
    project.write("STATUS.md", f"# Kiln\n\n## State\n\n{story}")
    assert has(start(project), "**Next**: the chimney.", "the lid") == [True, False]


def test_a_bullet_can_announce_the_numbered_steps_below_it(project):
    project.write("STATUS.md", "# Kiln\n\n- Next steps:\n1. Order cones\n2. Sieve ash\n- Mood: calm\n")
    assert "- Next steps:\n1. Order cones\n2. Sieve ash\n" in start(project)


def test_a_heading_with_an_open_mark_has_steps_and_a_days_subject_has_none(project):
    day = "## 2026-03-01 (a follow-up call)\n\n- Rang the shop\n\n"
    project.write("STATUS.md", f"# Kiln\n\n{day}## 🚧 Skorsten\n\n- Mur den\n")
    assert has(start(project), "Mur den", "Rang the shop") == [True, False]


def test_a_second_status_gives_steps_but_no_diagram(project):
    project.write("memory-bank/activeContext.md", f"# Kiln\n\n{NEXT}")
    project.write("memory-bank/progress.md", "# Kiln\n\n## Resuming a firing\n\n```\ncold -> hot\n```\n")
    assert has(start(project), "Order cones", "cold -> hot") == [True, False]


def test_a_lesson_is_only_counted_if_it_is_a_long_story_or_the_rules_have_it(project):
    project.write("STATUS.md", NEXT)
    project.write("CLAUDE.md", "Follow AGENTS.md.\n")
    project.write("AGENTS.md", "# Kiln\n\n## Gotchas\n\n- The relay sticks when it is cold\n")
    project.write("LESSONS.md", f"## Vent it\n\nFumes build up.\n\n## The flood\n\n{'Then it rained. ' * 90}\n")
    text = start(project)
    assert has(text, "Fumes", "rained", "relay", "- LESSONS.md: 1 lesson\n") == [True, False, False, True]


def test_an_entry_that_the_status_covers_gives_only_what_is_open(project):
    project.write("STATUS.md", NEXT)
    today = project.memory.find("STATUS.md").modified.date()
    project.write(f"journal/{today}.md", "## Done\n\n- Hung the door\n\n## Next\n\n- Sieve ash\n")
    assert has(start(project), "Hung the door", "Sieve ash") == [False, True]


def test_a_backlog_is_cut_short_beside_other_steps(project):
    backlog = "## Backlog\n\n" + "".join(f"- Try a glaze of ash from tree number {n}.\n" for n in range(20))
    project.write("STATUS.md", backlog)
    assert "number 19." in start(project)
    project.write("STATUS.md", f"{backlog}\n{NEXT}")
    assert has(start(project), "Order cones", "number 0.", "number 19.") == [True, True, False]


def test_comment_lines_at_the_top_are_no_headings(project):
    project.write("STATUS.md", f"# Kiln\n\n# See git for the history\n\n{NEXT}")
    assert has(start(project), "Order cones", "See git") == [True, False]


@pytest.mark.parametrize(
    ("section", "is_sent"),
    [
        ("## Kiln status\n\n", True),
        ("## State of the kiln\n\n", True),
        ("## Phase 2 – Stand (aktiv)\n\n", True),
        ("## State-Speicher\n\n", False),
        ("## Phase C — State + relay service\n\n", False),
        ("## Farben (Stand 01.04.2026)\n\n", False),
        ("## Habits\n\n- **State pattern**: ", False),
        ("## Background\n\n**Goal**: ", False),
        ("## Decisions\n\n### Flue (solves the draught problem)\n\n", False),
        ("## Decisions\n\n### Open questions\n\n", True),
        ("## Choices (in case the next potter wants to revisit)\n\n", False),
        ("## Phase 1: Walls (Priority 1)\n\n", False),
    ],
)
def test_a_word_in_passing_does_not_make_a_section_needed(project, section, is_sent):
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}{section}Soft bricks\n")
    assert has(start(project), "Soft bricks") == [is_sent]


@pytest.mark.parametrize(
    ("text", "is_sent"),
    [
        ("### Door (DONE)\n\n- Hinge", False),
        ("### Door\n\n- [x] Cut\n- [x] Hang\n\nCriteria:\n- Hinge is quiet", False),
        ("### Door\n\n- [x] Cut\n- [x] Hang\n- Hinge", True),
        ("### Door (not done)\n\n- Hinge", True),
        ("### Door (80% done)\n\n- Hinge", True),
        ("## Door\n\nStatus: ✅ done\nPart: Hinge", False),
        ("## Door\n\nStatus: half done\nPart: Hinge", True),
        ("## Issues\n\n- Hinge squeaks — fixed on 2026-03-01", False),
        ("## Issues\n\n- Hinge 松动 | 状态：已解决", False),
        ("## Issues\n\n- Hinge squeaks (fixed), but it still sags", True),
        ("## Issues\n\n- Hinge squeaks — fixed pins are the cause", True),
    ],
)
def test_what_calls_itself_finished_is_not_sent(project, text, is_sent):
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}{text}\n")
    assert has(start(project), "Hinge") == [is_sent]


def test_a_numbered_list_has_no_holes(project):
    blockers, notes = "1. No gas\n2. Pending: the permit\n3. No flue\n", "1. {}\n2. Next: the lid\n"
    project.write("STATUS.md", f"# Kiln\n\n## Blockers\n\n{blockers}\n## Notes\n\n{notes.format('Door')}")
    assert has(start(project), blockers, notes.format("Door")) == [True, True]
    project.write("STATUS.md", f"# Kiln\n\n## Notes\n\n{notes.format('A long story. ' * 35)}")
    assert "### Notes\n\n- Next: the lid\n" in start(project)


def test_plain_steps_come_before_a_section_in_progress_whose_heading_is_sent_once(project):
    door = (
        "### Design\n\n- Steel frame\n\n### Hanging (remaining)\n\n- Drill it\n\n### Fit\n\n**Blockers:**\n- No bit\n"
    )
    project.write("STATUS.md", f"# Kiln\n\n## Door (in progress)\n\n{door}\n{NEXT}## Issues\n\n- Damp\n")
    text = start(project)
    assert text.index("Order cones") < text.index("Drill it") < text.index("No bit") < text.index("Damp")
    assert (text.count("Door (in progress)"), "Steel frame" in text) == (1, False)


def test_a_checklist_that_nobody_ticks_starts_at_the_current_phase(project):
    status = "# Kiln\n\n## Plan\n\n{}- [ ] Phase 1: Walls\n- [ ] Phase 2: Arch\n\n## State\n\n**Current**: Phase 2\n"
    project.write("STATUS.md", status.format(""))
    assert has(start(project), "Walls", "Arch") == [False, True]
    project.write("STATUS.md", status.format("- [x] Phase 0: Slab\n"))
    assert has(start(project), "Walls", "Arch") == [True, True]


def test_a_hand_off_is_sent_without_its_diagrams_and_particulars(project):
    opening, diagram = "**Date**: 2026-03-01\n**Model**: large-2\n**Work**: door", "```\ncold\n ↓\nwarm\n ↓\nhot\n```"
    project.write("HANDOFF.md", f"# Kiln\n\n{opening}\n\n{NEXT}## Decisions\n\n{diagram}\n\n- Fire slowly\n")
    assert has(start(project), "large-2", "warm", "Fire slowly") == [False, False, True]


def test_sections_that_later_updates_passed_by_are_only_counted(project):
    old = "## Old kiln\n\n### Next\n\n- Buy bricks\n\n### Questions\n\n- Gas or wood?\n\n## Known issues\n\n- The lid sticks\n\n"
    project.write("STATUS.md", f"# Kiln\n\n{old}")
    project.git("init", "--quiet")
    commit(project, "Write the status", "Wire the relay")
    project.write("STATUS.md", f"# Kiln\n\n{old}{NEXT}")
    pieces = ("Order cones", "The lid sticks", "Buy bricks", "Gas or wood", "STATUS.md: 2 open items")
    assert has(start(project), *pieces) == [True, True, True, True, False]
    commit(project, *(f"Log firing {n}" for n in range(10)))
    project.write("STATUS.md", f"# Kiln\n\n{old}{NEXT}- Load it\n")
    assert has(start(project), *pieces) == [True, True, False, False, True]


def test_of_an_overtaken_plan_only_the_start_is_sent(project):
    steps = "".join(f"- Load shelf {n} with mugs and bowls\n" for n in range(12))
    project.write("STATUS.md", f"# Kiln\n\n## Next\n\n{steps}")
    project.git("init", "--quiet")
    commit(project, "Write the status")
    assert "shelf 11" in start(project)
    commit(project, *(f"Log firing {n}" for n in range(10)))
    assert has(start(project), "shelf 3", "shelf 11", "open items") == [True, False, True]
    commit(project, *(f"Log firing {n}" for n in range(20)))
    assert has(start(project), "shelf 0", "shelf 3") == [True, False]


@pytest.mark.parametrize(
    "waste",
    [
        "## Now\n\n- (done) Zinc glaze",
        "## Blockers\n\n- None. The zinc has come.",
        "## Blockers\n\n**Zinc blockers:** None",
        "## Pending\n\n**Spring - done:**\n\n- Zinc glaze",
        "## The remaining glazes ✅\n\nZinc fired well.",
        "## In progress\n\nZinc ✅ matt\nTin ✅ white\nIron ✅ red",
        "## Roadmap\n\n- [ ] Order the cones (zinc too)",
    ],
)
def test_what_is_finished_empty_or_said_already_is_not_sent(project, waste):
    project.write("STATUS.md", f"# Kiln\n\n## Next\n\n- Order the cones\n\n{waste}\n")
    assert has(start(project).lower(), "order the cones", "zinc", "not included") == [True, False, True]


def test_beside_a_status_a_log_of_faults_is_only_pointed_at(project):
    project.write(".claude/bugs.md", "# Bugs\n\n## The relay hums\n\n**Cause:** dust\n\n**Fix:** clean it\n")
    assert "dust" in start(project)
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}")
    assert has(start(project), "dust", ".claude/bugs.md: 1 lesson") == [False, True]


def test_a_days_sessions_are_ordered_by_the_number_that_counts_most_of_them(project):
    titles = ["firing 9", "firing 8", "firing 7", "firing 6", "the new shelves"]
    log = "".join(f"## 2026-03-01: {each}\n\n### Next\n\n- Clean up after {each}\n\n" for each in titles)
    project.write("HANDOFF.md", f"# Kiln\n\n{log}")
    assert has(start(project), "after firing 9", "after the new shelves") == [True, False]


def test_a_commit_or_a_wish_that_two_sections_have_is_sent_once(project):
    steps = "## Next\n\n- Fit a second probe to the lid\n\n## Nice to have\n\n- [ ] Second probe.\n- [ ] A timer\n\n"
    state = "## State\n\n- Last commit: `3fa91c2`\n\n## Git status\n\n- `3fa91c2` is pushed\n"
    project.write("STATUS.md", f"# Kiln\n\n{steps}{state}")
    text = start(project).lower()
    assert [text.count(each) for each in ("second probe", "a timer", "3fa91c2")] == [1, 1, 1]


def test_an_earlier_hand_off_is_only_listed(project, now):
    for name, step in (("HANDOVER.md", "Buy the bricks"), ("HANDOFF.md", "Order cones")):
        project.write(name, f"# Hand-off\n\n## Next steps\n\n- {step}\n")
        project.git("init", "--quiet")
        commit(project, step)
        now.passes(days=1)
    assert has(start(project), "Order cones", "Buy the bricks", "HANDOVER.md") == [True, False, True]


@pytest.mark.parametrize(("code", "fences"), [("", 0), ("ramp: 80\n", 2)])
def test_neither_an_empty_group_nor_open_code_is_sent_as_a_lesson(project, code, fences):
    lesson = f"### The relay sticks on a fast ramp\n\n- **Cause:** heat\n- **Fix:** set this:\n```yaml\n{code}"
    project.write("LESSONS.md", f"# Lessons\n\n## Glazes\n\n_Noch leer, kommt später._\n\n## Wiring\n\n{lesson}")
    text = start(project)
    assert (has(text, "relay sticks", "Glazes"), text.count("```")) == ([True, False], fences)


def test_an_index_that_its_owner_keeps_gets_no_entries(project):
    project.write(".claude/memory/INDEX.md", "# Index\n\nRead me daily.\n\n- [Clay](clay.md)\n- [ ] Update clay.md\n")
    for name, title in (("clay", "Clay"), ("spring", "The latest news")):
        project.write(f".claude/memory/{name}.md", f"# {title}\n\n{'The wheel turns. ' * 60}\n")
    assert has(start(project), "[Clay](clay.md)", "The latest news", "daily", "Update") == [True, False, False, False]


@pytest.mark.parametrize(
    ("status", "is_listed"), [("", True), ("# Kiln\n\n## State\n\nThe door is on.\n", True), (NEXT, False)]
)
def test_the_latest_commits_stand_in_for_open_work(project, status, is_listed):
    project.git("init", "--quiet")
    commit(project, "Wire the relay", "wip")
    if status:
        project.write("STATUS.md", status)
    commit(project, "Hang the door")
    text = start(project)
    assert has(text, "The latest commits:\n- Hang the door\n- Wire the relay\n", "wip") == [is_listed, False]
    assert ("STATUS.md" in text) == bool(status)


@pytest.mark.parametrize("is_newer", [True, False])
def test_beside_an_overtaken_status_only_a_later_file_gives_steps(project, is_newer):
    files = [("STATUS.md", f"# Status\n\n{NEXT}## State\n\n- Cold\n"), ("TODO.md", "# To do\n\n- [ ] Sieve the ash\n")]
    project.git("init", "--quiet")
    for name, text in files if is_newer else files[::-1]:
        project.write(name, text)
        commit(project, f"Write {name}")
    commit(project, *(f"Log firing {n}" for n in range(10)))
    assert has(start(project), "Order cones", "Cold", "Sieve the ash") == [True, False, is_newer]


def test_the_state_of_a_part_is_not_sent_beside_that_of_the_whole(project):
    part = "## Flue\n\n### Current state\n\n- Sooty\n"
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}{part}")
    assert "Sooty" in start(project)
    project.write("STATUS.md", f"# Kiln\n\n{NEXT}## State\n\n- Cold\n\n{part}")
    assert has(start(project), "Cold", "Sooty") == [True, False]


def test_among_many_lessons_bare_maxims_give_way(project):
    maxims = "".join(f"- Be careful with shelf {each}\n" for each in "ABCDEFGH")
    project.write("LESSONS.md", f"# Lessons\n\n{maxims}- Be patient\n")
    assert "Be patient" in start(project)
    project.write("LESSONS.md", f"# Lessons\n\n- Call `vent()` before `fire()`\n{maxims}")
    assert has(start(project), "vent()", "Be careful", "LESSONS.md: 8 lessons") == [True, False, True]


def test_a_subagents_memory_is_only_listed(project):
    note = "---\nname: tone\ndescription: Review the glazes gently\ntype: feedback\n---\n\nBe kind.\n"
    project.write(".claude/agent-memory/critic/tone.md", note)
    project.write(".claude/agent-memory/critic/MEMORY.md", "- [Tone](tone.md) — gently\n")
    assert has(start(project), "gently", "agent-memory") == [False, True]
