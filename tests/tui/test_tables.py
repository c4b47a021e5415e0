"""Tables in the formatted view keep their columns, and every word of their cells."""

import re

import pytest
from rich.console import Console

from lamina.core.text.markdown import Markdown
from lamina.tui.widgets.blocks import formatted_blocks

HEAD = "| Rule | Why |\n| --- | --- |\n"


def drawn(text, width=100):
    console = Console(width=width)
    return [line.plain.rstrip() for block in formatted_blocks(Markdown(text)) for line in block.lines(width, console)]


def cells(text):
    return [re.split(" {2,}", line) for line in drawn(text)]


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        ("| Use `feat | fix | docs` first | lint |", ["Use feat | fix | docs first", "lint"]),
        ("| Use `a|b` | or `c|d` |", ["Use a|b", "or c|d"]),
        ("| Use `a \\| b | c` | lint |", ["Use a | b | c", "lint"]),
        ("| Use a \\| b | lint |", ["Use a | b", "lint"]),
        ("| Pick | one | or two|three |", ["Pick", "one | or two|three"]),
        ("| Pick | ends in \\|", ["Pick", "ends in |"]),
        ("| opens ` | closes ` |", ["opens `", "closes `"]),
        ("| Alone |", ["Alone"]),
        ("| - | - |", ["-", "-"]),
    ],
)
def test_a_row_has_no_more_columns_than_the_head_and_loses_no_text(row, shown):
    head, rule, body = cells(f"{HEAD}{row}\n")
    assert head == ["Rule", "Why"]
    assert len(rule) == 2
    assert body == shown


def test_a_row_with_stray_pipes_does_not_squeeze_the_others():
    rows = "| Immutable updates | Subscription diffing |\n| `a|b|c|d|e|f|g|h` | lint |\n"
    assert "Immutable updates  Subscription diffing" in drawn(f"| Rule | Why |\n{'| --- ' * 9}|\n{rows}", width=40)


def test_rows_without_a_head_have_the_columns_of_the_longest():
    assert cells("| a |\n| b | c |\n") == [["a"], ["b", "c"]]


@pytest.mark.parametrize("text", ["|", "||", "|\n|", "|---|", "|---|\n|---|", "| |\n|-|\n| a | b |", "|" + "a|" * 4000])
def test_a_scrap_of_a_table_keeps_its_letters(text):
    lines = drawn(text)
    assert lines
    assert re.findall("[ab]", "".join(lines)) == re.findall("[ab]", text)
