"""Where lessons start and stop in logs of dated entries, beside templates, and under nested headings."""

import pytest

from lamina.core import clock
from lamina.core.layers.lessons.reading import lessons, listed_lessons

STAMPS = ("[{}] | ", "{} — ", "**{}**: ", "[{}] ", "{}: ")
FAULT = "**Cause:** the relay stuck\n\n**Fix:** replace it\n"


def texts(project, name, text):
    project.write(name, text)
    return [lesson.text for lesson in lessons(project.memory)]


def titles(project, name, text):
    return [each.partition("\n")[0] for each in texts(project, name, text)]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize("top", ["", "# Lessons\n\nFormat: `YYYY-MM-DD, lesson`\n\n", "# Kiln\n\n## What we noted\n\n"])
def test_each_dated_line_is_a_lesson_and_a_new_one_is_written_alike(project, top, stamp, gap):
    text = f"{top}{stamp.format('2025-01-02')}Preheat first{gap}{stamp.format('2025-01-03')}Vent it\nbefore opening\n"
    project.write("LESSONS.md", text)
    project.wrap("## Learned\n- Wear gloves\n- Preheat first")

    assert [each.rule for each in lessons(project.memory)] == [
        "Preheat first",
        "Vent it\nbefore opening",
        "Wear gloves",
    ]
    assert project.read("LESSONS.md") == f"{text[:-1]}{gap}{stamp.format(clock.today())}Wear gloves\n"


def test_a_dated_line_goes_on_top_of_a_log_that_grows_there_and_without_the_old_time(project):
    text = "2025-01-03 10:30 | Vent it\n2025-01-02 09:00 | Preheat first\n"
    project.write("LESSONS.md", text)
    project.wrap("## Learned\n- Wear gloves")
    assert project.read("LESSONS.md") == f"{clock.today()} | Wear gloves\n{text}"


def test_one_dated_remark_does_not_swallow_the_list_below_it(project):
    text = "# Lessons\n\n2025-01-02: sorted by hand\n\n- Preheat first\n- Vent it\n"
    assert texts(project, "LESSONS.md", text) == ["Preheat first", "Vent it"]


def test_the_dated_history_of_one_lesson_stays_in_it(project):
    history = "- 2025-01-02: cold\n- 2025-01-03: cold again\n- 2025-01-04: smoke\n\n**Fix:** replace it\n"
    text = f"# Lessons\n\n## The relay sticks\n\n{history}\n## The door warps\n\n{FAULT}"
    assert titles(project, "LESSONS.md", text) == ["The relay sticks", "The door warps"]


@pytest.mark.parametrize("name", ["LESSONS.md", "memory/gotchas.md"])
@pytest.mark.parametrize(
    "form",
    [
        "Format:\n- **Day** — slip, then cure\n\n---",
        "## Format\n\n- **Day** — slip, then cure",
        "## Template\n\n```\n**Day** — slip, then cure\n```",
        "- <slip> → <cure>",
    ],
)
def test_dated_items_after_a_template_are_lessons_and_the_template_is_not(project, name, form):
    entries = ["**2025-01-02** — Preheat first", "**2025-01-03** — Vent it"]
    assert texts(project, name, f"# Slips\n\n{form}\n\n- {entries[0]}\n- {entries[1]}\n") == entries


def test_a_lesson_keeps_its_numbered_causes(project):
    title = "2025-01-02 — Two faults spoiled the winter firing"
    text = f"# Lessons\n\n## {title}\n\n**Context:** cone 6\n\n### Fault 1: damp\n\nx\n\n### Fault 2: a draught\n\ny\n"
    assert titles(project, "LESSONS.md", text) == [title]


def test_short_points_under_a_dated_subject_keep_their_headings(project):
    text = "# Lessons\n\n## 2025-01-02 — Glazes\n\n### Celadon\n- Thin coats\n- Cool slowly\n\n### Shino\n- Dry first\n"
    assert titles(project, "LESSONS.md", text) == ["Celadon", "Shino"]


def test_a_lesson_is_not_taken_for_the_files_instructions_by_one_word(project):
    text = f"# Lessons\n\n## Usage\n\nRead this first.\n\n## Peak power usage\n\n{FAULT}"
    assert titles(project, "LESSONS.md", text) == ["Peak power usage"]


