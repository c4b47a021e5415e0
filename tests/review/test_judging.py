"""A model's judgement of the memory: the request, the check of its answer, and what becomes of each verdict."""

import re

import pytest
from mcp import Client
from textual import events

from lamina.agent.server import build_server
from lamina.core.review.judging import request as requests
from tests.claude_code import ask
from tests.doctor_support import findings
from tests.support import KEY, tagged
from tests.transcripts import Talk, set_up_drafter
from tests.tui.driver import NARROW, in_the_app, opened

FIRST, SECOND = "The first reading after a reset is stale", "Throw away what the thermocouple says right after power-up"
RULE = "Discard the thermocouple's first reading after a reset, since it is stale."
FRIDAYS, MONDAYS = "Glaze firings run on Fridays", "We only ever glaze at the start of the week"
ANSWERS = f"""
import re, sys
request = sys.stdin.read()
print(re.search("Request: \\\\w+", request)[0], "\\n## Repeats\\n- " + {RULE!r})
for words in ({FIRST!r}, {SECOND!r}):
    print('  - %s: "%s"' % (re.search("(\\\\w+): " + words, request)[1], words))
"""


@pytest.fixture
def kiln(project):
    project.write("LESSONS.md", f"# Lessons\n\n- {FIRST}\n- Sieve each glaze twice\n- {SECOND}\n")
    project.write("CLAUDE.md", f"# Kiln\n\n## Rules\n\n- {FRIDAYS}\n- {MONDAYS}\n")
    return project


def request_of(project):
    return project.run("review", "--request").stdout


def answer_to(request, heading, bullet, *quotes):
    """Cite each quotation from the passage that has it, or a pair of words to find and words to quote."""
    pairs = [each if isinstance(each, tuple) else (each, each) for each in quotes]
    cited = [
        f'  - {re.search(rf"(?m)^- ([0-9a-f]{{8}}).*{re.escape(found)}", request)[1]}: "{said}"'
        for found, said in pairs
    ]
    return "\n".join([re.search(r"Request: \w+", request)[0], f"## {heading}", f"- {bullet}", *cited, ""])


def judge(project, heading, bullet, *quotes):
    return project.run("review", "--from", "-", input=answer_to(request_of(project), heading, bullet, *quotes))


def test_a_cluster_becomes_one_rule_and_its_lessons_stop_being_sent(kiln):
    before = kiln.state()
    judge(kiln, "Repeats", RULE, FIRST, SECOND)
    assert kiln.state() == before
    (candidate,) = kiln.json("review")
    assert (candidate["reason"], candidate["text"], candidate["target"]) == ("model", RULE, "CLAUDE.md")
    assert candidate["evidence"] == [{"path": "LESSONS.md", "line": line} for line in (3, 5)]

    kiln.run("review", "accept", candidate["id"], "--yes")

    context = kiln.run("context").stdout
    assert RULE in context and FIRST not in context and SECOND not in context
    assert (kiln.json("review"), findings(kiln)) == ([], [])
    kiln.run("undo", "--yes")
    assert kiln.state() == before


def test_a_conflict_is_reported_and_its_first_fix_deletes_nothing(kiln):
    judge(kiln, "Conflicts", "One says Friday, the other Monday.", FRIDAYS, MONDAYS)
    (finding,) = findings(kiln)
    assert (finding["check"], [each["line"] for each in finding["related"]]) == ("contradiction", [5, 6])
    assert kiln.json("doctor", "--fix", "--yes")["changes"] == []

    kiln.run("doctor", "fix", finding["id"], "1", "--yes")
    assert findings(kiln) == [] and FRIDAYS in kiln.read("CLAUDE.md") and MONDAYS in kiln.read("CLAUDE.md")

    kiln.run("undo", "--yes")
    kiln.run("doctor", "fix", finding["id"], "3", "--yes")
    assert kiln.read("CLAUDE.md") == f"# Kiln\n\n## Rules\n\n- {MONDAYS}\n"


