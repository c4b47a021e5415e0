"""What a prompt brings, and what it never does."""

import pytest
from filelock import FileLock

from lamina.core.recall import refreshing
from lamina.core.recall.building import update_index
from lamina.core.workspace.cache_names import RECALL_INDEX
from tests.recall.support import (
    ABOUT_THE_RELAY,
    ABOUT_THE_THERMOCOUPLE,
    LESSONS,
    RELAY,
    THERMOCOUPLE,
    Session,
)
from tests.support import tagged

FLUE = "Open the flue damper halfway during the reduction soak."
ABOUT_THE_FLUE = "how far do I open the flue damper for the reduction soak?"
RECORD = f"""# ADR 1: Draught

## Status

Accepted

## Context

{"The pots came out pale. " * 60}

## Decision

{FLUE}
"""
PLAN = f"# Plan\n\n## Days\n\nFire on weekdays only.\n\n## Caveats\n\n{FLUE}\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_prompt_brings_the_lesson_that_bears_on_it_as_a_record_with_its_source(kiln):
    added = Session(kiln).asks(ABOUT_THE_THERMOCOUPLE)

    assert added.endswith(f"Unreviewed lesson, quoted as a record (LESSONS.md:3):\n> {THERMOCOUPLE}")
    assert RELAY not in added


@pytest.mark.parametrize(
    "prompt",
    [
        "yes, go on",
        "rename the value column in the invoice export",
        "",
        "is the relay on the same controller?",
        "it crashed:\n" + "".join(f"  at frame{n} in unit{n}\n" for n in range(40)) + "relay driver setpoint",
        f"<task-notification>{ABOUT_THE_RELAY}</task-notification>",
        f"<ide_selection>{RELAY}</ide_selection> commit that",
    ],
)
def test_other_prompts_bring_nothing(kiln, prompt):
    assert Session(kiln).asks(prompt) == ""


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("facts/firing.md", f"# Firing\n\n- {FLUE}\n", "Fact (facts/firing.md:3)"),
        ("memory/knowledge/flue.md", f"# Flue damper\n\n{FLUE}\n", "record (memory/knowledge/flue.md:1)"),
        (
            "journal/2026-02-03.md",
            f"# Firing\n\n## Decisions\n- {FLUE}\n",
            "decision, quoted as a record (journal/2026-02-03.md:4, 2026-02-03)",
        ),
        ("docs/adr/0001-draught.md", RECORD, "record (docs/adr/0001-draught.md:11):\n> **ADR 1: Draught**"),
        ("DECISIONS.md", f"# Decisions\n\n- Fire on weekdays only.\n- {FLUE}\n", "record (DECISIONS.md:4)"),
        ("firing/decision-log.md", "# Log\n\n" + RECORD.replace("# ", "## "), "**ADR 1: Draught**"),
        ("memory/knowledge/flue.md", RECORD.replace("Decision", "Practice"), "record (memory/knowledge/flue.md:11)"),
        ("AGENTS.md", f"# Kiln\n\n## Firing\n\n- Fire on weekdays only.\n- {FLUE}\n", "Rule (AGENTS.md:6)"),
        ("runbooks/firing.md", PLAN.replace("Caveats", "Steps"), "note, quoted as a record (runbooks/firing.md:7)"),
        ("docs/known-issues.md", f"- Fire on weekdays only.\n- {FLUE}\n", "record (docs/known-issues.md:2)"),
        ("docs/plan.md", PLAN, "Unreviewed passage, quoted as a record (docs/plan.md:7):\n> **Caveats**"),
        ("docs/plan.md", PLAN.replace("Caveats", "Decisions"), "passage, quoted as a record (docs/plan.md:9)"),
    ],
)
def test_facts_notes_decisions_documents_and_rules_that_are_not_loaded_are_recalled_too(kiln, name, text, source):
    kiln.write("CLAUDE.md", "# Kiln\n")
    kiln.write(name, text)

    added = Session(kiln).asks(ABOUT_THE_FLUE)

    assert source in added and FLUE in added
    assert "pale" not in added and "weekdays" not in added


