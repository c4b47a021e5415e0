import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamina.core.search import retrieval
from lamina.core.search.index import Index
from tests.search.searching import search
from tests.support import worclaude
from tests.transcripts import Talk

DECOYS = "Python 3.1 and 12 C programs read a csv file. EX is 007, do use it in tmp. 学习 a b don t. F v2"


def paths(project, *query):
    return [hit["path"] for hit in project.json("search", *query)]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("今天学习了递归函数", ["递归", "函数", "数"]),
        ("La función recursiva es la que se llama", ["funcion", "que es funcion recursiva", "funciones recursivas"]),
        (unicodedata.normalize("NFD", "función recursiva"), ["funcion", "función"]),
        ("3.12.1 EX-007 read_csv", ["3.12.1", "EX-007", "read_csv", '"3.12.1"', '"EX-007"', '"read_csv"']),
        ("don't, DO NOT use /tmp, C++, a:b", ["don't", "DO NOT use /tmp", "C++", "a:b"]),
        ("Use loadUserPrefs and HTTPServer", ["load", "user prefs", "load_user_prefs", "http server", "HTTPServer"]),
        ("Ticket EX-007 is open", ["ex007", "ex-007"]),
        ("Call load_user_prefs first", ["loadUserPrefs", "load_user_prefs"]),
        ("Pinned to v2.0.1 with --dry-run in F#", ["v2.0.1", "2.0.1", "--dry-run", "dry", "F#", "f#"]),
        ("東京で再帰関数を勉強しました 오늘 재귀함수를 배웠다", ["再帰", "勉強", "재귀", "재귀함수"]),
        ("Η ΣΥΝΆΡΤΗΣΗ, Ёлка, İstanbul, ｆｕｌｌ", ["συναρτηση", "елка", "istanbul", "FULL"]),
        ("The children ran, and we chose a mentorship", ["child", "running", "choose", "mentor"]),
        ("Las configuraciones de los hornos que probamos", ["configuración", "horno", "probar"]),
        ("We visit the quarry", ["visitqd", "vsiited", "qaurry", "uarry"]),
        (
            "The configuration of loadUserPrefs",
            ["configura", "confguration", "cnofiguration", "configuring", "confgura", "prefs", "loaduserprefs"],
        ),
    ],
)
def test_the_right_file_comes_first(project, text, queries):
    project.write("facts/a.md", DECOYS)
    project.write("facts/right.md", f"Some other words to begin with.\n\n{text}\n")
    for query in queries:
        first = project.json("search", query)[0]
        assert (query, first["path"], first["line"]) == (query, "facts/right.md", 3)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_highlights_line_up_with_the_text_as_stored(project, form):
    text = unicodedata.normalize(form, "él usó la función 递归函数")
    project.write("facts/a.md", text)
    results = search(Index(project.workspace), project.memory, "funcion 递归")
    assert [text[start:stop] for start, stop in results.highlight(text)] == [
        unicodedata.normalize(form, "función"),
        "递归",
    ]


@pytest.mark.parametrize(
    ("query", "lit"),
    [
        ("prefs", ["loadUserPrefs", "prefs"]),
        ("tries running", ["tried", "ran", "try"]),
        ("C++", ["C++"]),
        ("2.0", ["v2", "0"]),
        ("art", ["Art"]),
        ("cafe", ["café", "cafe"]),
        ("sum", ["sum"]),
    ],
)
def test_whole_words_are_highlighted_in_each_of_their_forms(project, query, lit):
    text = (
        "We tried loadUserPrefs, it ran — so start with C++ in v2.0\nArt: try the prefs, a café, a cafe, résumé, 和sum"
    )
    project.write("facts/a.md", text)
    highlight = search(Index(project.workspace), project.memory, query).highlight
    assert [text[start:stop] for start, stop in highlight(text)] == lit


