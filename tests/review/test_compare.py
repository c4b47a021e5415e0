from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lamina.core.checks.compare import contradiction, relation
from lamina.core.checks.lesson_form import is_an_instruction, stands_alone
from lamina.core.checks.shortlist import Shortlist, recurring
from lamina.core.text.dates.relative import absolute_dates


@pytest.mark.parametrize(
    ("stored", "new", "why"),
    [
        ("The API listens on port 8080", "The API listens on port 3000", "another number"),
        ("The dev server runs on localhost:3000", "The dev server runs on localhost:4000", "another number"),
        ("Backups cover four folders", "Backups now cover two folders", "another number"),
        ("We use Node 18", "We use Node 22 now", "another number"),
        ("Wrap source lines at `88`", "Wrap source lines at 120.", "another number"),
        ("El límite de subida es de 10 MB", "El límite de subida es de 25 MB", "another number"),
        ("Les sessions expirent après 10 minutes", "Les sessions expirent après 30 minutes", "another number"),
        ("上传上限为 10 兆", "上传上限为 25 兆", "another number"),
        ("Use semicolons", "Never use semicolons", "a negation"),
        ("The staging site requires a VPN", "The staging site doesn't require a VPN", "a negation"),
        ("Los tests usan la red", "Los tests no usan la red", "a negation"),
        ("提交生成的文件", "不要提交生成的文件", "a negation"),
        ("The database is PostgreSQL", "The database is MySQL", "another value"),
        ("The default branch is `main`", "The default branch is `trunk`", "another value"),
    ],
)
def test_a_contradiction_is_found_either_way_round(stored, new, why):
    assert (contradiction(stored, new), contradiction(new, stored)) == (why, why)


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Staging runs 2 replicas", "Production runs 6 replicas"),
        ("The idle timeout is 120 seconds", "The idle timeout is 2 minutes"),
        ("The site uses Astro 4", "The site uses Astro 4.5"),
        ("Never skip code review", "Always do code review"),
        ("Telemetry is disabled", "Telemetry is not enabled"),
        ("Run the linter before the tests", "Run the tests after the linter"),
        ("Public functions need docstrings", "Private functions need docstrings"),
        ("Never log passwords", "Never log card numbers"),
        ("Users can sign in with Google", "Users can sign in with GitHub"),
        ("Packages never import from services", "Services import from packages"),
        ("The page size was 20", "The page size is 50"),
        ("Phase 1 is done", "Phase 2 is done"),
        ("Template: `a/spec.md`", "Template: `a/log.md`"),
        ("No exceptions", "Error code"),
        ("The shop runs on Spring Boot 3.2", "The shop runs on Spring 6.1"),
        ("The app uses Vue 3", "The app uses Vue Router 4"),
        ("Lesson 1.1", "Lesson 1.2"),
        ("DOI 10.5555/1234-5678(99)10001-2.", "DOI 10.5555/1234-5678(99)10044-7."),
        ("Read the glaze paper, arXiv 2401.00011", "Read the glaze paper, arXiv 2402.00345"),
        ("Relay failure on 2026-01-10 at 15:30", "Relay failure on 2026-01-10 at 16:15"),
        ("故障15：窑门关不紧", "故障19：窑门关不紧"),
        ("Lesson from worker 3", "Lesson from worker 4"),
        ("Keep note number 100", "Keep note number 101"),
        ("Ask team 3 about glazes", "Ask team 4 about glazes"),
        ("Generate the key once", "Never regenerate the key"),
        ("Never listen on port 80", "Never listen on port 443"),
        ("See also KILN-060 in the log", "See also KILN-059 in the log"),
        ("The cache is fast", "The cache is local"),
    ],
)
def test_what_can_both_hold_is_no_contradiction(stored, new):
    assert (contradiction(stored, new), contradiction(new, stored)) == (None, None)


@pytest.mark.parametrize(
    ("new", "stored", "check"),
    [
        ("always run the migrations before tests!", "Run migrations before the tests", "duplicate"),
        ("The parser calls the lexer", "The lexer calls the parser", "similar"),
        ("Assert that x < 1", "Assert that x > 1", "similar"),
        (
            "Run the database migrations before the integration tests",
            "Run migrations before integration tests",
            "similar",
        ),
        ("Run the linter in CI", "Run migrations before the tests", None),
    ],
)
def test_only_the_same_statement_is_a_duplicate(new, stored, check):
    assert getattr(relation(new, stored), "check", None) == check


