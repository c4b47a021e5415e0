import os

import pytest

from lamina.core.errors import UserError
from lamina.core.layers.edit_config import remember_choice
from lamina.tui.palettes import BUNDLED, bundled_palette, read_palette
from tests.tui.driver import NARROW, in_the_app, opened
from tests.tui.painted import runs

NAMES = ["lamina-dark", "lamina-light", "high-contrast", "terminal"]


@pytest.fixture
def config(home):
    (home / "lamina" / "themes").mkdir(parents=True, exist_ok=True)
    return home / "lamina" / "config.toml"


def own_theme(config, name, content):
    path = config.with_name("themes") / f"{name}.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def grounds(app):
    return {run.style.bgcolor.name for run in runs(app, behind_dialogs=True)}


def test_each_bundled_theme_is_whole():
    assert sorted(path.stem for path in BUNDLED.glob("*.toml")) == sorted(NAMES)
    assert {len(bundled_palette(name).colours) for name in NAMES} == {12}


@in_the_app
async def test_the_picker_shows_each_theme_on_the_whole_screen_and_esc_keeps_the_old_one(demo, config):
    async with opened(demo, NARROW) as person:
        await person.press("T")
        for name in NAMES[1:]:
            await person.press("j")
            colours = bundled_palette(name).colours
            assert grounds(person.app) == {colours["background"], colours["panel"]}
        await person.press("escape")
        assert "#15171c" in grounds(person.app)
    assert not config.exists()


@pytest.mark.slow
@in_the_app
async def test_a_theme_chosen_from_the_palette_is_there_at_the_next_start(demo, said):
    before = demo.state()
    async with opened(demo, NARROW) as person:
        await person.press("ctrl+p", *"theme", "enter", "j", "enter")
        await person.press("u")
        assert (person.at, said[-1].startswith("⚠")) == ("HomeScreen", True)  # the project's undo does not see it
    async with opened(demo, NARROW) as person:
        assert bundled_palette("lamina-light").colours["background"] in grounds(person.app)
    assert demo.state() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, b'version = 1\ntheme = "terminal"\n'),
        (b"# mine\ntheme   = 'lamina-light'  # by day\n\n[search]", b"# mine\ntheme   = 'terminal'  # by day\n\n[search]"),
        (b'theme="x"\n[keys.home]\n[search]\n[keys.notes] # late\n', b'theme="terminal"\n[keys.home]\n[search]\n[keys.notes] # late\n'),
        (b"# about search\r\n[search]\r\nsemantic=false\r\n", b'theme = "terminal"\r\n# about search\r\n[search]\r\nsemantic=false\r\n'),
        (b'\xef\xbb\xbftheme = "x"\r\n# caf\xc3\xa9\n', b'\xef\xbb\xbftheme = "terminal"\r\n# caf\xc3\xa9\n'),
        (b'[keys.home]\ntheme = "f2"\n', b'theme = "terminal"\n[keys.home]\ntheme = "f2"\n'),
    ],
)  # fmt: skip
def test_remembering_a_theme_changes_no_other_byte_of_the_config(project, config, before, after):
    if before is not None:
        config.write_bytes(before)
    remember_choice(project.workspace, "theme", "terminal")
    assert config.read_bytes() == after


