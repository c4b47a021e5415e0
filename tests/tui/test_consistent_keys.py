"""A key that is learned on one screen holds on the others."""

import re
from collections import defaultdict

import pytest

from lamina.tui.keys.keymap import named_commands, sections
from lamina.tui.keys.shared import DETAILS, UNDOING
from tests.tui import workspaces
from tests.tui.driver import in_the_app, opened
from tests.tui.test_every_screen import every_screen_class
from tests.tui.tour import go_home

SMALL = (60, 20)
# Where text is typed, a command needs a chord in place of its letter.
FOR_TYPING = (
    "everywhere",
    "search",
    "wrap_up",
    "journal_step",
    "remember",
    "note_form",
    "note_import",
    "load",
    "files",
)
# These words name both a screen and what Enter does on it, or two different things.
HOMONYMS = {"Later", "Save", "Status", "Sync", "Publish", "Connect", "Import", "Copy"}
# A habit reaches for these keys, so each has one meaning, given as the actions that may have it.
ONE_MEANING = {
    "escape": "back|cancel",
    "question_mark": "help",
    "slash": "find|search|filter",
    "exclamation_mark": "warnings",
    "ctrl+s": "go_on|apply|send",
    "space": "tick|toggle|mark|switch|commit|observe",
    "j": r"move\(1|step\(1",
    "k": r"move\(-1|step\(-1",
    "g": "top",
    "G": "bottom",
    "u": "undo",
    "U": "redo",
    "e": "edit|reword|write|status_step",
    "v": "source",
    "x": "clear|drop|reject|forget|remove|skip|silence|disconnect|redact",
    "X": "erase|discard|redact_the_rest",
    "q": "quit",
    "z": "zoom|read",
    "c": "context|^copy$",
    "C": "connect",
    "r": "review",
    "R": "restore|bring_back|resume",
    "s": "^switch$|switch_skill|status_file|use_as_status|share",
    "o": "trim|make_room",
    "Z": "fold_all",
    "w": "wrap_up",
    "ctrl+f": "mark|switch_line",
    "ctrl+g": "edit|open_source",
    "ctrl+k": "follow|link",
    "ctrl+l": "drafter|meaning",
    "ctrl+t": "copy_prompt|context",
    "f2": "name",
    "H": "harmless",
    "J": "journal",
    "K": "skill",
    "M": "choose_layer",
    "greater_than_sign": r"detail\(1",
    "less_than_sign": r"detail\(-1",
    "right_square_bracket": r"\(1\)",
    "left_square_bracket": r"\(-1\)",
}


def test_a_key_of_habit_has_one_meaning_on_every_screen():
    strays = [
        (key, name)
        for name, (_, command) in named_commands().items()
        for key in command.keys.split(",")
        if not re.search(ONE_MEANING.get(key, ""), command.action)
    ]
    assert strays == []


def test_any_other_chord_or_function_key_runs_only_one_action():
    actions = defaultdict(set)
    for _, command in named_commands().values():
        for key in command.keys.split(","):
            if re.match(r"ctrl\+|f\d", key) and key not in ONE_MEANING:
                actions[key].add(command.action)
    assert {key: each for key, each in actions.items() if len(each) > 1} == {}


def test_a_command_has_the_same_key_on_every_screen():
    keys = defaultdict(set)
    for section, command in named_commands().values():
        if section not in FOR_TYPING and command.title not in HOMONYMS:
            keys[command.title].add(command.key)
    assert {title: each for title, each in keys.items() if len(each) > 1} == {}


def test_y_only_ever_copies_and_f_follows_links_unless_it_starts_the_commands_name():
    every = [command for group in sections().values() for command in group.commands]
    assert [each.title for each in every if "y" in each.bound and not each.action.startswith("copy")] == []
    assert {each.title for each in every if "f" in each.bound} == {"Links", "Fix", "Fix names", "Fetch"}