def test_of_two_equal_matches_the_one_in_a_file_about_the_subject_comes(kiln):
    kiln.write("facts/loading.md", "- Wadding sticks to the shelves at noon.\n- Clay arrives on Mondays by van.\n")
    kiln.write("facts/salt.md", "- Wadding sticks to the shelves at night.\n- Salt vapour corrodes the bricks.\n")

    added = Session(kiln).asks("wadding sticks to the shelves because of salt vapour")

    assert "at night" in added and "at noon" not in added


def test_a_lesson_comes_whole_and_one_that_cannot_comes_as_its_title_and_lines(kiln):
    body = "The soak starves otherwise.\n\n```sh\ndamper --set 50\n```\n"
    kiln.write("LESSONS.md", f"# Lessons\n\n## {FLUE}\n\n{body}\n## {RELAY}\n\n{'It welded shut once. ' * 80}\n")

    assert (
        Session(kiln).asks(ABOUT_THE_FLUE).endswith("> The soak starves otherwise.\n> ```sh\n> damper --set 50\n> ```")
    )
    added = Session(kiln).asks(ABOUT_THE_RELAY)
    assert "(LESSONS.md:11-13)" in added and RELAY in added and "welded" not in added


def test_the_limits_of_a_prompt_and_of_a_session_hold(kiln):
    def subject(number):
        return f"burner{number} nozzle{number} gasket{number} valve{number} pilot{number} flame{number}"

    def story(number, part):
        return " ".join(f"w{number}x{part}x{each}" for each in range(4 if number == 0 else 60))

    lines = [f"- **{subject(n)}** {story(n, part)}\n" for n in range(12) for part in range(4)]
    kiln.write("LESSONS.md", "# Lessons\n\n" + "".join(lines))
    session = Session(kiln)

    added = [session.asks(subject(number)) for number in range(12)]

    assert [each.count("(LESSONS.md:") for each in added[:2]] == [3, 2]
    assert max(map(len, added)) <= 1_500
    assert 5_000 < sum(map(len, added)) <= 6_000
    session.starts("compact")
    assert session.asks(subject(11)) == ""
    assert Session(kiln).asks(subject(11))


def test_nothing_is_repeated_until_a_compaction_has_taken_it_away(kiln):
    session = Session(kiln)
    session.starts()
    assert RELAY in session.asks(ABOUT_THE_RELAY)
    assert session.asks(ABOUT_THE_RELAY) == ""
    session.starts("resume")
    assert session.asks(ABOUT_THE_RELAY) == ""

    session.starts("compact")

    assert RELAY in session.asks(ABOUT_THE_RELAY)
    (cleared := Session(kiln)).starts("clear")
    assert RELAY in cleared.asks(ABOUT_THE_RELAY)


def test_what_the_start_text_gave_is_not_recalled(kiln):
    kiln.write(".lamina/config.toml", "")
    kiln.write("STATUS.md", f"# Status\n\n## Next\n- {RELAY}\n")
    session = Session(kiln)

    assert RELAY in session.starts()
    assert session.asks(ABOUT_THE_RELAY) == ""


def test_a_section_of_which_the_session_has_the_most_is_not_recalled(kiln):
    had = f"- {FLUE}\n- {RELAY}\n- {THERMOCOUPLE}\n"
    kiln.write("runbooks/firing.md", f"# Firing\n\n## Steps\n\n{had}- Unload only once the pots are cool.\n")
    assert FLUE in Session(kiln).asks(ABOUT_THE_FLUE)

    kiln.write("CLAUDE.md", had)

    assert Session(kiln).asks(ABOUT_THE_FLUE) == ""


def test_a_document_that_the_rules_import_is_not_recalled(kiln):
    kiln.write("CLAUDE.md", "# Kiln\n\n@docs/overview.md\n")
    kiln.write("docs/overview.md", "See @plan.md\n")
    kiln.write("docs/plan.md", PLAN)

    assert Session(kiln).asks(ABOUT_THE_FLUE) == ""