def test_a_fact_that_a_commit_has_overturned_is_flagged_however_many_commits_follow(kiln):
    kiln.git("init", "--quiet")
    kiln.git("commit", "--allow-empty", "-m", "Move the glaze firing to Sundays")
    judge(kiln, "Overturned", "They are on Sundays now.", FRIDAYS, "glaze firing to Sundays")
    for number in range(41):
        kiln.git("commit", "--allow-empty", "-m", f"Fire batch {number}")
    assert [(each["check"], each["line"]) for each in findings(kiln)] == [("stale", 5)]


def test_a_verdict_holds_until_its_text_changes(kiln):
    judge(kiln, "Repeats", RULE, FIRST, SECOND)
    kiln.write("LESSONS.md", kiln.read("LESSONS.md").replace("# Lessons\n\n", "# Lessons\n\n- Wedge the clay\n"))
    assert kiln.json("review")[0]["evidence"][0] == {"path": "LESSONS.md", "line": 4}
    kiln.write("LESSONS.md", kiln.read("LESSONS.md").replace("is stale", "is fine"))
    assert kiln.json("review") == []


def test_what_has_been_judged_is_not_asked_again_until_something_is_new(kiln):
    judge(kiln, "Repeats", RULE, FIRST, SECOND)
    assert "judged all of the memory" in kiln.run("review", "--request", code=1).output
    kiln.run("remember", "Wedge the clay before throwing", "--yes")
    assert "Wedge the clay" in request_of(kiln)


@pytest.mark.parametrize(
    ("heading", "bullet", "quotes", "why"),
    [
        ("Repeats", RULE, [FIRST, (SECOND, "always unplug the thermocouple")], "quotes words that are not"),
        ("Repeats", RULE, [FIRST, (SECOND, FIRST)], "quotes words that are not"),
        ("Conflicts", "It is wrong.", [FRIDAYS], "too few passages"),
        ("Worth keeping", "Wait 30 seconds after a reset.", [FIRST], "names 30"),
        ("Worth keeping", "Discard it in probe.py.", [FIRST], "names probe.py"),
    ],
)
def test_a_verdict_that_its_passages_do_not_bear_out_is_dropped(kiln, heading, bullet, quotes, why):
    assert why in judge(kiln, heading, bullet, *quotes).output
    assert (kiln.json("review"), findings(kiln)) == ([], [])


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_an_answer_as_a_chat_formats_it_is_read_and_other_text_is_refused(kiln, line_end):
    request = request_of(kiln)
    answer = answer_to(request, "Repeats", RULE.replace(", ", ",\n  "), FIRST, SECOND).replace(
        "## Repeats", "**Repeats**"
    )
    answer = re.sub(r'- (\w+): "(.*)"', r"* `\1`: “\2”", answer).replace("\n", line_end).replace("d the", "d\xa0the")
    kiln.run("review", "--from", "-", input=f"Here it is.\n\n{answer}\nAnything else?")
    assert kiln.json("review")[0]["text"] == RULE
    assert "no answer" in kiln.run("review", "--from", "-", input="Hello", code=1).output
    assert "is the request" in kiln.run("review", "--from", "-", input=request, code=1).output


def test_nothing_restricted_or_personal_is_sent_and_a_later_tag_hides_a_verdict(kiln):
    kiln.write("facts/pay.md", tagged("PRIVATE", "- The potter earns a fortune"))
    kiln.write("CLAUDE.local.md", "- I prefer celadon glazes\n")
    kiln.write("facts/cloud.md", f"- The controller uploads with {KEY}\n")
    kiln.git("init", "--quiet")
    kiln.git("add", "facts/pay.md")
    kiln.git("commit", "-m", "Note what the potter's fortune is")
    request = request_of(kiln)
    assert "controller uploads" in request and not any(
        each in request for each in ("fortune", "pay.md", "celadon", KEY)
    )
    judge(kiln, "Repeats", RULE, FIRST, SECOND)
    kiln.write("LESSONS.md", tagged("PRIVATE", kiln.read("LESSONS.md")))
    assert kiln.json("review") == []


