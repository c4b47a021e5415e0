"""What the real Claude Code sends to the model with a prompt that a lesson bears on."""

import pytest

from lamina.core.recall.building import update_index
from tests.client.claude_code import text_of
from tests.recall.support import ABOUT_THE_RELAY, GLAZE, LESSONS, NO_LESSONS_AT_THE_START, RELAY

pytestmark = pytest.mark.slow


def test_a_recalled_lesson_is_in_the_request_once_and_again_after_a_compaction(claude, project):
    project.write("LESSONS.md", LESSONS)
    project.write(".lamina/config.toml", NO_LESSONS_AT_THE_START)
    update_index(project.root)  # which the hook does not wait for

    session = claude.session(
        ["Good morning", "Morning to you."],
        [ABOUT_THE_RELAY, "I have looked."],
        [f"{ABOUT_THE_RELAY} again", "It is the same."],
        ["/compact", "<summary>They talked about a kiln.</summary>"],
        [f"Once more: {ABOUT_THE_RELAY}", "It is mended."],
    )

    greeted, asked, asked_again, _, compacted = map(text_of, session.requests)
    assert [each.count(RELAY) for each in (greeted, asked, asked_again, compacted)] == [0, 1, 1, 1]
    assert f"quoted as a record (LESSONS.md:4):\n> {RELAY}" in asked
    assert GLAZE not in asked
    assert [len(each["recalls"]) for each in project.json("recall")] == [2]
    read_back = claude.lamina("sessions", "show", session.id).stdout
    assert ABOUT_THE_RELAY in read_back and RELAY not in read_back

    claude.run("claude", "-p", "--resume", session.id, "--fork-session", ABOUT_THE_RELAY, answers=["Still mended."])

    assert text_of(claude.requests[0]).count(RELAY) == 1
