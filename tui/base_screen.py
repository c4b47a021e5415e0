"""What every screen has: its commands, a key bar, and the keys that act on the selection."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.css.scalar import Unit
from textual.screen import ModalScreen, Screen

from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.keys import Command, Group
from lamina.tui.keys.notes import FOLLOW, LINKS
from lamina.tui.services import Services, services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.key_bar import KeyBar
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import RowList
from lamina.tui.widgets.split import Split

T = TypeVar("T")


class Base(Screen[T]):
    """The base class of every screen. A subclass lists its commands in `GROUPS`."""

    GROUPS: ClassVar[tuple[Group, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        """Build the subclass's key bindings from its `GROUPS`."""
        cls.BINDINGS = [*keys.bindings(*cls.GROUPS), *cls.__dict__.get("BINDINGS", ())]
        cls.BINDINGS += keys.bindings(cls._link_commands())
        if keys.LEAVING in cls.GROUPS:  # as in a pager; a text field keeps its own q
            cls.BINDINGS.append(("q", "back"))
        cls.BINDINGS.append(("ctrl+c", "interrupt"))
        super().__init_subclass__(**options)

    @classmethod
    def _link_commands(cls) -> Group:
        """Return the command that follows links, with only those keys that this screen has no other use for."""
        taken = {key for group in cls.GROUPS for command in group.commands for key in command.keys.split(",")}
        is_its_own = any(command.action == FOLLOW.action for group in cls.GROUPS for command in group.commands)
        keys = ",".join(key for key in FOLLOW.keys.split(",") if key not in taken)
        return LINKS._replace(commands=(FOLLOW._replace(keys=keys),) if keys and not is_its_own else ())

    def __init__(self) -> None:
        super().__init__()
        self.key_bar = KeyBar(self.bar_commands)

    @cached_property
    def services(self) -> Services:
        """Return the app's services. They are kept, since background work may outlast the screen."""
        return services_of(self)

    @property
    def selection(self) -> Selection | None:
        """Return what the edit and copy keys act on, if anything."""
        return None

    @property
    def viewer(self) -> DocumentView | None:
        """Return the document view that the source and outline keys act on, if any."""
        return None

    @property
    def is_typing(self) -> bool:
        return self.focused is not None and self.focused.check_consume_key("question_mark", "?")

    def groups(self) -> Iterator[Group]:
        """Yield the command groups that apply right now, those of the focused widget first."""
        for node in self.focused.ancestors_with_self if self.focused else [self]:
            yield from getattr(node, "GROUPS", ())
        if (links := self._link_commands()).commands and self._linked_view:
            yield links

    @property
    def _linked_view(self) -> DocumentView | None:
        """Return the document view whose links can be followed: the viewer, or else any visible one."""
        if type(self).viewer is not Base.viewer:
            return self.viewer
        return next((view for view in self.query(DocumentView) if view.reading and view.size.height), None)

    def offers(self, action: str) -> bool:
        """True if the key bar should show this action now."""
        return True

    def is_in_use(self, command: Command) -> bool:
        """False if this project has no use for the command. It then leaves the key bar and help, but still works."""
        return True

    def bar_commands(self) -> list[Command]:
        """Return the commands to show in the key bar, in order."""
        shown = [each for group in self.groups() for each in group.commands if each.in_bar and self.offers(each.action)]
        shown = [each for each in shown if self.is_in_use(each)]
        shown.sort(key=lambda command: (command.action == "back", command.action != "go_on"))
        if isinstance(self.focused, RowList) and self.focused.way_on:
            shown.insert(0, keys.on_enter(keys.HOME.command(self.focused.way_on).title))
        return [*shown, keys.HELP._replace(keys="f1") if self.is_typing else keys.HELP]

    def heading(self, title: str, detail: str = "") -> Line:
        """Return the screen's title line, with the workspace's name at the right."""
        where = one_line(self.services.workspace.root.name)
        left = paint.text((title, "heading"), (f"  {one_line(detail)}" if detail else "", "muted"))

        def draw_heading(width: int) -> Text:
            room = width - left.cell_len - 2 if width > 70 else 0
            return paint.spread(left, paint.clipped(paint.muted(where), room), width)

        return Line(draw_heading, id="heading")

    def memory_changed(self, memory: Memory) -> None:
        """Refresh the screen after the memory files have changed, whoever changed them."""

    def sessions_changed(self) -> None:
        """Refresh the screen after a transcript has grown, or a session was added or forgotten."""

    def workspace_changed(self) -> None:
        """Reset the screen after the app has switched to another workspace."""

    def commands_changed(self) -> None:
        """Refresh the screen once it is known which commands the project has a use for."""
        self.key_bar.refresh()

    def on_descendant_focus(self) -> None:
        self.key_bar.refresh()

    def action_back(self) -> None:
        self.leave()

    async def action_interrupt(self) -> None:
        """Quit on Ctrl+C. In a text field, where it may have been meant to copy, only say which key quits."""
        if self.is_typing:
            self.services.tell(tr("{key} quits.", key=keys.EVERYWHERE.key("quit")))
        else:
            await self.run_action("app.quit")

    def leave(self, result: T | None = None) -> None:
        """Close this screen once it is on top; a result may arrive while help is open over it."""
        if self.is_active and self.app.screen is self:
            self.dismiss(result)
        elif self in self.app.screen_stack:
            self.set_timer(0.1, lambda: self.leave(result))

    def action_choose_layer(self) -> None:
        if self.selection and self.selection.path:
            self.services.screens.ask_for_the_layer(self.services, self.selection.path)

    def action_edit(self) -> None:
        selection = self.selection
        if selection and selection.path:
            self.services.edit(selection.path, selection.line)
        else:
            self.services.tell(tr("There is no file here to edit."))

    def action_copy_selection(self) -> None:
        selection = self.selection
        if selection and selection.text:
            self.services.copy(selection.text)
        else:
            self.services.tell(tr("There is nothing here to copy."))

    def action_follow(self) -> None:
        """Offer the links of the document on screen."""
        if view := self._linked_view:
            self.services.screens.offer_links(view)

    def action_detail(self, by: int) -> None:
        """Scroll the box beside the list by a page."""
        self.query_one(Split).action_detail(by)

    def action_find(self) -> None:
        self.services.screens.find_a_row(self.query_one(Split).rows)

    def action_source(self) -> None:
        """Switch the viewer between formatted text and source."""
        if self.viewer:
            self.viewer.toggle_source()

    def action_fold_all(self) -> None:
        if self.viewer:
            self.viewer.toggle_outline()


class Dialog(Base[T], ModalScreen[T]):
    """A box over the screen that opened it."""

    BINDINGS = keys.bindings(keys.group("", keys.HELP))  # a modal screen hides the app's own

    def on_resize(self) -> None:
        """Convert the children's `vh` height limits to rows. Textual ignores them, and makes the box too tall."""
        for child in self.query(".dialog *"):
            if (limit := child.styles.base.max_height) and limit.unit is Unit.VIEW_HEIGHT:
                child.styles.max_height = int(limit.value) * self.size.height // 100

    def on_click(self, event: events.Click) -> None:
        """Close the dialog after a click outside its box."""
        if event.widget is self:
            self.action_back()