@pytest.mark.parametrize("around", ["{}", "café {}", "{}, idle jsonl"])
@pytest.mark.parametrize(
    ("query", "name"),
    [("id", "userIdList"), ("id", "childrenIds"), ("id", "IDs"), ("id", "ids"), ("js", "JSDoc"), ("fs", "fsGroup")],
)
def test_a_name_found_by_a_two_letter_part_is_highlighted(project, query, name, around):
    text = around.format(name)
    project.write("facts/a.md", text)
    results = search(Index(project.workspace), project.memory, f"{query} ")
    assert [hit.path for hit in results.hits] == ["facts/a.md"]
    assert [text[start:stop] for start, stop in results.highlight(text)] == [name]


@pytest.mark.slow
def test_no_query_is_an_error(demo):
    index, memory = Index(demo.workspace), demo.memory

    pieces = [
        "layer:",
        "since:",
        "before:",
        "path:",
        '"',
        " ",
        "0",
        "9999",
        "2026",
        "-02",
        "-31",
        "d",
        "y",
        "[",
        "*",
        "may",
        "in",
        "list",
        ",",
        "999 years ago",
    ]

    @given(
        st.text()
        | st.text(st.sampled_from('()"*:^~-+\\ aAND递\x00\udcff'))
        | st.lists(st.sampled_from(pieces)).map("".join)
    )
    @settings(max_examples=400)
    def check(query):
        assert len(search(index, memory, query, limit=3).hits) <= 3

    check()


def test_a_layer_filter_and_a_limit_narrow_the_hits(demo):
    assert {hit["layer"] for hit in demo.json("search", "recursion", "--layer", "journal")} == {"journal"}
    assert len(demo.json("search", "list", "--limit", 2)) == 2


def test_one_long_file_does_not_hide_the_others(project):
    project.write("STATUS.md", "kiln kiln kiln " * 30 + "\n" + ("kiln " * 70 + "\n") * 900)
    project.write("facts/a.md", "One kiln among " + "many other words " * 15)
    assert paths(project, "kiln") == ["STATUS.md", "facts/a.md"]


class TestUnderstanding:
    def test_the_corrected_query_is_shown_with_the_rest_as_it_was_typed(self, project):
        project.write("facts/a.md", "The thermocouple drifts")
        assert (
            "Searched for “Why thermocouple? layer:facts” instead."
            in project.run("search", "Why thermocuople? layer:facts").stderr
        )
        assert project.run("search", "thermocouple").stderr == ""

    def test_of_two_guesses_the_one_that_fits_the_other_words_is_shown(self, project):
        for number in range(3):
            project.write(f"facts/{number}.md", f"It looks fine, take {number}")
        project.write("facts/right.md", "Her books on pottery")
        result = project.run("search", "eooks pottery")
        assert result.stdout.startswith("facts/right.md")
        assert "books pottery" in result.stderr

    def test_an_english_word_is_not_read_as_spanish_in_english_text(self, project):
        project.write("facts/a.md", "The car is in the garage")
        project.write("facts/b.md", "Take care of the glaze")
        assert paths(project, "care ") == ["facts/b.md"]

    @pytest.mark.parametrize(
        ("query", "path"),
        [
            ("sctut", ".claude/skills/socratic-tutor/SKILL.md"),
            ("ptflls", "facts/pitfalls.md"),
            ("fcts/stck", "facts/stack.md"),
            ("facts/stack.md", "facts/stack.md"),
            ("rchtctr", "memory/architecture.md"),
            ("kfs", "memory/a1.md"),
            ("jrnl0302", "journal/2026-03-02.md"),
        ],
    )
    def test_a_title_or_path_is_found_by_its_abbreviation(self, project, query, path):
        for name in (
            "facts/pitfalls.md",
            "facts/stack.md",
            "memory/architecture.md",
            "journal/2026-03-02.md",
            "journal/2026-02-27.md",
        ):
            project.write(name, "Some words\n")
        project.write(".claude/skills/socratic-tutor/SKILL.md", "---\nname: socratic-tutor\n---\nAsk about facts\n")
        project.write("memory/a1.md", "# Kiln firing schedule\n\nSlowly\n")
        assert paths(project, query)[0] == path

    def test_letters_from_the_middle_of_words_abbreviate_nothing(self, project):
        project.write("facts/pitfalls.md", "Some words\n")
        assert paths(project, "tfls") == []

    def test_a_phrase_in_quotes_is_required_even_across_a_wrapped_line(self, project):
        project.write("facts/apart.md", "The case at the base of it, base and case")
        project.write("journal/right.md", "Filler words here. " * 20 + "Always write the base\ncase first")
        assert paths(project, '"base case"') == paths(project, "write “base case”") == ["journal/right.md"]
        assert paths(project, '"case base"') == []

    def test_a_question_that_misquotes_is_still_answered_and_says_so(self, project):
        project.write("facts/a.md", "We read The Lean Startup in spring")
        result = project.run("search", 'when did we read "Lean Startups Book"')
        assert ("facts/a.md" in result.stdout, "exact phrase" in result.stderr) == (True, True)

    def test_the_line_with_the_text_as_typed_is_the_one_shown(self, project):
        project.write("facts/a.md", "A dry run comes first, as a rule.\nPass --dry-run.\n")
        assert project.json("search", "--dry-run")[0]["line"] == 2

    def test_an_unknown_flag_beside_a_query_is_wrong_usage_unless_it_follows_two_dashes(self, project):
        project.write("facts/a.md", "Pass --dry-run")
        project.run("search", "pass", "--limt", 3, code=2)
        assert "facts/a.md" in project.run("search", "--", "pass", "--dry-run").stdout