def test_a_past_session_gives_a_candidate_until_it_is_forgotten(kiln):
    Talk(kiln).user("The shelves warp unless they are flipped each month").claude("Noted.")
    judge(kiln, "Worth keeping", "Flip the shelves monthly, or they warp.", "unless they are flipped")
    (candidate,) = kiln.json("review")
    kiln.run("sessions", "forget", candidate["evidence"][0]["path"].removeprefix("session:"), "--yes")
    assert kiln.json("review") == []


def test_a_large_memory_goes_in_parts_with_each_passage_beside_its_nearest(kiln, monkeypatch):
    monkeypatch.setattr(requests, "_TOKENS", 900)
    kiln.write("facts/clays.md", "".join(f"- Clay body{n} shrinks by tenths{n} when fired\n" for n in range(150)))
    kiln.write("facts/probe.md", "- A reset leaves one stale reading\n")
    first = requests.review_requests(kiln.memory)
    parts = requests.review_requests(kiln.memory, 50)
    assert first.left > 0 and parts.left == 0 and len(parts.texts) > 3
    assert any(FIRST in text and "one stale reading" in text for text in parts.texts)


@pytest.mark.parametrize("command", ["review", "doctor"])
def test_the_drafter_runs_only_when_asked_and_agreed(kiln, home, command):
    set_up_drafter(home, ANSWERS)
    assert "Nothing was sent" in kiln.run(command, "--drafter").output
    assert (kiln.json("review", "--yes"), findings(kiln)) == ([], [])
    kiln.run(command, "--drafter", "--yes")
    assert ([each["text"] for each in kiln.json("review")], findings(kiln)[0]["check"]) == ([RULE], "duplicate")


def test_a_drafter_that_talks_nonsense_is_quoted_and_changes_nothing(kiln, home):
    set_up_drafter(home, "print('I am a teapot')")
    assert "I am a teapot" in kiln.run("review", "--drafter", "--yes").output
    assert FIRST in request_of(kiln)


@in_the_app
async def test_claude_reviews_from_inside_a_session(kiln):
    kiln.run("connect", "--yes")
    async with Client(build_server(kiln.workspace)) as client:
        answer = answer_to(await ask(client, "review_request"), "Repeats", RULE, FIRST, SECOND)
        assert "Kept 1 verdict" in await ask(client, "propose_review", text=answer)
    assert kiln.json("review")[0]["text"] == RULE


@in_the_app
async def test_the_review_screen_asks_the_drafter_and_shows_its_rule(kiln, home):
    set_up_drafter(home, ANSWERS)
    async with opened(kiln, NARROW) as person:
        await person.press("r", "ctrl+l")
        assert person.at == "DrafterScreen" and "1 request" in person.screen
        await person.press("enter")
        await person.sees("from a model")
        await person.press("a", "ctrl+s", "enter")
    assert RULE in kiln.read("CLAUDE.md")


@in_the_app
async def test_an_answer_can_be_pasted_into_the_doctor(kiln):
    answer = answer_to(request_of(kiln), "Conflicts", "Friday or Monday?", FRIDAYS, MONDAYS)
    async with opened(kiln) as person:
        await person.press("d")
        person.app.post_message(events.Paste(answer))
        await person.sees("Friday or Monday?")


def test_a_lesson_beside_the_rule_that_says_the_same_is_neither_offered_nor_reported(kiln):
    kiln.write("corrections.md", "- Correction: no glazing except at the end of the week\n")
    assert len(kiln.json("review")) == 1
    judge(kiln, "Repeats", "Glaze on Fridays.", FRIDAYS, "no glazing except at the end")
    assert (kiln.json("review"), findings(kiln)) == ([], [])
