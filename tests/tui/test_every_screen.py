"""Every screen and dialog, in the smallest terminal, with nothing to show and with far too much."""

import pkgutil
from importlib import import_module

import pytest
from rich.cells import cell_len
from textual.containers import VerticalScroll

import lamina.tui
from lamina.tui.base_screen import Base, Dialog
from lamina.tui.dialogs.picker import Picker
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.line import Line, Tabs
from lamina.tui.widgets.split import Split
from tests.tui import workspaces
from tests.tui.driver import in_the_app, opened
from tests.tui.tour import STOPS, go_home, go_to

WIDTH, HEIGHT = 60, 20
LEGS = 4


def shown(screen):
    return [each for each in screen.query("*") if all(node.display for node in each.ancestors_with_self[:-1])]


def is_wholly_visible(widget):
    placed = widget.screen.find_widget(widget)
    return widget.size.area > 0 and placed.visible_region == placed.region


def faults_of_any_screen(person):
    screen, lines = person.app.screen, person.screen.splitlines()
    if {cell_len(line) for line in lines} != {WIDTH}:
        yield "a line is wider or narrower than the terminal"
    for widget in shown(screen):
        scrolls = any(isinstance(each, VerticalScroll) for each in widget.ancestors)
        if (widget.focusable or isinstance(widget, LazyView)) and not scrolls and not is_wholly_visible(widget):
            yield f"{widget} is cut off, or has no size"
    if is_wholly_visible(screen.key_bar):
        bar, way_on = lines[screen.key_bar.region.y], screen.bar_commands()[0]
        if "Esc " not in bar or f"{way_on.key} " not in bar:
            yield "the way on or the way back is not in the key bar"
    else:
        yield "the key bar is cut off"
    if isinstance(screen, Dialog) and screen.key_bar.region.bottom != screen.query_one(".dialog").region.bottom - 1:
        yield "the box has blank rows under its key bar"
    if "home screen" in person.screen:
        yield "it sends the user to the home screen for a key"
    for split in screen.query(Split):
        if split in shown(screen) and split.detail.display and split.rows.current is None:
            yield "there is a box for details, and nothing to select"


def faults_with_no_memory(person):
    """All the words on screen are Lamina's own, so they can be made to fit."""
    screen = person.app.screen
    for widget in shown(screen):
        if isinstance(widget, Line) and not isinstance(widget, Tabs) and widget.size.area:
            if any(widget.render_line(y).text.rstrip().endswith("…") for y in range(widget.size.height)):
                yield f"the words of {widget} are cut off"
        elif isinstance(widget, LazyView) and not widget.items and widget is screen.focused:
            yield f"{widget} is blank"
        if cell_len(widget.border_title or "") > widget.size.width - 4 > 0:
            yield f"the title of {widget} is cut off"
    if isinstance(screen, Picker) and screen._wraps:
        rows = person.screen.splitlines()[slice(*screen._list.region.line_span)]
        yield from (f"an option is cut off: {row}" for row in rows if "…" in row[2:-2])


@pytest.mark.slow
@pytest.mark.parametrize("leg", range(LEGS))
@pytest.mark.parametrize("kind", ["empty", "overfull"])
@in_the_app
async def test_each_screen_fits_and_shows_its_way_on_and_back(tmp_path, kind, leg):
    project = workspaces.empty(tmp_path.resolve()) if kind == "empty" else workspaces.overfull(tmp_path.resolve(), 20)
    stops = [(name, stop) for name, stop in STOPS.items() if kind != "empty" or not stop.needs_memory]
    faults = []
    async with opened(project, (WIDTH, HEIGHT)) as person:
        for name, stop in stops[len(stops) * leg // LEGS : len(stops) * (leg + 1) // LEGS]:
            await go_home(person)
            await go_to(person, project, stop)
            assert person.at == stop.screen, f"{name}: {person.told}\n{person.screen}"
            person.app.clear_notifications()
            await person.settle()
            found = [*faults_of_any_screen(person), *(faults_with_no_memory(person) if kind == "empty" else ())]
            faults += [f"{name}: {'; '.join(found)}\n{person.screen}"] * bool(found)
        await go_home(person)
    assert not faults, "\n\n".join(faults)


def every_screen_class():
    modules = [import_module(each.name) for each in pkgutil.walk_packages(lamina.tui.__path__, "lamina.tui.")]
    found = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    return [each for each in found if issubclass(each, Base)]


def test_the_tour_leaves_no_screen_out():
    """So a new screen is checked here, and gets its share of the monkey's keys."""
    classes = every_screen_class()
    frames = {each.__name__ for each in classes if each.__subclasses__()}
    toured = {stop.screen for stop in STOPS.values()}
    assert {each.__name__ for each in classes} - frames - toured == {"HomeScreen"}
