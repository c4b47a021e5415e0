"""From bytes on disk to bytes on disk, an edit changes nothing outside its lines."""

import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamina.core.changes.staging import Staging
from lamina.core.text.splice import splice

WESTERN = ["El niño está aquí.", "“Größe” – 5 €", "- plain  ", "\ttab", "form\x0cfeed"]
ANY = [*WESTERN, "今天学习了递归函数", "n\u0303 😀", "line\u2028separator", "next\x85line", "in\ufeffside", "&#937;"]
FORMATS = [
    ("utf-8", b"", ANY),
    ("utf-8", codecs.BOM_UTF8, ANY),
    ("utf-16-le", codecs.BOM_UTF16_LE, ANY),
    ("utf-16-be", codecs.BOM_UTF16_BE, ANY),
    ("utf-32-le", codecs.BOM_UTF32_LE, ANY),
    ("utf-16-le", b"", WESTERN[:1]),
    ("cp1252", b"", WESTERN),
    ("gbk", b"", ["今天学习了递归函数，明天继续学习排序算法。", "- plain"]),
    ("shift_jis", b"", ["今日は再帰関数を勉強しました。明日はテストを書きます。", "- plain"]),
    ("cp1251", b"", ["Сегодня мы изучали рекурсивные функции и писали тесты.", "- plain"]),
]
ENDS = ("\n", "\r\n", "\r")


@pytest.mark.parametrize(("codec", "mark", "words"), FORMATS, ids=[f"{c}{'-bom' * bool(m)}" for c, m, _ in FORMATS])
@settings(max_examples=40)
@given(data=st.data())
def test_a_splice_changes_no_byte_outside_its_range(project, codec, mark, words, data):
    drawn = data.draw(st.lists(st.tuples(st.sampled_from(words), st.sampled_from(ENDS)), min_size=1, max_size=6))
    lines = [text + end for text, end in drawn]
    if is_open := data.draw(st.booleans()):
        lines[-1] = drawn[-1][0]
    start = data.draw(st.integers(0, len(lines)))
    stop = data.draw(st.integers(start, len(lines)))
    new = data.draw(st.lists(st.sampled_from(["- new", "# Other"]), max_size=2))
    head, tail = mark + "".join(lines[:start]).encode(codec), "".join(lines[stop:]).encode(codec)
    path = project.write("a.md", mark + "".join(lines).encode(codec))
    staging = Staging(project.workspace)

    staging.write(path, splice(staging.text(path), start, stop, new))

    written = staging.content(path)
    assert written.startswith(head) and written.endswith(tail) and len(written) >= len(head + tail)
    closes_the_last_line = [""] * (is_open and start == len(lines) and bool(new))
    between = written[len(head) : len(written) - len(tail)].decode(codec)
    assert between in ["".join(line + end for line in closes_the_last_line + new) for end in ENDS]
