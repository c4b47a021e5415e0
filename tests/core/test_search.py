import shutil
import unicodedata

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.search import shard as index_module
from lamina.core.search.index import Index
from lamina.core.search.rank import search

DECOYS = "Python 3.1 and 12 C programs read a csv file. EX is 007, do use it in tmp. 学习 a b don t"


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


def test_no_query_is_an_error(demo):
    index, memory = Index(demo.workspace), demo.memory

    @given(st.text() | st.text(st.sampled_from('()"*:^~-+\\ aAND递\x00\udcff')))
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


def test_the_archive_ranks_last(project):
    for name in (".lamina/archive/a.md", "journal/a.md", "facts/a.md"):
        project.write(name, "zebra\n")
    assert paths(project, "zebra") == ["facts/a.md", "journal/a.md", ".lamina/archive/a.md"]


def test_the_index_follows_edits_that_keep_size_and_time_and_deletions(project):
    path = project.write("facts/a.md", "zebra\n")
    assert paths(project, "zebra") == ["facts/a.md"]
    project.write("facts/a.md", "koala\n")
    assert (paths(project, "zebra"), paths(project, "koala")) == ([], ["facts/a.md"])
    path.unlink()
    assert paths(project, "koala") == []


@pytest.mark.parametrize("pattern", ["*.store", "*.idx", "*.term", "*.fast", "meta.json", "manifest", "*"])
@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b"junk" * 30), lambda path: path.unlink()])
def test_a_damaged_index_heals(demo, pattern, damage):
    expected = paths(demo, "recursion")
    for path in list(demo.workspace.cache.glob(f"index-*/{pattern}")):
        damage(path)
    assert paths(demo, "recursion") == expected != []


def test_search_answers_when_the_index_is_locked_or_cannot_be_written(demo, monkeypatch):
    monkeypatch.setattr(index_module, "_LOCK_SECONDS", 0.05)
    expected, cache = paths(demo, "recursion"), demo.workspace.cache
    with FileLock(cache / "index.lock"):
        assert paths(demo, "recursion") == expected
    shutil.rmtree(cache)
    cache.write_text("in the way")
    assert paths(demo, "recursion") == expected
