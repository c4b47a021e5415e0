"""A model writes the wrap-up, and each of its lines is checked."""

import json
import os
import sys

import pytest

from lamina.core.drafting.answer import read_answer
from lamina.core.review.api import propose_wrap_up
from tests.support import KEY, tagged
from tests.transcripts import Talk, export, set_up_drafter

SAID = "The **timer** now survives a restart; see `src/timer.py`. All 1,200 tests pass at https://ci.example.com/run/7."


@pytest.fixture
def kiln(project, now):
    project.write("STATUS.md", "## Next\n\n- Make the timer durable\n- Order cones\n")
    project.talk = Talk(project).user("Fix the timer").edit("src/timer.py").claude(SAID)
    project.commit("Persist the countdown", "src/timer.py")
    now.passes(hours=1)
    return project


def drafted(project, home, answer, *options):
    set_up_drafter(home, f"import sys; sys.stdout.buffer.write({answer.encode()!r})")
    return project.json("wrap", "--drafter", "--yes", *options)


@pytest.mark.parametrize(
    ("line", "quote", "is_supported"),
    [
        ("The timer is durable", "the timer now survives a restart", True),
        ("The timer is durable", "Claude: The timer now … All 1,200 tests pass", True),
        ("Saved in timer.py, and/or on disk", "Persist the countdown", True),
        ("1200 tests pass: https://ci.example.com/run/7.", "tests pass", True),
        ("The timer is durable", "the timer now survives a power cut", False),
        ("The timer is durable", "The timer now … nothing else broke", False),
        ("The timer is durable", "the", False),
        ("Order cones first", "Order cones", False),
        ("Saved in src/clock.py", "survives a restart", False),
        ("Committed as 9f3c2ab", "survives a restart", False),
        ("All 120 tests pass", "survives a restart", False),
        ("See https://ci.example.com/run/8", "survives a restart", False),
    ],
)
def test_a_line_is_kept_only_if_its_quotation_and_all_that_it_names_are_real(kiln, home, line, quote, is_supported):
    result = drafted(kiln, home, f'## Decisions\n- {line}\n  Evidence: "{quote}"\n')

    assert [each["supported"] for each in result["sources"] if each["text"] == line] == [is_supported]
    assert (line in kiln.read(kiln.names("journal/*")[0])) is is_supported
    assert any(each["check"] == "unsupported" for each in result["warnings"]) is not is_supported
    assert "Evidence" not in kiln.read("STATUS.md")


def test_a_real_hash_and_the_source_of_each_quotation_are_found(kiln, home):
    sha = kiln.git("rev-parse", "--short", "HEAD").strip()
    answer = f'## Shipped\n- Durable, in {sha}\n Evidence: "Persist the countdown"\n- Tested\n Evidence: "1,200 tests pass"\n- No proof\n'
    first, second, third = drafted(kiln, home, answer)["sources"][:3]
    assert (first["commit"], second["session"], second["block"], third["supported"]) == (sha, kiln.talk.id, 1, False)


@pytest.mark.parametrize(
    "answer",
    [
        '## Shipped\n- It works\n  Evidence: "a restart"\n',
        "## Shipped\r\n\r\n* It works\r\n\r\n  > **Evidence:** “a restart”\r\n",
        '## Shipped\n1. It works\n   - Evidence: "a restart".\n',
        '## Shipped\n- It works (Evidence: "a restart")\n',
        "Here it is:\n```markdown\n## Hecho\n- It works\n  Evidencia: «a restart»\n## Verdicts\n```\n",
        'Shipped\nIt works\nEvidence: "a restart"\n\nNext\nNone\n',
    ],
)
def test_evidence_is_read_as_models_write_it_and_browsers_copy_it(answer):
    assert [(each.text, each.quote) for each in read_answer(answer, "x").lines] == [("It works", "a restart")]


def test_plain_markdown_is_an_answer_too_and_is_marked_unchecked(kiln, home):
    result = drafted(kiln, home, "## Shipped\n- The timer is durable\n- So is src/clock.py\n")
    assert [each["supported"] for each in result["sources"][:2]] == [None, False]
    assert result["draft"]["shipped"] == ["The timer is durable"]


def test_what_is_given_with_from_is_kept_whole(kiln):
    result = kiln.wrap('## Shipped\n- It flies\n  Evidence: "it flew"\n- Mine\n  > A quotation\n  Evidence: none yet\n')
    assert result["draft"]["shipped"] == ["It flies", "Mine\n> A quotation\nEvidence: none yet"]
    assert "Kept as given: “It flies”" in result["warnings"][-2]["message"]


def test_with_no_transcript_lines_are_unchecked(project):
    assert [each["supported"] for each in project.wrap('## Next\n- Fly\n  Evidence: "it flew"\n')["sources"]] == [None]


def test_the_request_goes_out_by_the_clipboard_and_its_verdicts_come_back(kiln):
    request = kiln.piped("wrap", "--request").stdout
    durable, cones = (each["id"] for each in kiln.json("wrap", "--dry-run")["open_items"])
    assert all(part in request for part in (f"- {durable} (next): Make the timer", "[1]\nUser: Fix the timer", SAID))
    assert "Persist the countdown" in request and kiln.json("history") == []

    kiln.wrap(
        f'## Verdicts\n- {durable}: done\n  Evidence: "survives a restart"\n- `{cones}`: done\n  Evidence: "cones are ordered"\n'
    )

    assert kiln.read("STATUS.md") == "## Next\n\n- Order cones\n"