class TestFiltersAndDates:
    @pytest.fixture(autouse=True)
    def entries(self, project):
        """Today is Wednesday 4 March 2026, and that is when the undated fact was written."""
        for day in ("2025-12-24", "2026-02-10", "2026-02-24", "2026-03-03"):
            project.write(f"journal/{day}.md", f"Fired the kiln, batch b{day[-5:-3]}x{day[-2:]}\n")
        project.write("facts/My Kilns.md", "The kiln is electric\n")

    @pytest.mark.parametrize(
        ("narrowing", "expected"),
        [
            ("layer:facts", ["My Kilns"]),
            ("LAYER:fac", ["My Kilns"]),
            ("layer:facts,journal since:2026-03", ["2026-03-03", "My Kilns"]),
            ("since:2026-02-24 before:2026-03-03", ["2026-02-24"]),
            ("before:2026", ["2025-12-24"]),
            ("since:10d layer:journal", ["2026-02-24", "2026-03-03"]),
            ("since:yesterday before:today", ["2026-03-03"]),
            ("since:last-week before:march", ["2026-02-24"]),
            ("path:2026-02", ["2026-02-10", "2026-02-24"]),
            ("path:journal/*-24.md", ["2025-12-24", "2026-02-24"]),
            ('path:"my kilns"', ["My Kilns"]),
            ("path:nowhere", []),
            ("since:2026-03 before:2025", []),
        ],
    )
    def test_a_filter_narrows_the_hits_and_alone_lists_them(self, project, narrowing, expected):
        for query in (f"kiln {narrowing}", narrowing):
            assert sorted(path.split("/")[1][:-3] for path in paths(project, query)) == expected

    def test_an_undated_file_is_as_old_as_its_commit_whatever_its_own_time(self, project):
        project.commit("Salt glaze", "facts/salt.md")
        project.git("commit", "--quiet", "--amend", "--no-edit", "--date", "2021-05-06T12:00:00")
        assert paths(project, "layer:facts since:2021-05-06 before:2021-05-07") == ["facts/salt.md"]
        project.write("facts/salt.md", "# Salt glaze\n\nIt pits the bricks.\n")
        assert paths(project, "layer:facts before:2022") == []

    def test_filters_alone_list_the_newest_first(self, project):
        assert paths(project, "layer:journal", "--limit", 2) == ["journal/2026-03-03.md", "journal/2026-02-24.md"]

    def test_a_filter_that_makes_no_sense_is_named_and_left_out(self, project):
        result = project.run("search", "electric since:whenever layer:")
        assert ("My Kilns" in result.stdout, "since: takes a date" in result.stderr) == (True, True)

    @pytest.mark.parametrize(
        ("when", "day"),
        [
            ("on 10 February 2026", "2026-02-10"),
            ("on Feb 24th", "2026-02-24"),
            ("in December", "2025-12-24"),
            ("in 2025", "2025-12-24"),
            ("yesterday", "2026-03-03"),
            ("last week", "2026-02-24"),
            ("three weeks ago", "2026-02-10"),
            ("el 10 de febrero", "2026-02-10"),
            ("la semana pasada", "2026-02-24"),
            ("on 8 February 2026", "2026-02-10"),  # it was written down two days later
        ],
    )
    def test_a_date_in_a_question_counts_as_evidence(self, project, when, day):
        assert paths(project, f"which batch was fired {when}?")[0] == f"journal/{day}.md"
        assert len(paths(project, f"which batch was fired {when}?")) == 4

    def test_a_date_alone_finds_that_days_entry_and_talk(self, project, now):
        Talk(project).user("Hello there")
        now.passes(days=1)
        assert [hit["layer"] for hit in project.json("search", "what did we do yesterday?")] == ["sessions"]
        assert paths(project, "what happened on tuesday?")[0] == "journal/2026-03-03.md"

    def test_each_entry_of_a_one_file_journal_has_its_own_date(self, project):
        project.write(
            "bitacora.md", "# Log\n\n## 2024-05-01\n\n### Done\n\nGlazed\n\n## 2024-06-01\n\n### Done\n\nGlazed again\n"
        )
        assert [hit["line"] for hit in project.json("search", "glazed before:2024-06")] == [7]
        assert [hit["line"] for hit in project.json("search", "glazed since:2024-06")] == [13]