@pytest.mark.slow
@in_the_app
async def test_help_opens_from_every_dialog_that_offers_it_and_comes_back(demo):
    async with opened(demo, SMALL) as person:
        for keys in (["n"], ["N", "n"], ["x", "j", "enter", "enter"]):
            await go_home(person)
            await person.press(*keys)
            dialog = person.app.screen
            assert " Help" in person.screen
            await person.press("f1")
            assert "─ Keys ─" in person.screen
            await person.press("escape")
            assert person.app.screen is dialog


@in_the_app
async def test_the_palette_does_not_answer_the_question_that_it_opens_over(demo):
    async with opened(demo, SMALL) as person:
        await person.press("x", "ctrl+p", "ctrl+p")
        assert "Finish it first" in person.screen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "filler"),
    [
        ("b", "WrapUpScreen"),
        ("bl", "LoadScreen"),
        ("bll", "JournalScreen"),
        ("blll", "RememberScreen"),
        ("c", "WrapUpScreen"),
        ("r", "RememberScreen"),
        ("I", "ConnectScreen"),
        ("L", "NotesScreen"),
    ],
)
@in_the_app
async def test_enter_on_an_empty_list_opens_what_fills_it_and_esc_comes_back(tmp_path, keys, filler):
    async with opened(workspaces.empty(tmp_path.resolve()), SMALL) as person:
        await person.press("escape", *keys)
        empty = person.app.screen
        assert person.screen.splitlines()[-1].startswith(" Enter ")
        await person.press("enter")
        assert person.at == filler
        await person.press("escape")
        assert person.app.screen is empty


@in_the_app
async def test_a_message_stays_behind_when_a_key_changes_the_screen(demo):
    async with opened(demo, SMALL) as person:
        for to_the_message, away in ((["R"], "b"), (["R"], "enter"), (["n"], "escape")):
            await person.press(*to_the_message)
            assert person.told
            await person.press(away)
            assert not person.told


@pytest.mark.parametrize("keys", [[], ["b"], ["x"]])
@in_the_app
async def test_ctrl_c_quits_except_where_text_is_typed(demo, keys):
    async with opened(demo, SMALL) as person:
        await person.press("n", "ctrl+c")
        assert (person.app.return_code, person.told) == (None, "Ctrl+Q quits.")
        await person.press("escape", *keys)
        person.app.simulate_key("ctrl+c")
        await person.until(lambda: person.app.return_code == 0)


def test_what_can_be_undone_on_a_screen_can_be_redone_there():
    undo, redo = (command.action for command in UNDOING)
    for group in sections().values():
        actions = {command.action for command in group.commands}
        assert (undo in actions) == (redo in actions), group.title


def test_every_key_of_a_screen_runs_something():
    for screen in every_screen_class():
        for command in (command for group in screen.GROUPS for command in group.commands):
            name = re.match(r"[\w.]+", command.action)[0]
            assert name.startswith("app.") or hasattr(screen, f"action_{name}"), (screen, command)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["b", "c", "d", "r", "E", "I", "L", "N", "S"])
@in_the_app
async def test_beside_every_list_the_details_scroll_by_the_same_keys_and_q_goes_back(tmp_path, key):
    down, up = (command.key for command in DETAILS)
    async with opened(workspaces.overfull(tmp_path.resolve(), 3), (60, 14)) as person:
        await person.press(key)
        before, detail = person.screen, person.app.screen.query_one(".split").detail
        assert f"{down} {up} scroll" in before

        if key == "S":  # a session opens at its end
            await person.press(up)
            assert person.screen != before
        else:
            await person.press(down)
            assert person.screen != before
            await person.press(up)
            assert detail._top == (0, 0)

        await person.press("q")
        assert person.at == "HomeScreen"


@in_the_app
async def test_a_long_list_says_where_the_cursor_is_and_finds_a_row_by_name(demo):
    async with opened(demo, SMALL) as person:
        await person.press("b", "j")
        assert " 2 of 9 " in person.screen

        await person.press("slash")
        await person.type("installed\n")
        assert " 9 of 9 " in person.screen
        assert "session-1.md" in person.screen