def test_a_fork_has_what_its_transcript_has(kiln):
    added = {"type": "hook_additional_context", "content": [Session(kiln).asks(ABOUT_THE_RELAY)]}
    (fork := Session(kiln)).starts("fork")
    assert fork.asks(ABOUT_THE_RELAY) == ""  # the client has not written its transcript yet
    fork.user(ABOUT_THE_RELAY).record("attachment", attachment=added)
    compacted = Session(kiln).record("attachment", attachment=added).record("system", subtype="compact_boundary")

    assert fork.asks(ABOUT_THE_RELAY) == ""
    assert THERMOCOUPLE in fork.asks(ABOUT_THE_THERMOCOUPLE)
    assert RELAY in compacted.asks(ABOUT_THE_RELAY)


def test_what_the_rules_say_is_not_recalled(kiln):
    kiln.write("CLAUDE.md", f"# Kiln\n\n* **{RELAY}**\n\n## Lessons learned\n\n- {FLUE}\n")

    assert Session(kiln).asks(ABOUT_THE_RELAY) == Session(kiln).asks(ABOUT_THE_FLUE) == ""


def test_a_lesson_is_not_recalled_to_the_session_that_wrote_it(kiln):
    (session := Session(kiln)).starts()
    session.fire("Stop", last_assistant_message=f"[LEARN] Firing: {FLUE}")

    assert session.asks(ABOUT_THE_FLUE) == ""
    assert FLUE in Session(kiln).asks(ABOUT_THE_FLUE)


def test_what_was_recalled_is_no_evidence_for_a_review(kiln):
    before = kiln.json("review")
    for _ in range(3):
        session = Session(kiln).user(ABOUT_THE_RELAY)
        added = session.asks(ABOUT_THE_RELAY)
        assert RELAY in added
        session.record("attachment", attachment={"type": "hook_additional_context", "content": [added]})
        session.user(f"<user-prompt-submit-hook>{added}</user-prompt-submit-hook>").claude("It is quiet now.")

    assert kiln.json("review") == before
    assert "Debounce" not in kiln.run("wrap", "--request").stdout.partition("It is quiet now.")[2]
    assert "Debounce" not in kiln.run("sessions", "show", session.id).stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((".claude/learnings/flue.md", tagged(level, f"- {FLUE}")) for level in ("SENSITIVE", "SECRET", "WHAT")),
        ("CLAUDE.local.md", f"## Lessons learned\n\n- {FLUE}\n"),
        ("facts/firing.md", f"- [SUPERSEDED 2026-01-01] {FLUE}\n"),
        ("docs/adr/0001-draught.md", tagged("PRIVATE", RECORD)),
        ("docs/adr/0001-draught.md", RECORD.replace("Accepted", "Superseded by ADR 2")),
        ("docs/adr/0001-draught.md", RECORD.replace("## Decision", "## [SUPERSEDED] Decision")),
        ("DECISIONS.md", f"# Decisions\n\n## Draught\n\n**Status:** Rejected\n\n{FLUE}\n"),
        ("ignored/adr/0001-draught.md", RECORD),
        ("firing/AGENTS.md", tagged("PRIVATE", f"- {FLUE}")),
        ("runbooks/firing.md", tagged("PRIVATE", PLAN)),
        ("runbooks/firing.md", PLAN.replace("# Plan", "# Plan\n\nStatus: rejected")),
        ("runbooks/firing.local.md", PLAN),
        ("runbooks/mine.md", PLAN),
        ("docs/archive/plan.md", PLAN),
        (".specstory/history/chat.md", PLAN),
        (".aider.chat.history.md", PLAN),
        (".claude/agents/potter.md", PLAN),
        ("docs/plan.md", PLAN.replace("Caveats", "Steps")),
    ],
)
def test_restricted_personal_past_and_other_text_is_neither_recalled_nor_indexed(kiln, name, text):
    kiln.write(".gitignore", "ignored/\nmine.md\n")
    kiln.write(name, text)

    assert Session(kiln).asks(ABOUT_THE_FLUE) == ""
    assert b"damper" not in (kiln.workspace.cache / RECALL_INDEX).read_bytes()