def test_a_config_that_is_a_link_stays_one_and_keeps_its_mode(project, config, tmp_path):
    (real := tmp_path / "dotfiles" / "lamina.toml").parent.mkdir()
    real.write_text('theme = "lamina-light"\n')
    real.chmod(0o640)
    config.symlink_to(real)
    remember_choice(project.workspace, "theme", 'my "own"')
    assert (config.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert project.workspace.user_config.theme == 'my "own"'


def test_any_name_can_be_remembered(project, config):
    config.write_text("theme = 'lamina-light'\n")
    remember_choice(project.workspace, "theme", "Ana's")
    assert project.workspace.user_config.theme == "Ana's"


@pytest.mark.parametrize("content", ["theme = [", "[theme]\nname = 1\n", "version = 2\n"])
def test_a_config_that_cannot_be_understood_is_left_alone(project, config, content):
    config.write_text(content)
    with pytest.raises(UserError, match=r"config\.toml"):
        remember_choice(project.workspace, "theme", "terminal")
    assert config.read_text() == content


@in_the_app
async def test_a_theme_that_cannot_be_remembered_still_applies(demo, config, said):
    config.write_text("theme = [")
    async with opened(demo, NARROW) as person:
        await person.press("T", "j", "enter")
        assert "only until you quit" in " ".join(said)
        assert person.app.services.palette.name == "lamina-light"


@in_the_app
async def test_a_theme_of_the_users_takes_what_it_leaves_out_from_a_bundled_one(demo, config, said):
    own_theme(config, "[b]papier mâché", 'dark = false\nbackground = "#fffdf0"\n')
    config.write_text('theme = "[b]papier mâché"', encoding="utf-8")
    async with opened(demo, NARROW) as person:
        assert grounds(person.app) == {"#fffdf0", bundled_palette("lamina-light").colours["panel"]}
        assert " ".join(said) == ""
        own_theme(config, "[b]papier mâché", 'dark = false\nbackground = "#ffffff"\nmuted = "#dddddd"\n')
        await person.press("T", "k", "j")  # the file is read anew, so it can be tried while it is written
        assert "#ffffff" in grounds(person.app)
        assert "● [b]papier mâché" in person.screen
        assert "muted on panel is hard to read: 1.0:1" in person.screen


BAD = [
    ("background = ", "is not valid TOML"),
    (b"\x00\x01\xff\xfe" * 9, "is not valid TOML"),
    ("a = " + "[" * 5_000, "is not valid TOML"),
    ("#" * 2_000_000, "too large"),
    ('forground = "#ffffff"', "forground is unknown"),
    ('primary = "#12345"', "primary must be a colour"),
    ("primary = 7", "primary must be a colour"),
    ('primary = "red; } Screen { display: none"', "primary must be a colour"),
    ('primary = "red"', 'names need background = "default"'),
    ('background = "default"\nprimary = "dim"', "primary must be a colour"),
    ('dark = "yes"', "dark must be true or false"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("content", "cause"), BAD, ids=range(len(BAD)))
@in_the_app
async def test_a_bad_theme_is_named_with_its_cause_and_the_app_opens(demo, config, content, cause, said):
    path = own_theme(config, "mine", content)
    config.write_text('theme = "mine"')
    async with opened(demo, NARROW) as person:
        assert f"{path}: " in " ".join(said)
        assert cause in " ".join(said)
        assert "Level 2, week 7" in person.screen


@in_the_app
async def test_both_doctors_report_each_bad_key_and_theme_once(demo, config):
    broken = own_theme(config, "unused", 'primary = "blue-ish"')
    config.write_text('theme = "gone"\n\n[keys]\nhome.wrap_up = "r"\n')
    found = [each for each in demo.json("doctor") if each["check"] == "setup"]
    causes = ["there is no theme “gone”", "r is the key of home.review", "primary must be a colour"]
    assert [each["path"] for each in found] == [str(config), str(config), str(broken)]
    assert all(cause in each["message"] for cause, each in zip(causes, found, strict=True))

    demo.run("doctor", "dismiss", found[0]["id"], "--yes")
    async with opened(demo) as person:
        await person.press("d")
        assert (person.screen.count("! setup"), "Dismissed 1" in person.screen) == (2, True)


@in_the_app
async def test_a_missing_theme_stays_among_the_warnings_until_a_good_one_is_chosen(demo, config, said):
    config.write_text('theme = "nord"')
    own_theme(config, "broken", "primary = 7")
    config.with_name("themes").joinpath("folder.toml").mkdir()
    async with opened(demo) as person:
        assert "there is no theme “nord”; the themes are lamina-dark, lamina-light" in " ".join(said)
        await person.sees("1 warning")
        await person.press("T", "G", "k", "enter")
        assert (person.at, "broken.toml: primary must be" in " ".join(said)) == ("ThemePicker", True)
        assert config.read_text() == 'theme = "nord"'
        await person.press("g", "enter")
        await person.until(lambda: "1 warning" not in person.screen)
    assert config.read_text() == 'theme = "lamina-dark"'


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(config):
    os.mkfifo(path := config.with_name("themes") / "pipe.toml")
    with pytest.raises(Exception, match="is not a file"):
        read_palette(path)


@pytest.mark.slow
@in_the_app
async def test_the_terminal_theme_sends_only_the_terminals_own_colours(demo, config):
    config.write_text('theme = "terminal"')
    async with opened(demo) as person:
        for key in ["4", "slash", *"base", "escape", "w", "ctrl+s", "escape", "escape", "n", "tab", "escape", "u"]:
            await person.press(key)
            painted = list(runs(person.app, behind_dialogs=True))
            assert {run.style.color.type.name for run in painted if run.text.strip()} <= {"DEFAULT", "STANDARD"}
            assert {run.style.bgcolor.name for run in painted if run.style.bgcolor} == {"default"}


@in_the_app
async def test_a_workspace_cannot_choose_the_theme_or_the_keys(demo):
    demo.write(".lamina/config.toml", 'theme = "terminal"\n[keys]\nhome.wrap_up = "f2"\n')
    async with opened(demo, NARROW) as person:
        assert (person.app.services.palette.name, "w Wrap up" in person.screen) == ("lamina-dark", True)
