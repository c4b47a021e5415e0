import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.widgets import Input, TextArea

from lamina.tui import keys
from lamina.tui.keys.keymap import EDITING_KEYS, named_commands, parse_key, read_keymap, sections, sections_beside
from tests.tui.driver import NARROW, in_the_app, opened


@pytest.fixture(autouse=True)
def the_defaults_afterwards():
    yield
    keys.remap({})


def keys_of(name, keymap):
    command = named_commands()[name].command
    return keymap.keys_by_id.get(command.id, command.keys)


@pytest.mark.slow
@in_the_app
async def test_the_binding_the_bar_help_and_the_palette_all_follow(demo, user_config):
    user_config('[keys]\nhome.wrap_up = ["F2", "é"]\n')
    async with opened(demo) as person:
        assert "F2 Wrap up" in person.screen
        await person.press("w")
        assert person.at == "HomeScreen"
        for opening in (["f2"], ["é"], ["question_mark", "enter"], ["ctrl+p", *"wrap", "enter"]):
            await person.press(*opening[:-1])
            assert opening[-1] != "enter" or "F2 Wrap up" in " ".join(person.screen.split())
            await person.press(opening[-1])
            assert person.at == "WrapUpScreen"
            await person.press("escape")
        await person.pilot.click("KeyBar", offset=(2, 0))
        await person.settle()
        assert person.at == "WrapUpScreen"


@pytest.mark.slow
@in_the_app
async def test_a_shared_command_changes_on_every_screen_and_in_its_hints(demo, user_config, said):
    user_config('[keys.doctor]\nundo = "f9"\n\n[keys.wrap_up]\nnext = "f10"\n')
    before = demo.state()
    async with opened(demo) as person:
        await person.press("n")
        await person.type("Sleep on it")
        await person.press("f1")
        assert "F10 Preview" in " ".join(person.screen.split())
        await person.press("escape")
        await person.press("f10", "enter")
        assert "F9 undoes it" in said[-1]
        assert demo.state() != before
        await person.press("f9")
    assert demo.state() == before


@in_the_app
async def test_two_commands_can_swap_keys(demo, user_config, said):
    user_config('[keys]\nhome.browse = "d"\nhome.doctor = "b"\n')
    async with opened(demo, NARROW) as person:
        await person.press("b")
        assert (person.at, said) == ("DoctorScreen", [])
        await person.press("escape", "d")
        assert person.at == "BrowseScreen"


@in_the_app
async def test_a_character_is_typed_in_a_field_where_the_bar_shows_the_key_that_still_works(demo, user_config):
    user_config('[keys]\nleaving.back = ","\neverywhere.help = "@"\n')
    async with opened(demo) as person:
        await person.press("b")
        assert ", Back" in person.screen
        assert "@ Help" in person.screen
        await person.press("comma", "slash", "comma", "at")
        assert (person.at, person.app.focused.value) == ("SearchScreen", ",@")
        assert "Esc Back" in person.screen
        assert "F1 Help" in person.screen
        await person.press("escape")
        assert person.at == "HomeScreen"