def test_a_blocker_is_a_lesson_once_it_has_a_cause_and_a_fix(project):
    text = f"# Blockers\n\n## The kiln stays cold\n\n{FAULT}\n## No cones in stock\n\nAsked the shop.\n"
    assert titles(project, ".claude/memory/blockers.md", text) == ["The kiln stays cold"]


@pytest.mark.parametrize(
    ("name", "title", "found"),
    [
        (".claude/workshop.md", "Workshop", ["Vent it"]),
        (".claude/memory/workshop.md", "Workshop", ["Vent it"]),
        (".claude/memory/workshop.md", "Memory candidates", []),
        (".github/workshop.md", "Workshop", []),
    ],
)
def test_a_section_of_lessons_counts_in_the_agents_pages_unless_they_are_candidates(project, name, title, found):
    assert texts(project, name, f"# {title}\n\n## Lessons learned\n\n- Vent it\n") == found


def test_headings_that_each_say_something_are_the_lessons_and_their_lists_the_details(project):
    said = [f"The {part} cracks when it cools too fast" for part in ("door", "shelf", "glaze")]
    text = "".join(f"## {each}\n- **Seen** twice in March\n- **Hold** it for an hour\n\n" for each in said)
    assert titles(project, "LESSONS.md", f"# Lessons\n\n{text}") == said


@pytest.mark.parametrize(("name", "title"), [("LESSONS.md", "Cold kiln"), ("CLAUDE.md", "Relay gotchas")])
def test_a_list_that_ends_in_a_fix_is_one_lesson(project, name, title):
    text = f"# Kiln\n\n## {title}\n\n- It stayed cold\n- The relay had stuck\n- **Fix**: replace it\n"
    assert titles(project, name, text) == [title]


def test_a_topic_whose_fields_come_round_again_holds_a_lesson_for_each_title(project):
    text = "".join(f"**The {part} cracked**\nIt cooled fast.\n**Rule**: wait\n\n" for part in ("door", "shelf"))
    assert titles(project, "LESSONS.md", f"## Cooling\n\n{text}") == ["**The door cracked**", "**The shelf cracked**"]


def test_an_item_that_was_slipped_in_with_a_letter_is_whole(project):
    text = "1. Vent it\n\n1b. Wait\n    - an hour\n\n2. Sweep\n"
    assert len(found := texts(project, "LESSONS.md", text)) == 3
    assert "an hour" in found[1]


@pytest.mark.parametrize(
    "other",
    ["- Add a lesson after each slip\n- Read this file daily\n- Be brief\n", "- [ ] Sweep\n- [ ] Lock up\n"],
)
def test_a_checklist_or_a_list_on_keeping_lessons_holds_none(project, other):
    text = f"# Lessons\n\n## Habits\n\n{other}\n## Firing\n\n- Vent it\n- Wait\n"
    assert texts(project, "LESSONS.md", text) == ["Vent it", "Wait"]


@pytest.mark.parametrize("above", ["## Severities\n\nHigh stops a firing.\n\n", "## Index\n\n| ID |\n|--|\n\n#"])
def test_what_stands_above_numbered_entries_is_no_lesson_and_hides_none(project, above):
    mark = "###" if above.endswith("#") else "##"
    entries = "".join(f"{mark} K-0{number} Relay\n\n{FAULT}\n" for number in (1, 2, 3))
    found = titles(project, "LESSONS.md", f"# Lessons\n\n{above.rstrip('#')}{entries}")
    assert found == ["K-01 Relay", "K-02 Relay", "K-03 Relay"]


@pytest.mark.parametrize(
    ("name", "count"),
    [(".claude/rules/lessons.md", 2), (".ai/lessons/kiln.md", 2), ("LESSONS_FORMAT.md", 0), ("lessons/kiln.md", 0)],
)
def test_a_file_is_named_for_lessons_in_any_layer_but_not_in_a_course(project, name, count):
    assert len(texts(project, name, f"# Kiln\n\n## Relay\n\n{FAULT}\n## Door\n\n{FAULT}")) == count


