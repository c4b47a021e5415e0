"""What the start hook tells Claude, also after a compaction."""

import pytest

from tests.claude_code import ClaudeCode
from tests.support import KEY, Folder, tagged


def test_the_start_hook_says_the_same_each_time_and_changes_no_file(kiln, home):
    kiln.write("CLAUDE.md", "- Claude Code loads this by itself\n")
    kiln.write("CLAUDE.local.md", "My own port is 9911\n")
    kiln.write("facts/salaries.md", tagged("SENSITIVE", "Ana earns a lot"))
    kiln.write("facts/stack.md", f"- The deploy key is {KEY}\n")
    session = ClaudeCode(kiln)
    kiln.run("sessions")  # the first look at the transcripts notes where the project is
    kept = [kiln, Folder(home / "claude"), Folder(home / "lamina" / "data")]

    def files():
        return [{k: v for k, v in each.state().items() if "hooks-fired" not in k} for each in kept]

    before = files()

    (context,) = {session.starts(source) for source in ("startup", "clear")}

    assert session.fire("SessionStart", source="resume") == ""
    assert files() == before
    assert "The deploy key is [masked]" in context
    assert not any(text in context for text in ("by itself", "9911", "Ana earns"))


@pytest.mark.parametrize("line", ['- Fired "another" load of mugs', "- 今天学习了递归函数 🎉🎉", "- a"])
def test_a_huge_status_keeps_its_next_step_and_names_what_was_left_out(kiln, line):
    log = f"{line}\n" * (30_000 // len(line))
    kiln.write("STATUS.md", f"# Status\n\n## State\n{log}\n## Next\n- Order the new shelves\n")

    context = ClaudeCode(kiln).starts()

    assert "Order the new shelves" in context
    assert "- STATUS.md: more state" in context.partition("## Not included")[2]


def test_after_a_compaction_decisions_and_corrections_come_back_word_for_word(kiln):
    kiln.write("facts/salaries.md", tagged("PRIVATE", "Ana earns a lot"))
    session = ClaudeCode(kiln)
    session.user("Let's use SQLite for the firing logs, because it needs no server.").claude("Done, with os.path.")
    session.user("No problem, carry on").claude("Decision: the log table is append-only.")
    session.user("No, use pathlib").claude("Changed.")
    session.user("Let's keep Ana on 90k").tool("Read", file_path=str(kiln.root / "facts/salaries.md")).claude("Noted.")
    session.fire("PreCompact", trigger="auto")
    session.record("system", subtype="compact_boundary")

    context = session.starts("compact")

    for said in (
        "Let's use SQLite for the firing logs, because it needs no server.",
        "No, use pathlib",
        "the log table is append-only",
    ):
        assert said in context
    assert "carry on" not in context and "90k" not in context
    assert "lamina search" in context and "Calibrate the thermocouple" in context
    assert session.fire("SessionStart", source="resume") == ""
    assert (kiln.workspace.data / "sessions" / f"{session.id}.jsonl.gz").exists()


def test_a_long_session_keeps_its_latest_decisions_within_the_limit(kiln):
    session = ClaudeCode(kiln)
    for number in range(400):
        session.user(f"Let's use glaze recipe {number} for the mugs of batch {number}").claude("Fine.")

    context = session.starts("compact")

    assert "recipe 399 " in context and "more did not fit" in context


def test_a_large_memory_is_read_again_as_soon_as_a_file_changes(kiln):
    kiln.write("facts/z-log.md", "- A firing went well\n" * 6_000)
    path, session = kiln.write("facts/pay.md", "- Ana earns a lot\n"), ClaudeCode(kiln)
    first = session.starts()
    assert "Ana earns" in first and session.starts() == first

    path.write_text(tagged("PRIVATE", "- Ana earns a lot"))

    assert "Ana earns" not in session.starts()


def test_the_last_of_many_journal_entries_starts_the_session(kiln):
    for number in range(40, 0, -1):
        kiln.write(f"journal/{number:03}-firing.md", f"# Firing\n\n## Shipped\n- Load number {number}.\n")
    context = ClaudeCode(kiln).starts()
    assert "Load number 40." in context and "39 earlier journal entries" in context


def test_plain_decisions_outlast_a_compaction_and_other_prompts_are_left_out(kiln):
    decisions = [
        "Actually the timeout must be 30 seconds, not 10.",
        "Go with option B, the queue.",
        "Use uv for everything from now on",
        "I want tabs rather than spaces",
        "The port is 5433, not 5432",
        "You forgot to update the changelog",
        "I prefer single quotes",
        "We use tabs in this repo",
    ]
    session = ClaudeCode(kiln).user("Start").claude("Done.")
    for prompt in [*decisions, *(f"Now glaze the mugs on shelf {number}." for number in range(200)), "continue"]:
        session.user(prompt).claude("Done.")

    context = session.starts("compact")

    assert [said for said in decisions if f"- The user: {said}\n" not in context] == []
    assert "shelf" not in context and "The user: continue" not in context
