from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.text.dates.parse import find_date
from lamina.core.text.decoding import decode
from lamina.core.text.diff import unified
from lamina.core.text.display import printable
from lamina.core.text.header_edits import set_key
from lamina.core.text.headings import JOURNAL_TOPICS, Topic, topic_of
from lamina.core.text.language import LANGUAGES, detect, wording
from lamina.core.text.markdown import Markdown
from lamina.core.text.merge import Keep, merge
from lamina.core.text.splice import carry_over, lines_with_ends, splice, split_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.words import fingerprint

lines = st.lists(st.sampled_from(["a", "b", "c", "", "- d", "# e"]), max_size=10)
mixed_text = st.text(st.sampled_from("ab \n\r\x0c\u2028"), max_size=30)


def joined(items):
    return "".join(f"{line}\n" for line in items)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        *(
            ("# Año\r\n\r\nEl niño está aquí.\r\n", codec)
            for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        ("# Estado\n\n- ¿Qué falta? Mañana reviso la función\n", "cp1252"),
        ("# Stan\n\n- Zażółć gęślą jaźń w Łodzi\n", "cp1250"),
        ("# מצב\n\n- התנור עובד היטב השבוע\n", "cp1255"),
        ("“Größe” – 5 €\n", "cp1252"),
        ("# 项目状态\n\n今天学习了递归函数，明天继续学习排序算法。\n", "gbk"),
        ("# 状況\n\n今日は再帰関数を勉強しました。明日はテストを書きます。\n", "shift_jis"),
        ("# 상태\n\n오늘은 재귀 함수를 공부했습니다. 내일은 테스트를 작성합니다.\n", "euc_kr"),
        ("# Статус\n\nСегодня мы изучали рекурсивные функции и писали тесты.\n", "cp1251"),
    ],
)
def test_common_encodings_are_read_right_and_written_back_the_same(text, codec):
    decoded = decode(text.encode(codec))
    assert (decoded.text, decoded.problem) == (text, "")
    assert decoded.encoding.encode(decoded.text) == text.encode(codec)


def test_a_stray_nul_does_not_make_a_text_binary():
    assert not decode(b"# Status\n\n- The kiln is hot\0\n").binary


@given(st.binary(max_size=60))
def test_any_bytes_round_trip_or_have_a_named_problem(content):
    decoded = decode(content)
    assert decoded.problem or decoded.encoding.encode(decoded.text) == content


@given(mixed_text, st.integers(0, 8), st.integers(0, 3), lines)
def test_a_splice_changes_nothing_outside_its_lines(text, start, length, new):
    old = lines_with_ends(text)
    start = min(start, len(old))
    result = splice(text, start, start + length, new)
    assert result.startswith("".join(old[:start]))
    assert result.endswith("".join(old[start + length :]))


def test_an_edit_made_with_other_line_ends_touches_only_its_own_lines():
    assert carry_over("a\r\nb\nc\r\nd", "a\nb\nX\nd\n") == "a\r\nb\nX\r\nd"


@given(lines, lines)
def test_a_diff_turns_one_text_into_the_other(old, new):
    result, position = [], 0
    for line in unified(joined(old), joined(new)):
        if line.startswith("@@"):
            start, count = map(int, line.split()[1][1:].split(","))
            result += old[position : start - bool(count)]
            position = start - bool(count)
        else:
            result += [line[1:]] * (line[0] != "-")
            position += line[0] != "+"
    assert [*result, *old[position:]] == new


@given(lines, lines)
def test_a_merge_with_one_unchanged_side_is_the_other_side(base, changed):
    for merged in (
        merge(joined(base), joined(base), joined(changed)),
        merge(joined(base), joined(changed), joined(base)),
    ):
        assert (merged.text(), merged.disputes) == (joined(changed), [])


@given(lines, st.data())
def test_a_merge_keeps_every_line_that_either_side_added(base, data):
    def edited(mark):
        start = data.draw(st.integers(0, len(base)))
        return joined([*base[:start], mark, *base[start + data.draw(st.integers(0, 2)) :]])

    result = split_lines(merge(joined(base), edited("theirs"), edited("ours")).text())
    assert (result.count("theirs"), result.count("ours")) == (1, 1)


def test_both_sides_changing_one_line_is_a_dispute_with_three_outcomes():
    merged = merge("a\nb\nc\n", "a\r\nfile\r\nc\r\n", "a\nlamina\nc\n")
    assert len(merged.disputes) == 1
    assert [merged.text([keep]) for keep in Keep] == [
        "a\r\nfile\r\nlamina\r\nc\r\n",
        "a\r\nfile\r\nc\r\n",
        "a\r\nlamina\r\nc\r\n",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "```\n# no\n```",
        "~~~sh\n# no\n~~~",
        "````\n```\n# no\n```\n````",
        "- x\n  ```\n  # no\n  ```",
        "<!--\n# no\n-->",
        pytest.param("<!--\n" + "# no\n" * 300 + "-->", id="a long comment"),
    ],
)
def test_a_heading_in_code_or_a_comment_is_not_a_section(hidden):
    assert [section.title for section in Markdown(f"# One\n\n{hidden}\n\nTwo\n---\n").sections] == ["One", "Two"]