def test_the_request_holds_nothing_restricted(kiln):
    kiln.write("STATUS.md", tagged("PRIVATE", "## Next\n\n- Chase Ana for the money"))
    kiln.talk.user(f"Use {KEY}").user("Read it").tool("Read", file_path=str(kiln.root / "STATUS.md")).claude(
        "Ana owes."
    )
    said = kiln.piped("wrap", "--request").stdout + kiln.piped("wrap", "--dry-run", "--json").stdout
    assert "Ana" not in said and KEY not in said and "survives a restart" in said


def test_a_long_session_keeps_its_start_and_its_end(project):
    talk = Talk(project)
    for number in range(400):
        talk.user(f"Question {number}. " + "why " * 300).claude("because " * 600 + f"Answer {number}.")
    request = project.piped("wrap", "--request").stdout
    assert len(request) < 70_000 and "Question 0." in request and "Answer 399." in request and "left out" in request


def test_a_draft_from_the_session_may_quote_a_tool_but_not_itself(kiln):
    kiln.run("connect", "--yes")
    text = (
        '## Learned\n- It is slow\n  Evidence: "took 41 seconds"\n- It is fast\n  Evidence: "blazingly fast indeed"\n'
    )
    kiln.talk.user("Time it").tool("Bash", "The run took 41 seconds", command="make bench").sends_draft(text)
    kiln.talk.claude("I sent: blazingly fast indeed")
    propose_wrap_up(kiln.workspace, text)
    assert kiln.json("wrap", "--dry-run")["draft"]["learned"] == ["It is slow"]


class TestTheUsersOwnClaude:
    @pytest.fixture
    def claude(self, tmp_path, monkeypatch):
        """Sets what a stand-in for the client prints. It writes down how it was called."""
        (folder := tmp_path / "bin").mkdir()
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

        def prints(**result):
            call = "json.dumps([sys.argv[1:], os.listdir(), sys.stdin.read()]) + '\\n'"
            report = json.dumps({"type": "result", "subtype": "success", "is_error": False} | result)
            script = f"import json, os, sys\nopen({str(folder / 'calls')!r}, 'a').write({call})\nprint({report!r})\n"
            (folder / "claude").write_text(f"#!{sys.executable}\n{script}")
            (folder / "claude").chmod(0o755)
            (folder / "calls").touch()
            return lambda: [json.loads(line) for line in (folder / "calls").read_text().splitlines()]

        return prints

    def test_it_needs_no_config_and_gets_the_request_with_no_tools(self, kiln, claude):
        calls = claude(result='## State\n- Durable\n  Evidence: "survives a restart"')
        request = kiln.piped("wrap", "--request").stdout

        result = kiln.run("wrap", "--drafter", "--yes")

        ((arguments, files, given),) = calls()
        assert (arguments[arguments.index("--tools") + 1], "--safe-mode" in arguments, files) == ("", True, [])
        assert given == request and "- Durable" in kiln.read("STATUS.md") and "is signed in to" in result.stderr

    def test_it_runs_only_when_asked(self, kiln, claude, monkeypatch):
        calls = claude(result="## State\n- Durable")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        assert "billed to the ANTHROPIC_API_KEY" in kiln.run("wrap", "--drafter", "--dry-run").stderr
        kiln.run("wrap", "--yes")
        kiln.wrap()
        assert calls() == []

    def test_a_failed_login_is_named_and_the_facts_stay(self, kiln, claude):
        claude(is_error=True, result="Not logged in · Please run /login\n## Next\n- Log in")
        assert "Not logged in" in kiln.run("wrap", "--drafter", "--yes").stderr
        assert "Persist the countdown" in kiln.read(kiln.names("journal/*")[0]) and "Log in" not in kiln.read(
            "STATUS.md"
        )

    def test_a_chat_that_it_did_not_hold_is_not_sent_to_it(self, project, claude):
        calls = claude(result="## State\n- Read")
        project.run("sessions", "import", project.write("../conversations.json", export("Glazes")), "--yes")
        assert "did not hold" in project.run("wrap", "--drafter", "--yes", code=1).stderr and calls() == []

    def test_a_rebuild_says_how_many_requests_it_will_send(self, kiln, claude, now):
        calls = claude(result='## Decisions\n- Keep it durable\n  Evidence: "survives a restart"')
        now.passes(days=1)
        Talk(kiln).user("Glaze it").claude("Glazed.")
        now.passes(days=1)
        kiln.commit("A day with no session")

        assert "2 requests" in kiln.run("journal", "rebuild", "--drafter", "--dry-run").stderr and calls() == []
        kiln.run("journal", "rebuild", "--drafter", "--yes")

        assert ["Keep it durable" in kiln.read(name) for name in kiln.names("journal/*")] == [True, False, False]
        assert len(calls()) == 2


def test_a_drafter_that_saw_only_commits_is_checked_against_those(project, home):
    project.write("STATUS.md", "## Next\n\n- Order cones\n")
    project.commit("Persist the countdown")
    cones = project.json("wrap", "--dry-run")["open_items"][0]["id"]
    result = drafted(
        project, home, f'## Shipped\n- It flies\n  Evidence: "it flew away"\n## Verdicts\n- {cones}: done\n'
    )
    assert result["draft"]["shipped"] == ["Persist the countdown"] and "Order cones" in project.read("STATUS.md")