@pytest.mark.parametrize(
    ("lines", "recurs"),
    [
        ("The sensor reports Fahrenheit after a reset|Resetting the sensor switches it to Fahrenheit|Readings were in Fahrenheit again because the sensor had been reset", True),
        ("Run migrations before the tests|Always run the migrations before any test|Tests need the migrations run first", True),
        ("Preheat the empty kiln|preheat the empty kiln!|Preheat the empty kiln.", True),
        ("The sensor needs five volts|The sensor cable is too short for the top shelf|Calibrate the sensor in ice water", False),
        ("Use `jq -r` to print raw strings|Use `jq -c` to print compact strings|Use `jq -S` to print sorted strings", False),
        ("The kiln vent opens at 200 degrees|The kiln vent opens at 300 degrees|The kiln vent opens at 400 degrees", False),
    ],
)  # fmt: skip
def test_one_lesson_recurs_and_one_topic_does_not(lines, recurs):
    assert list(recurring(lines.split("|"), "abc")) == [[0, 1, 2]] * recurs


@pytest.mark.parametrize(
    "line",
    [
        "Ran the tests, all green",
        "Nothing new today",
        "Updated the README",
        "Why?",
        "Key additions:",
        "It must be cold",
    ],
)
def test_routine_work_and_stumps_do_not_stand_alone(line):
    assert not stands_alone(line)


@pytest.mark.parametrize(
    ("line", "is_one"),
    [
        ("**Never** open the kiln above 200 degrees", True),
        ("Before a glaze firing, check the cones", True),
        ("Usa guantes junto a la puerta", True),
        ("Kiln door problems in winter", False),
        ("Use these steps:", False),
    ],
)
def test_an_instruction_says_what_to_do(line, is_one):
    assert is_an_instruction(line) is is_one


def test_the_shortlist_finds_the_closest_text_among_many_that_share_common_words():
    texts = [f"kiln vent door word{number}" for number in range(2_000)]
    shortlist = Shortlist(["The relay chatters at the kiln door", *texts, "Debounce the relay, or it chatters"])
    assert shortlist.nearest(0, 3)[0][0] == 2_001


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The freeze began yesterday", "The freeze began on 2026-03-03"),
        ("Today we froze it, until next Friday.", "On 2026-03-04 we froze it, until 2026-03-06."),
        ("It broke 2 weeks ago and last Wednesday", "It broke on 2026-02-18 and on 2026-02-25"),
        ("We moved last month, and ship next week", "We moved in 2026-02, and ship in the week of 2026-03-09"),
        ("Migramos ayer y seguimos mañana", "Migramos el 2026-03-03 y seguimos el 2026-03-05"),
        ("Falló el lunes pasado y hace tres días", "Falló el 2026-03-02 y el 2026-03-01"),
        ("A partir de hoy no hay cambios", "A partir del 2026-03-04 no hay cambios"),
        ("The Today tab broke yesterday", "The Today tab broke on 2026-03-03"),
        ("We fixed every test today", "We fixed every test on 2026-03-04"),
        ("Never deploy until next Friday", "Never deploy until 2026-03-06"),
        ("The log shows that it crashed yesterday", "The log shows that it crashed on 2026-03-03"),
        *[(same, same) for same in ("The Today tab shows tasks due today.", "Open the today view", "We read USA Today", "Click Next Week", "The report covers last week", "Always archive the logs from yesterday", "La vista muestra las tareas de hoy")],
        *[(same, same) for same in ("Name it with today's date", "Call `date.today()`", "Se ejecuta por la mañana", "Bill on the last Friday of the month", 'The button says "today"')],
    ],
)  # fmt: skip
def test_relative_dates_become_absolute(text, expected):
    assert absolute_dates(text, date(2026, 3, 4)) == expected


WORDS = "the `the` `el` not is on off 3 4.5 port `a/b` before after , : without and now to from instead of hace días ago round up % v2 pm 不要 ( ) — since"
SENTENCES = st.one_of(st.text(max_size=40), st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))


@given(SENTENCES, SENTENCES)
@example("port", "`el`")
def test_any_two_texts_can_be_compared_and_none_contradicts_itself(first, second):
    relation(first, second)
    list(recurring([first, second, f"{first} {second}"], "abc"))
    assert relation(first, first).check == "duplicate"
    assert isinstance(absolute_dates(first, date(2026, 3, 4)), str)
