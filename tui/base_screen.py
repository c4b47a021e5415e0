"""What every screen has: its commands, a key bar, and the keys that act on the selection."""

from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.css.scalar import Unit
from textual.screen import ModalScreen, Screen

from lamina.core.layers.memory import Memory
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
    GROUPS: ClassVar[tuple[Group, ...]] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = [*keys.bindings(*cls.GROUPS), *cls.__dict__.get("BINDINGS", ())]
        cls.BINDINGS += keys.bindings(cls._links())
        if keys.LEAVING in cls.GROUPS:  # as in a pager; a text field keeps its own q
            cls.BINDINGS.append(("q", "back"))
        cls.BINDINGS.append(("ctrl+c", "interrupt"))
        super().__init_subclass__(**options)

    @classmethod
    def _links(cls) -> Group:
        """Every screen can follow links, with those keys that it has no other use for."""
        taken = {key for group in cls.GROUPS for command in group.commands for key in command.keys.split(",")}
        is_its_own = any(command.action == FOLLOW.action for group in cls.GROUPS for command in group.commands)
        keys = ",".join(key for key in FOLLOW.keys.split(",") if key not in taken)
        return LINKS._replace(commands=(FOLLOW._replace(keys=keys),) if keys and not is_its_own else ())

    def __init__(self) -> None:
        super().__init__()
        self.key_bar = KeyBar(self.bar_commands)

    @property
    def services(self) -> Services:
        return services_of(self)

    @property
    def selection(self) -> Selection | None:
        return None

    @property
    def viewer(self) -> DocumentView | None:
        return None

    @property
    def is_typing(self) -> bool:
        return self.focused is not None and self.focused.check_consume_key("question_mark", "?")

    def groups(self) -> Iterator[Group]:
        """The commands that apply right now: those of the focused part first."""
        for node in self.focused.ancestors_with_self if self.focused else [self]:
            yield from getattr(node, "GROUPS", ())
        if (links := self._links()).commands and self._linked_view:
            yield links

    @property
    def _linked_view(self) -> DocumentView | None:
        """A screen that names no viewer may still show a document."""
        if type(self).viewer is not Base.viewer:
            return self.viewer
        return next((view for view in self.query(DocumentView) if view.reading and view.size.height), None)

    def offers(self, action: str) -> bool:
        """Whether the key bar should show this action now."""
        return True

    def bar_commands(self) -> list[Command]:
        shown = [each for group in self.groups() for each in group.commands if each.in_bar and self.offers(each.action)]
        shown.sort(key=lambda command: (command.action == "back", command.action != "go_on"))
        if isinstance(self.focused, RowList) and self.focused.way_on:
            shown.insert(0, keys.on_enter(keys.HOME.command(self.focused.way_on).title))
        return [*shown, keys.HELP._replace(keys="f1") if self.is_typing else keys.HELP]

    def heading(self, title: str, detail: str = "") -> Line:
        where = one_line(self.services.workspace.root.name)
        left = paint.text((title, "heading"), (f"  {one_line(detail)}" if detail else "", "muted"))

        def draw(width: int) -> Text:
            room = width - left.cell_len - 2 if width > 70 else 0
            return paint.spread(left, paint.clipped(paint.text((where, "muted")), room), width)

        return Line(draw, id="heading")

    def memory_changed(self, memory: Memory) -> None:
        """Called when the files have changed, whoever changed them."""

    def sessions_changed(self) -> None:
        """Called when a transcript has grown, or a session was added or forgotten."""

    def workspace_changed(self) -> None:
        """Called when the app has switched to another workspace."""

    def on_descendant_focus(self) -> None:
        self.key_bar.refresh()

    def action_back(self) -> None:
        self.leave()

    async def action_interrupt(self) -> None:
        """Ctrl+C quits, as in any terminal program. In a text field it may have been meant to copy."""
        if self.is_typing:
            self.services.tell(f"{keys.EVERYWHERE.key('quit')} quits.")
        else:
            await self.run_action("app.quit")

    def leave(self, result: T | None = None) -> None:
        """Close this screen once it is on top; a result may arrive while help is open over it."""
        if self.is_active and self.app.screen is self:
            self.dismiss(result)
        elif self in self.app.screen_stack:
            self.set_timer(0.1, lambda: self.leave(result))

    def action_edit(self) -> None:
        selection = self.selection
        if selection and selection.path:
            self.services.edit(selection.path, selection.line)
        else:
            self.services.tell("There is no file here to edit.")

    def action_copy_selection(self) -> None:
        selection = self.selection
        if selection and selection.text:
            self.services.copy(selection.text)
        else:
            self.services.tell("There is nothing here to copy.")

    def action_follow(self) -> None:
        if view := self._linked_view:
            self.services.screens.offer_links(view)

    def action_detail(self, by: int) -> None:
        self.query_one(Split).action_detail(by)

    def action_find(self) -> None:
        self.services.screens.find_a_row(self.query_one(Split).rows)

    def action_source(self) -> None:
        if self.viewer:
            self.viewer.toggle_source()

    def action_fold_all(self) -> None:
        if self.viewer:
            self.viewer.toggle_outline()


class Dialog(Base[T], ModalScreen[T]):
    """A box over the screen that opened it."""

    BINDINGS = keys.bindings(keys.group("", keys.HELP))  # a modal screen hides the app's own

    def on_resize(self) -> None:
        """Textual measures a box without its children's limits unless they are in rows, and so makes it too tall."""
        for child in self.query(".dialog *"):
            if (limit := child.styles.base.max_height) and limit.unit is Unit.VIEW_HEIGHT:
                child.styles.max_height = int(limit.value) * self.size.height // 100

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_back()
