"""Choosing a theme, with the whole screen as its preview."""

from functools import partial
from itertools import product

from lamina.core.errors import Notice, UserError
from lamina.core.layers.edit_config import remember_choice
from lamina.core.messages import to_translate, tr
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.palettes import GROUNDS, INKS, Palette, every_theme
from lamina.tui.services import Services

WCAG_AA = 4.5
# What the bundled themes' files say about them.
_ABOUT = (
    to_translate("Bright on black"),
    to_translate("Soft colours on near black"),
    to_translate("Ink on paper"),
    to_translate("Your terminal's own colours"),
)


class ThemePicker(Picker[Palette | Notice]):
    """A list of themes that previews the selected one. A broken theme is listed too; choosing it says why."""

    def __init__(self, found: dict[str, Palette | Notice], current: str) -> None:
        options = [
            Option(f"{'●' if name == current else '○'} {name}", each, _description_or_warning(each))
            for name, each in found.items()
        ]
        super().__init__(
            tr("Theme"), options, filters=False, start=list(found).index(current) if current in found else 0
        )

    def on_lazy_view_moved(self) -> None:
        if isinstance(self._list.value, Palette):
            self.services.set_theme(self._list.value)

    def leave(self, result: Palette | Notice | None = None) -> None:
        """Close with the chosen theme, or stay open and say why a broken one cannot be used."""
        if isinstance(result, Notice):
            self.services.tell(f"{result}.", "error")
        else:
            super().leave(result)


def choose_theme(services: Services) -> None:
    before = services.palette

    def keep_or_revert_theme(palette: Palette | Notice | None) -> None:
        services.set_theme(palette if isinstance(palette, Palette) else before)
        if isinstance(palette, Palette):
            save = partial(remember_choice, services.workspace, "theme", palette.name)
            in_background(services.app, save, reload_if_notices, warn_not_saved)

    def reload_if_notices(_: None) -> None:
        if services.workspace.user_config.notices:  # one may be about the theme that was set before
            services.screens.reload_settings()

    def warn_not_saved(error: UserError) -> None:
        services.tell(tr("The theme lasts only until you quit. {error}", error=error), "warning")

    if services.app.no_color:
        services.tell(tr("NO_COLOR is set, so no theme applies."))
    else:
        # A few small files, read at once so that the keys typed next reach the picker.
        services.push_screen(
            ThemePicker(every_theme(services.workspace.homes.config_file), before.name), keep_or_revert_theme
        )


def contrast(one: str, other: str) -> float:
    """Return the WCAG 2 contrast ratio of two colours written as #rrggbb."""

    def luminance(colour: str) -> float:
        channels = (value / 255 for value in bytes.fromhex(colour[1:]))
        linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _description_or_warning(theme: Palette | Notice) -> str:
    if isinstance(theme, Notice):
        return f"✗ {theme.message}"
    if not theme.is_the_terminals:
        pairs = product(INKS, GROUNDS)
        ratio, ink, ground = min((contrast(theme.colours[a], theme.colours[b]), a, b) for a, b in pairs)
        if ratio < WCAG_AA:
            return tr(
                "⚠ {ink} on {ground} is hard to read: {ratio}:1", ink=ink, ground=ground, ratio=int(ratio * 10) / 10
            )
    return tr(theme.about)
