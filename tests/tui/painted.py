"""The cells of the screen as the terminal gets them: each character with the style that it is really painted in."""

from typing import NamedTuple

from rich.style import Style

from lamina.tui.base_screen import Dialog


class Run(NamedTuple):
    text: str
    style: Style

    @property
    def colours(self):
        """Ink and ground, as #rrggbb."""
        ink, ground = (colour.get_truecolor().hex for colour in (self.style.color, self.style.bgcolor))
        return (ground, ink) if self.style.reverse else (ink, ground)


def runs(app, *, behind_dialogs=False):
    """The screen behind a dialog is faded on purpose, and WCAG asks nothing of what is inactive."""
    screen = app.screen
    regions = [screen.size.region]
    if isinstance(screen, Dialog) and not behind_dialogs:
        regions = [each.region for each in screen.query(".dialog, Toast")]
    strips = screen._compositor.render_strips()
    for region in regions:
        for strip in strips[region.y : region.bottom]:
            yield from (Run(each.text, each.style or Style()) for each in strip.crop(region.x, region.right))


def shapes(app):
    """All that is left of each row without colour."""
    return [
        [
            (character, *(bool(getattr(each.style, name, None)) for name in ("bold", "reverse", "underline")))
            for each in strip
            for character in each.text
        ]
        for strip in app.screen._compositor.render_strips()
    ]