@pytest.mark.parametrize(
    ("header", "key", "value", "warns"),
    [
        ("description: Use when: foo", "description", "Use when: foo", True),
        ("description: fix issue #12 now", "description", "fix issue #12 now", False),
        ("version: 1.10", "version", "1.10", False),
        ("created: 2026-13-45", "created", "2026-13-45", False),
        ("description: >\n  two\n  lines", "description", "two lines", False),
        ("metadata:\n  type: project", "type", "project", False),
        ('created": "2026-03-02"', "created", "2026-03-02", False),
        ("paths: **/*.py", "paths", "**/*.py", True),
        ("a: &a [x]\nb: [*a, *a]\nname: bomb", "name", "bomb", True),
        ("content: x\non: [a, b]", "on", "a, b", False),
    ],
)
def test_awkward_frontmatter_is_read_as_written(header, key, value, warns):
    page = Markdown(f"---\n{header}\n---\nBody\n")
    assert (page.meta[key], bool(page.problems)) == (value, warns)


@pytest.mark.parametrize(
    "between", ["Some prose.", "# Heading", "Note: x", "Date: 2026-03-02\nTaskRef: kiln", "- a list"]
)
def test_text_between_two_rules_is_not_frontmatter(between):
    assert Markdown(f"---\n{between}\n---\nMore\n").headers == []


def test_a_rule_under_a_sentence_does_not_make_it_a_heading():
    assert Markdown("**Next step**: fix it\n---\n\nAll done.\n---\n").sections == []


def test_unclosed_frontmatter_is_text_with_a_warning():
    page = Markdown("---\nname: x\n\n# Title\n")
    assert (page.sections[0].title, page.problems[0][0]) == ("Title", 1)


@pytest.mark.parametrize(
    ("heading", "topic"),
    [
        ("Next #week3", Topic.NEXT),
        ("🎯 3. Próximos pasos (urgente)", Topic.NEXT),
        ("What's Left to Build", Topic.NEXT),
        ("What Wasn't Completed", Topic.NEXT),
        ("What Was Done This Session", Topic.SHIPPED),
        ("Key Learnings & Insights", Topic.LEARNED),
        ("What we learned", Topic.LEARNED),
        ("Open Questions/Issues", Topic.UNCLEAR),
        ("Still unclear", Topic.UNCLEAR),
        ("Active Decisions & Considerations", Topic.DECISIONS),
        ("Current Work Focus", Topic.STATE),
        ("다음 단계", Topic.NEXT),
        ("Next.js setup", None),
        ("State machine", None),
        ("Rollback", None),
    ],
)
def test_headings_are_known_by_meaning(heading, topic):
    assert topic_of(heading) is topic


@pytest.mark.parametrize("language", LANGUAGES)
def test_lamina_can_read_every_heading_that_it_writes(language):
    words = wording(language)
    assert [topic_of(words.topics[topic]) for topic in JOURNAL_TOPICS] == list(JOURNAL_TOPICS)
    assert [topic_of(words.status_heading(topic)) for topic in Topic] == list(Topic)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The kiln is hot and the door is shut", "en"),
        ("El horno está caliente y la puerta se cierra con llave", "es"),
        ("今天学习了递归函数 in Python", "zh"),
        ("ok", None),
    ],
)
def test_the_language_is_detected(text, language):
    assert detect(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-02",
        "[2026-03-02 09:15:00]",
        "2026-03-02T09:15Z",
        "Mar 2, 2026 00:50 AM",
        "2 mars 2026",
        "2 de marzo de 2026",
        "02.03.2026",
        "日期：2026年3月2日",
        "20260302_chat",
        "2026-13-45 or 2026-03-02",
    ],
)
def test_dates_are_read_as_people_write_them(text):
    assert find_date(text) == date(2026, 3, 2)


@pytest.mark.parametrize("text", ["YYYY-MM-DD", "01/02/2026", "2026-04", "port 20261"])
def test_an_unclear_date_is_not_guessed(text):
    assert find_date(text) is None


@given(st.text(), st.text())
def test_token_estimates_add_up(first, second):
    assert estimate(first + second) <= estimate(first) + estimate(second)


@given(st.text(st.characters(max_codepoint=0xA5)))
def test_no_control_code_is_printable(text):
    assert not any((ord(c) < 0x20 and c not in "\t\n") or 0x7F <= ord(c) < 0xA0 for c in printable(text))


def test_a_fingerprint_ignores_form_but_not_meaning():
    assert fingerprint("Use **pathlib**, not `os.path`.") == fingerprint("use pathlib not os.path")
    assert fingerprint("Keep x < 1") != fingerprint("Keep x > 1")
    assert fingerprint("Use C++") != fingerprint("Use C#")


@pytest.mark.parametrize("blank", ["", "  ", "\t", " \t", "\xa0", "\x0c"])
def test_a_blank_line_of_any_kind_leaves_a_header_valid(blank):
    page = Markdown(f'---\n{blank}\ntitle: "A \\"kiln\\""\n{blank}\ntags: [a, b]\n---\n')
    assert (page.meta, page.problems) == ({"title": 'A "kiln"', "tags": "a, b"}, [])


@pytest.mark.parametrize("title", ['A "kiln"', "C:\\new", "a\x85b"])
@pytest.mark.parametrize("before", ["", "title: Old  # for now\n"])
def test_a_value_that_is_set_in_a_broken_header_reads_back_the_same(title, before):
    page = Markdown(set_key(f"---\n{before}tags: [a\n---\n", "title", title))
    assert (page.meta["title"], len(page.problems)) == (title, 1)
