"""WCAG contrast, measured on the cells that each screen really paints."""

import unicodedata

import pytest
from rich.color import Color, ColorSystem

from lamina.tui.palettes import GROUNDS, INKS, bundled_palette
from lamina.tui.settings.theme_picker import contrast
from tests.tui.driver import WIDE, in_the_app, opened
from tests.tui.painted import runs

LEAST = {"lamina-dark": 4.5, "lamina-light": 4.5, "high-contrast": 7}
CODE = '```python\n# a comment\ndef total(rows):\n    return sum(rows) + 12 if rows else "none"\n```\n'
STYLED = "`code` **bold** *italic* ~~gone~~ [[link]] [label](target.md) <!-- comment -->\n\n> quoted\n\n- [x] done\n"


def is_decoration(character):
    """Borders, scroll bars and the empty cells of a meter."""
    return character in " ▐▎▱▁▂▃▄▅▆▇" or unicodedata.name(character, "").startswith("BOX DRAWINGS")


def least_contrast(*pair):
    """In true colour, or as rounded for a terminal with 256 colours, whichever is worse."""
    rounded = (Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).get_truecolor().hex for each in pair)
    return min(contrast(*pair), contrast(*rounded))


class Survey:
    def __init__(self, theme):
        self.least, self.pairs = LEAST[theme], {}

    def look(self, person, where):
        for run in runs(person.app):
            if not all(map(is_decoration, run.text)):
                assert not run.style.dim, f"faint text has no known colour: {run.text!r} on {where}"
                self.pairs.setdefault(run.colours, f"{run.text.strip()!r} on {where}")

    @property
    def too_faint(self):
        ratios = {pair: least_contrast(*pair) for pair in self.pairs}
        print(f"{len(ratios)} pairs of colours; the weakest is {min(ratios.values()):.2f}:1")
        return [f"{ratio:.2f} {pair} {self.pairs[pair]}" for pair, ratio in ratios.items() if ratio < self.least]


@pytest.mark.parametrize("theme", LEAST)
def test_any_ink_can_go_on_any_ground(theme):
    colours = bundled_palette(theme).colours
    assert min(least_contrast(colours[ink], colours[ground]) for ink in INKS for ground in GROUNDS) >= LEAST[theme]


@pytest.mark.slow
@pytest.mark.parametrize("theme", LEAST)
@in_the_app
async def test_code_selections_cursors_and_messages_are_readable(demo, user_config, theme):
    user_config(f'theme = "{theme}"')
    demo.write("STATUS.md", f"# Status\n\n{CODE}\n{STYLED}" + "word " * 4_100)
    survey = Survey(theme)
    selecting = ["shift+left", "shift+left", "home"]
    steps = [
        *"jjjjjjj",
        "v",
        "2",
        "3",
        "4",
        "slash",
        *"(b)",
        *selecting,
        "escape",
        "n",
        *"(b)",
        *selecting,
        *["tab"] * 3,
    ]
    async with opened(demo, WIDE) as person:
        for key in steps:
            await person.press(key)
            survey.look(person, f"{person.at} after {key}")
        for severity in ("information", "warning", "error"):
            person.app.services.tell(f"A message of {severity}" + ", long enough to stay" * 15, severity)
            await person.sees(f"A message of {severity}")
            survey.look(person, f"a toast of {severity}")
    assert survey.too_faint == []