@in_the_app
async def test_help_leads_to_the_names_and_the_config_whose_edit_applies_at_once(demo, tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text("import sys\nopen(sys.argv[-1], 'w').write('[keys]\\nhome.review = \"f4\"\\n')\n")
    monkeypatch.setenv("EDITOR", f"{sys.executable} {editor}")
    async with opened(demo) as person:
        await person.press("question_mark", "G", "enter")
        assert "home.wrap_up" in person.screen
        await person.press("enter")
        assert "F4 Review" in person.screen
        await person.press("f4")
        assert person.at == "ReviewScreen"


@in_the_app
async def test_each_mistake_is_told_at_the_start_and_the_rest_applies(demo, user_config, said):
    user_config('[keys]\nhome.wrap_up = "n"\nhome.serch = "f3"\nhome.browse = "f4"\n')
    async with opened(demo) as person:
        await person.sees("2 warnings")
        assert "w Wrap up" in person.screen
        assert "F4 Browse" in person.screen
        assert said == ["⚠ 2 of your settings cannot be used. ! says why."]
        await person.press("exclamation_mark")
        assert "keys.home.serch is not a command" in person.screen
        assert "keys.home.wrap_up stays w" in person.screen


@pytest.mark.parametrize(
    ("wanted", "problem"),
    [
        ({"home.wrapup": "f2"}, "keys.home.wrapup is not a command; did you mean home.wrap_up?"),
        ({"wrap_up": "f2"}, "did you mean home.wrap_up?"),
        ({"zzz": "f2"}, "keys.zzz is not a command"),
        ({"home.wrap_up": "hyper+w"}, "keys.home.wrap_up stays w: “hyper+w” is not a key"),
        ({"home.wrap_up": ["f2", ""]}, "is not a key"),
        ({"home.wrap_up": "\x1b"}, "is not a key"),
        ({"home.wrap_up": "ctrl+i"}, "a terminal sends Ctrl+I as Tab"),
        ({"home.wrap_up": 5}, "it needs a key in quotes"),
        ({"home.wrap_up": []}, "it needs a key in quotes"),
        ({"home.wrap_up": "n"}, "keys.home.wrap_up stays w: n is the key of home.remember"),
        ({"home.wrap_up": "z"}, "z is the key of panes.zoom"),
        ({"home.wrap_up": "j"}, "j is the key of moving.down"),
        ({"home.wrap_up": "f"}, "f is the key of links.links"),
        ({"home.wrap_up": "esc"}, "Esc is the key of leaving.back"),
        ({"doctor.undo": "z"}, "z is the key of panes.zoom"),
        ({"wrap_up.skip": "ctrl+g"}, "Ctrl+G is the key of journal_step.source"),
        ({"everywhere.quit": "ctrl+t"}, "Ctrl+T is the key of"),
        ({"wrap_up.next": "9"}, "it has to work in a text field, which needs 9 itself"),
        ({"search.mark": "m"}, "it has to work in a text field"),
        ({"search.mark": "ctrl+a"}, "it has to work in a text field"),
    ],
)
def test_a_key_that_cannot_work_is_explained_and_leaves_the_default(wanted, problem):
    keymap = read_keymap(wanted)
    assert keymap.keys_by_id == {}
    assert len(keymap.problems) == 1
    assert problem in keymap.problems[0]


def test_of_two_that_want_one_key_the_first_has_it():
    keymap = read_keymap({"home.browse": "f2", "home.doctor": "f2", "home.undo": "f3", "notes.undo": "f4"})
    assert [keys_of(name, keymap) for name in ("home.browse", "home.doctor", "notes.undo")] == ["f2", "d", "f3"]
    assert len(keymap.problems) == 2


def test_a_key_is_not_free_if_its_owner_could_not_move():
    keymap = read_keymap({"home.browse": "d", "home.doctor": "w"})
    assert (keymap.keys_by_id, len(keymap.problems)) == ({}, 2)


def test_the_arrows_esc_and_f1_stay():
    keymap = read_keymap({"moving.down": "alt+n", "leaving.back": "f12", "everywhere.help": "f11"})
    assert sorted(keymap.keys_by_id.values()) == ["alt+n,down", "f11,f1", "f12,escape"]


@pytest.mark.parametrize("name", [name for name, each in named_commands().items() if each.command.action != "follow"])
def test_a_command_accepts_its_own_keys_as_they_are_shown(name):
    defaults = named_commands()[name].command.keys
    keymap = read_keymap({name: [keys.key_name(key) for key in defaults.split(",")]})
    assert (keymap.problems, list(keymap.keys_by_id.values())) == ([], [defaults])


def test_no_name_that_a_users_config_may_hold_has_gone():
    """A name comes from its group's constant and its command's title, so a retitled command has to state its `name`."""
    released = Path(__file__).with_name("command_names.txt").read_text(encoding="utf-8").split()
    assert sorted(set(released) - named_commands().keys()) == []


def test_no_two_commands_have_one_name():
    assert len(named_commands()) == sum(len(group.commands) for group in sections().values())


def test_the_keys_of_a_text_field_are_all_known():
    bound = {key for field in (Input, TextArea) for binding in field.BINDINGS for key in binding.key.split(",")}

    def can_be_written(key):
        try:
            return parse_key(key) == key
        except ValueError:
            return False

    assert set(filter(can_be_written, bound)) <= EDITING_KEYS


@given(
    st.dictionaries(
        st.sampled_from([name for name, each in named_commands().items() if "home" in sections_beside(each.section)]),
        st.sampled_from([*"wnbdjzef9?", "f2", "ctrl+k", "ctrl+p", "tab", "enter", "esc"]) | st.text(max_size=4),
        max_size=8,
    )
)
def test_whatever_is_asked_for_no_key_of_the_home_screen_has_two_meanings(wanted):
    keymap = read_keymap(wanted)
    at_home = [name for name, each in named_commands().items() if each.section in sections_beside("home")]
    keys = [key for name in at_home for key in keys_of(name, keymap).split(",")]
    assert len(keys) == len(set(keys))
    assert len(keymap.keys_by_id) + len(keymap.problems) == len(wanted)
