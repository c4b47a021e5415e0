"""Keys can be remapped, so a hint asks for its key and never spells it out."""

import ast
import re
from pathlib import Path

import lamina.tui
from lamina.tui.keys import Command
from lamina.tui.keys.keymap import named_commands, sections

TUI = Path(lamina.tui.__file__).parent
SOURCES = {
    path.relative_to(TUI).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in TUI.rglob("*.py")
    if path.parent.name != "keys"
}
# Esc, F1, the arrows, and Enter in a list cannot be taken away, so they may be named.
SPELLED_OUT = re.compile(
    r"\*\*\w\*\*|Ctrl\+\w|\b(?:Tab|Space) [a-z]+s\b"
    r"|\b(?:[Pp]ress|under) [b-zB-Z]\b"
    r"|(?:^|[.:;,] |\band |\bonce )(?![AI] )[A-Za-z!/] (?:[a-z]+[^su\W]s\b|on the home screen|can )"
)


def texts(tree):
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    ]


def key_requests(tree):
    """Each `GROUP.key("action")`, with the group."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "key":
            name = ast.unparse(node.func.value).rpartition(".")[2]
            if name.isupper() and isinstance(node.args[0], ast.Constant):
                yield node, sections()[name.lower()]


def test_no_sentence_spells_a_key_out():
    found = [
        f"{name}:{node.lineno}: {node.value}"
        for name, tree in SOURCES.items()
        for node in texts(tree)
        if SPELLED_OUT.search(node.value)
    ]
    assert found == []


def test_no_fixed_key_is_painted_as_one():
    painted = [
        (f"{name}:{node.lineno}", ast.literal_eval(node)[0].strip())
        for name, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Tuple)
        and all(isinstance(each, ast.Constant) for each in node.elts)
        and ast.literal_eval(node)[1:] == ("key",)
    ]
    assert [(where, key) for where, key in painted if key.isascii() and key not in ("Esc", "F1")] == []


def test_every_key_that_a_hint_asks_for_exists():
    keys = [group.key(node.args[0].value) for tree in SOURCES.values() for node, group in key_requests(tree)]
    assert len(keys) > 50


def test_no_hint_is_worded_at_import_before_the_users_keys_are_known():
    early = []
    for name, tree in SOURCES.items():
        functions = [
            node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        ]
        later = {inner for function in functions for inner in ast.walk(function)}
        early += [f"{name}:{node.lineno}" for node, _ in key_requests(tree) if node not in later]
    assert early == []


def test_a_command_that_a_screen_words_anew_for_its_key_bar_is_still_the_declared_one():
    declared = {each.command.id for each in named_commands().values()}
    reworded = [
        Command(*(ast.literal_eval(each) for each in node.args[:2]), "", "")
        for tree in SOURCES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Command"
    ]
    assert [each for each in reworded if each.keys and each.id not in declared] == []