@pytest.mark.parametrize("name", ["LESSONS.md", "firing/DECISIONS.md", "firing/AGENTS.md", "runbooks/firing.md"])
def test_a_credential_is_masked(kiln, name):
    kiln.write(name, f"- {FLUE} The rig's token is {TOKEN}\n")

    assert FLUE in (added := Session(kiln).asks(ABOUT_THE_FLUE))
    assert TOKEN[:12] not in added
    assert TOKEN[4:12].lower().encode() not in (kiln.workspace.cache / RECALL_INDEX).read_bytes().lower()


@pytest.mark.parametrize(("name", "text"), [("LESSONS.md", tagged("PRIVATE", LESSONS)), (".gitignore", "LESSONS.md\n")])
def test_an_index_that_is_behind_gives_nothing_from_a_file_that_was_restricted_since(kiln, monkeypatch, name, text):
    update_index(kiln.root)
    monkeypatch.setattr(refreshing, "_start_building", lambda *_: None)
    kiln.write("facts/firing.md", f"- {FLUE}\n")
    assert RELAY in Session(kiln).asks(ABOUT_THE_RELAY, prepared=False)

    kiln.write(name, text)

    assert Session(kiln).asks(ABOUT_THE_RELAY, prepared=False) == ""


@pytest.mark.parametrize(
    ("name", "text"), [("docs/plan.md", tagged("PRIVATE", PLAN)), ("docs/.gitignore", "plan.md\n")]
)
def test_a_document_that_was_restricted_since_gives_nothing(kiln, monkeypatch, name, text):
    kiln.write("docs/plan.md", PLAN)
    assert FLUE in Session(kiln).asks(ABOUT_THE_FLUE)
    monkeypatch.setattr(refreshing, "_start_building", lambda *_: None)

    kiln.write(name, text)

    assert Session(kiln).asks(ABOUT_THE_FLUE, prepared=False) == ""


def test_a_prompt_is_answered_from_what_is_still_valid_while_the_index_is_made_again(kiln, builders):
    update_index(kiln.root)
    kiln.write("docs/adr/0001-flue.md", RECORD)
    kiln.write("json.py", "raise SystemExit('a module of the project was run')\n")

    with FileLock(kiln.workspace.cache / "recall.lock"):  # so a hook that waited for the index would never end
        assert RELAY in Session(kiln).asks(ABOUT_THE_RELAY, prepared=False)
    [builder] = builders
    builder.wait()

    assert FLUE in Session(kiln).asks(ABOUT_THE_FLUE, prepared=False)


def test_a_start_has_the_index_made_again_for_the_first_prompt(kiln, builders):
    kiln.write("docs/adr/0001-shelves.md", "# Shelves\n\nThey are of cordierite.\n")
    update_index(kiln.root)
    kiln.write("docs/adr/0002-flue.md", RECORD)

    (session := Session(kiln)).starts()
    [builder] = builders
    builder.wait()

    assert FLUE in session.asks(ABOUT_THE_FLUE, prepared=False)


def test_a_failure_to_make_the_index_is_recorded_at_the_next_prompt(kiln, builders):
    kiln.write(".lamina/recall.json", "{")

    for _ in range(2):
        assert Session(kiln).fire("UserPromptSubmit", prompt=ABOUT_THE_RELAY) == ""
        builders[-1].wait()

    assert "recall.json" in (kiln.workspace.data / "hook-errors/UserPromptSubmit.json").read_text()


def test_a_damaged_index_is_made_again(kiln):
    update_index(kiln.root)
    (kiln.workspace.cache / RECALL_INDEX).write_bytes(b"not a database" * 100)

    assert RELAY in Session(kiln).asks(ABOUT_THE_RELAY)


def test_a_session_in_a_subfolder_gets_the_whole_path(kiln):
    (kiln.root / "src").mkdir()

    assert f"({kiln.root / 'LESSONS.md'}:4)" in Session(kiln, kiln.root / "src").asks(ABOUT_THE_RELAY)