@pytest.mark.parametrize(("rules", "found"), [("See docs/TROUBLESHOOTING.md", ["Piec", "Drzwi"]), ("Be brief", [])])
def test_a_log_of_faults_counts_in_any_language_once_the_rules_name_it(project, rules, found):
    project.write("CLAUDE.md", rules)
    text = "".join(f"## {each}\n\n**Objaw**: zimno\n\n**Naprawa**: grzej\n\n" for each in ("Piec", "Drzwi"))
    assert titles(project, "docs/TROUBLESHOOTING.md", f"# Usterki\n\n{text}") == found


def test_a_journals_lessons_are_listed_with_their_day_unless_a_wrap_up_has_kept_them(project):
    project.write("journal/2026-03-01.md", "# Door\n\n## Shipped\n\n- A door\n\n## Lessons learned\n\n- Vent it\n")
    project.wrap()
    told = [each for each in listed_lessons(project.memory) if not each.is_raw]
    assert [(each.text, str(each.date)) for each in told] == [("Vent it", "2026-03-01")]


def test_a_heading_or_an_item_that_calls_itself_a_lesson_is_one_wherever_it_stands(project):
    text = (
        "# Kiln\n\n## Build\n\n- Run make\n- **Relay gotcha**: it sticks\n\n## Key lesson: vent it\n\nOr it cracks.\n"
    )
    assert titles(project, "CLAUDE.md", text) == ["**Relay gotcha**: it sticks", "Key lesson: vent it"]


@pytest.mark.parametrize(("folder", "found"), [(".claude/queue", ["Vent it first"]), ("course", [])])
def test_an_agents_page_that_is_titled_as_a_lesson_is_one(project, folder, found):
    project.write(f"{folder}/vent-it-first.md", "## The lesson\n\nFumes build up.\n\n## Evidence\n\nIt smelled.\n")
    assert [each.title for each in lessons(project.memory)] == found


def test_a_file_that_only_says_how_to_use_it_has_no_lessons(project):
    project.write(".claude/corrections.md", "---\nscope: kiln\n---\n# Corrections\n\n(Empty so far.)\n")
    assert texts(project, "LESSONS.md", "# Lessons\n\n## How to use\n\n**After correction:** write it down.\n") == []


@pytest.mark.parametrize("name", ["learnings/errors.md", ".claude/learnings/bugs.md"])
def test_a_topic_file_of_the_learnings_is_no_log_of_faults(project, name):
    assert texts(project, name, "# Errors\n\n- Vent it\n- Wait\n") == ["Vent it", "Wait"]


def test_items_with_bold_statements_stay_apart_under_long_headings(project):
    places = ("the first bisque firing", "the visit to the quarry", "the night that the relay stuck")
    rules = [[f"Check probe {part}{step} before every firing." for step in range(3)] for part in "ABC"]
    text = "".join(
        f"## What came of {place}\n\n" + "".join(f"- **{rule}** It drifts.\n" for rule in own)
        for place, own in zip(places, rules, strict=True)
    )
    assert len(texts(project, "LESSONS.md", f"# Lessons\n\n{text}")) == 9


def test_entries_under_ids_are_titled_by_their_summaries_and_the_key_above_them_is_none(project):
    entry = "## [LRN-20250102-00{}] correction\n\n**Area**: kiln\n\n### Summary\n{}\n\n### Details\nIt cracked.\n\n"
    key = "## Kinds of entry\n\nEach entry has one kind.\n\n"
    project.write("LEARNINGS.md", f"# Learnings\n\n{key}{entry.format(1, 'Preheat first')}{entry.format(2, 'Vent it')}")
    assert [each.title for each in lessons(project.memory)] == ["Preheat first", "Vent it"]


@pytest.mark.parametrize("title", ["Project status", "Limits and future work"])
def test_the_state_and_the_plans_in_a_file_of_lessons_are_none(project, title):
    text = f"# Lessons\n\n## Firing\n\n- Preheat first\n- Vent it\n\n## {title}\n\n- Shelves\n- A second kiln\n"
    assert texts(project, "LESSONS.md", text) == ["Preheat first", "Vent it"]