class TestOrder:
    def test_on_equal_evidence_what_is_in_force_comes_first_and_what_was_replaced_last(self, project):
        rule = "The relay sticks when cold"
        project.write(".lamina/config.toml", '[paths]\nexercise = "rag"\n')
        for name in (".lamina/archive/a.md", ".lamina/archive/superseded.md", "journal/a.md", "facts/a.md", "rag/a.md"):
            project.write(name, f"{rule}\n")
        project.write("facts/old.md", f"- [SUPERSEDED 2026-03-01] {rule}\n")
        project.write("memory/old.md", f"---\nstatus: revoked\n---\n{rule}\n")
        project.write(".claude/learnings/corrections.md", f"- {rule}\n")
        Talk(project).user(rule)

        hits = project.json("search", "relay cold")

        layers = [hit["layer"] for hit in hits if not hit["superseded"]]
        assert (set(layers[:3]), layers[3:]) == ({"exercise", "facts", "learnings"}, ["journal", "sessions", "archive"])
        assert {hit["path"] for hit in hits[5:] if hit["superseded"]} == {
            "facts/old.md",
            "memory/old.md",
            ".lamina/archive/superseded.md",
        }
        assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)

    def test_a_correction_comes_before_another_lesson(self, project):
        for name in ("a", "z"):
            project.write(f".claude/learnings/{name}.md", worclaude("general", "Vent the kiln"))
        project.write(".claude/learnings/m.md", worclaude("correction", "Vent the kiln"))
        assert paths(project, "vent kiln")[0] == ".claude/learnings/m.md"

    def test_a_superseded_line_does_not_take_its_neighbours_down(self, project):
        project.write(
            "facts/a.md", "- [SUPERSEDED 2026-03-01] The port is 80,\n  as on the old port board\n- The port is 8080\n"
        )
        (hit,) = project.json("search", "port")
        assert (hit["text"], hit["line"], hit["superseded"]) == ("- The port is 8080", 3, False)

    def test_near_duplicates_are_spread_out(self, project):
        for number in range(5):
            project.write(
                f"journal/{number}.md", f"The kiln relay failed again during the long bisque firing today, run {number}"
            )
        project.write(
            "journal/other.md", "Bought a spare kiln relay from the shop on the corner of the old market square"
        )
        assert paths(project, "kiln relay")[1] == "journal/other.md"

    def test_the_passage_with_every_word_beats_many_with_some(self, project):
        project.write(
            "facts/some.md",
            "\n\n".join(
                f"## Part\n\n{words}"
                for words in ["A cone for the glaze", "A cone by the vent", "The glaze and the vent"]
            ),
        )
        project.write("facts/all.md", "The glaze needs a cone and a vent, too")
        assert paths(project, "vent glaze cone")[0] == "facts/all.md"

    def test_the_words_in_the_order_typed_beat_more_of_them_in_another(self, project):
        project.write("facts/often.md", "Kiln door: the door of a kiln. Open it, open the door, open the kiln.")
        project.write(
            "journal/once.md", "We waited all night long before we dared to open the kiln door and look inside"
        )
        assert paths(project, "open the kiln door")[0] == "journal/once.md"

    @pytest.mark.parametrize("limit_of_work", [0, 10**9], ids=["in two steps", "at once"])
    def test_a_fact_is_not_lost_among_hundreds_of_equal_journal_entries(self, project, monkeypatch, limit_of_work):
        monkeypatch.setattr(retrieval, "_ALL_AT_ONCE", limit_of_work)
        project.write("facts/a.md", "Old words")
        for number in range(300):
            project.write(f"journal/{number}.md", "The relay sticks")
        project.run("search", "relay")
        project.write("facts/a.md", "The relay sticks")  # now the last row of the index
        assert paths(project, "relay")[0] == "facts/a.md"

    def test_a_common_word_still_counts_where_the_rare_one_is_filtered_out(self, project, monkeypatch):
        for name in ("_ALL_AT_ONCE", "_FOR_PICKING"):
            monkeypatch.setattr(retrieval, name, 0)
        project.write("facts/a.md", "A zebra by the kiln")
        project.write("journal/a.md", "The kiln")
        assert paths(project, "zebra kiln layer:journal") == ["journal/a.md"]

    def test_a_search_that_can_afford_one_form_of_a_word_takes_the_one_typed(self, project, monkeypatch):
        for name in ("_ALL_AT_ONCE", "_FOR_PICKING"):
            monkeypatch.setattr(retrieval, name, 0)
        typed = {"go": "went", "buy": "bought", "eat": "ate", "see": "saw", "sell": "sold", "win": "won", "fly": "flew"}
        for word, other in typed.items():
            project.write(f"journal/as-typed-{len(other)}{other[::-1]}.md", word)
            project.write(f"journal/other-{len(other)}{other[::-1]}.md", other)
        index = Index(project.workspace)
        assert [search(index, project.memory, f"{word} ", limit=1).hits[0].text.strip() for word in typed] == [*typed]

    @pytest.mark.parametrize("limit_of_work", [0, 10**9], ids=["in two steps", "at once"])
    def test_one_long_file_does_not_crowd_out_the_others(self, project, monkeypatch, limit_of_work):
        monkeypatch.setattr(retrieval, "_ALL_AT_ONCE", limit_of_work)
        project.write("journal/long.md", "".join(f"## Part {number}\n\nRelay, relay\n\n" for number in range(1_200)))
        for number in range(5):
            project.write(f"journal/{number}.md", f"Somewhere in this long line, number {number}, is a relay")
        assert len(paths(project, "relay")) == 6

    def test_searching_in_two_steps_finds_the_same_best_hit(self, demo, monkeypatch):
        queries = [
            "base case",
            "recusion",
            "mutable default arg",
            "pathlib layer:learnings",
            "flatten in february",
            "the",
        ]
        at_once = [paths(demo, query)[0] for query in queries]
        monkeypatch.setattr(retrieval, "_ALL_AT_ONCE", 0)
        assert [paths(demo, query)[0] for query in queries] == at_once