def test_the_takeaways_of_a_study_are_no_lessons(project):
    text = "# Rules\n\n## Key takeaways\n\n- Gas kilns cost less\n\n## Notes\n\n**Key learning:** vent it first\n"
    assert texts(project, "CLAUDE.md", text) == ["**Key learning:** vent it first"]


def test_a_pointer_to_the_file_of_lessons_is_no_lesson(project):
    text = "# Rules\n\n## Lessons\n\n- Read `notes/lessons.md` before each firing\n- Vent it first\n"
    assert texts(project, "CLAUDE.md", text) == ["Vent it first"]


def test_groups_that_recur_under_each_date_are_not_the_parts_of_one_lesson(project):
    day = "## 2025-01-0{0}\n\n### Patterns\n- Preheat {0}\n- Vent {0}\n\n### Gotchas\n- Relay {0}\n\n"
    found = texts(project, "LEARNINGS.md", f"# Learnings\n\n{day.format(1)}{day.format(2)}")
    assert found == [f"{word} {number}" for number in (1, 2) for word in ("Preheat", "Vent", "Relay")]


def test_in_a_log_of_sessions_the_work_and_the_steps_are_no_lessons_and_a_new_one_is_found(project):
    day = (
        "## 2025-01-0{0} — Firing {0}\n\n### Goal\n- Fire\n\n### What was built\n- Shelf {0}\n- Lid {0}\n\n"
        "### What didn't work\n- Relay {0} stuck\n- Cone {0} fell\n\n### Next steps\n- Order clay\n\n"
    )
    project.write("LESSONS.md", f"# Lessons\n\n{day.format(1)}{day.format(2)}")
    assert [each.rule for each in lessons(project.memory)] == [
        text.format(number) for number in (1, 2) for text in ("Relay {} stuck", "Cone {} fell")
    ]
    project.wrap("## Learned\n- Wear gloves")
    assert "Wear gloves" in [each.rule for each in lessons(project.memory)]


@pytest.mark.parametrize(("name", "count"), [("THERMOSTAT", 3), ("Correction", 13), ("Session", 13)])
def test_what_a_program_logs_among_lessons_is_none_and_a_new_one_is_found(project, name, count):
    told = "".join(f"## Relay {number} sticks when it is cold\n\n{FAULT}\n" for number in range(3))
    logged = "".join(
        f"## {name} [2025-01-02 09:1{n}]\n\nThe kiln is at {n}00 degrees and rising.\n\n" for n in range(10)
    )
    assert len(texts(project, "LESSONS.md", f"# Lessons\n\n{told}{logged}")) == count
    project.wrap("## Learned\n- Wear gloves")
    assert any("Wear gloves" in each.text for each in lessons(project.memory))


@pytest.mark.parametrize("title", ["5. Failed attempts", "What did not work", "What didn't work"])
def test_the_failed_attempts_of_a_hand_off_are_lessons(project, title):
    tried = ["**Fired it wet.** The pot burst.", "**Skipped the cones.** The probe drifts."]
    text = f"# Handoff\n\n## {title}\n\n{tried[0]}\n\n{tried[1]}\n\n## Next steps\n\n- Order clay\n"
    assert texts(project, "HANDOFF.md", text) == tried


@pytest.mark.parametrize("name", ["troubleshooting", "recent-fixes"])
def test_the_faults_in_a_memory_folder_are_known_by_their_recurring_headings_in_any_language(project, name):
    faults = ["Rele jumittuu", "Lasite halkeilee"]
    text = "# Uuni\n\n" + "".join(
        f"## {each}\n\n### Oire\nPoltto keskeytyy.\n\n### Korjaus\nVaihda osa.\n\n" for each in faults
    )
    project.write(f"docs/{name}.md", text)
    assert titles(project, f"memory-bank/{name}.md", text) == faults
    assert len(listed_lessons(project.memory)) == len(faults)


@pytest.mark.parametrize(("name", "title"), [("CLAUDE.md", "After 3 failed attempts"), (".plans/ci-fixes.md", "Relay")])
def test_a_rule_on_failed_attempts_and_a_plan_of_fixes_are_no_lessons(project, name, title):
    assert texts(project, name, f"# Kiln\n\n## {title}\n\n{FAULT}") == []
