"""The board of all projects: each one's next step, what waits there, and its age."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from rich.text import Text

from lamina.core import clock
from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.projects.api import Project, Standing, attachable, standing_of
from lamina.core.text.dates.parse import days_ago, elapsed
from lamina.core.text.display import one_line
from lamina.core.workspace.recent import other_workspaces
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.keys import Command
from lamina.tui.keys.projects import BOARD
from lamina.tui.projects.switcher import describe_origin, offer_to_attach
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row, hint
from lamina.tui.widgets.split import Split

# More than one, so that a project on a slow disk does not hold up the others.
_READERS = 3
_ONLY_THIS = to_translate("Run Lamina once in another project, and that is listed here.")
_STATES = {
    "live": to_translate("running"),
    "draft": to_translate("a draft waits"),
    "unwrapped": to_translate("not wrapped up"),
}


class BoardScreen(ListScreen[Path | Project]):
    """A row for each project, the last opened first, and under them the data that this one could be given."""

    GROUPS = (BOARD, keys.LEAVING)

    def __init__(self, *, is_outside: bool = False) -> None:
        """Set up the board. `is_outside` says that the open folder is no project."""
        super().__init__(tr("Projects"), tr("the last opened first"))
        self._here, self._is_outside = self.services.workspace.root, is_outside
        self._roots: list[Path] = []
        self._stored: list[Project] = []
        self._standings: dict[Path, Standing | UserError] = {}
        self._unread: deque[Path] = deque()
        self.split = Split(self.rows.set_classes("box major"), self.detail.set_classes("box minor"))

    def offers(self, action: str) -> bool:
        standing = self._standings.get(self.rows.value) if isinstance(self.rows.value, Path) else None
        if not action.startswith("go_to"):
            return True
        return isinstance(standing, Standing) and ("review" not in action or standing.reviews > 0)

    def bar_commands(self) -> list[Command]:
        return [
            keys.on_enter(tr("Attach") if isinstance(self.rows.value, Project) else tr("Open")),
            *super().bar_commands(),
        ]

    def on_mount(self) -> None:
        workspace = self.services.workspace
        self.rows.show_waiting(tr("Listing the projects…"))
        in_background(self, lambda: [each.root for each in other_workspaces(workspace)], self._list_projects)
        in_background(self, lambda: attachable(workspace), self._list_stored_data)

    def on_lazy_view_chosen(self) -> None:
        if isinstance(self.rows.value, Project):
            offer_to_attach(self.services, self.rows.value.id)
        else:
            self.action_go_to("")

    def action_go_to(self, command: str) -> None:
        """Go to the selected project, and run this command of its home screen, if any."""
        root, services = self.rows.value, self.services

        def run_command() -> None:
            if command:
                services.push_screen(services.screens.named(command))

        if root == self._here:
            self.leave()
            if self._is_outside:
                in_background(services.app, services.remember_as_opened)
                services.run_from_home("set_up")
            else:
                run_command()
        elif isinstance(root, Path):
            services.switch_workspace(root, run_command, tr("Now in {name}.", name=root.name) * self._is_outside)

    def describe(self, value: Path | Project) -> tuple[str, Sequence[DiffLine]]:
        if isinstance(value, Project):
            said = f"{value.contents.capitalize()}. {describe_origin(value)}."
            return tr("Stored data"), [
                text_line(said),
                text_line(tr("It can be attached to {name}.", name=self._here.name), "muted"),
            ]
        standing = self._standings.get(value)
        lines = list(_details(standing)) if isinstance(standing, Standing) else [DiffLine(self._summary(value))]
        return value.name, [*lines, text_line(_from_home(value), "muted")]

    def _list_projects(self, others: list[Path]) -> None:
        """Show the names at once, with the cursor on the project that was open before this one."""
        # A memory there would take in every plain folder below it.
        is_above = self._here == Path.home().resolve() or any(each.is_relative_to(self._here) for each in others)
        self._roots = others if self._is_outside and is_above else [self._here, *others]
        self._unread.extend(others if self._is_outside else self._roots)
        self._draw_rows(start_afresh=True)
        for reader in range(_READERS):
            self._read_next(reader)

    def _list_stored_data(self, stored: list[Project]) -> None:
        self._stored = stored
        if stored and self._here in self._roots:
            self._draw_rows(start_afresh=len(self._roots) == 1)

    def _read_next(self, reader: int) -> None:
        def show_standing(root: Path, outcome: Standing | UserError) -> None:
            self._standings[root] = outcome
            self._draw_rows()
            self._read_next(reader)

        if self._unread:
            root, homes = self._unread.popleft(), self.services.workspace.homes
            show = partial(show_standing, root)
            in_background(self, lambda: standing_of(root, homes), show, show, replacing=f"reader {reader}")

    def _draw_rows(self, *, start_afresh: bool = False) -> None:
        rows = [self._project_row(root) for root in self._roots]
        if self._stored and self._here in self._roots:
            rows.append(
                Row(paint.text((tr("Stored data to attach to {name}", name=one_line(self._here.name)), "subheading")))
            )
            rows += map(_stored_row, self._stored)
        elif self._roots == [self._here]:
            rows.append(hint(tr(_ONLY_THIS)))
        if start_afresh:
            elsewhere = (at for at, row in enumerate(rows) if row.value not in (None, self._here))
            self.rows.set_items(rows, next(elsewhere, 0))
        self.show_rows(rows)

    def _project_row(self, root: Path) -> Row[Path | Project]:
        standing, has_a_namesake = self._standings.get(root), sum(each.name == root.name for each in self._roots) > 1
        place = tr("this folder") if root == self._here else _from_home(root.parent) if has_a_namesake else ""
        name = paint.text((one_line(root.name or str(root)), "bold"), (f"  {one_line(place)}" * bool(place), "muted"))
        right = _what_waits(standing) if isinstance(standing, Standing) else Text()
        return Row(name, root, right, paint.text("  ", self._summary(root)))

    def _summary(self, root: Path) -> Text:
        """Return a project's next step, or why there is none."""
        standing = self._standings.get(root)
        if root == self._here and self._is_outside:
            return paint.muted(tr("It is no project. Open it to set a memory up here."))
        if standing is None:
            return paint.muted(tr("Reading…"))
        if isinstance(standing, UserError):
            return paint.text((f"✗ {one_line(str(standing))}", "error"))
        return paint.text(one_line(standing.next_steps[0])) if standing.next_steps else _why_no_step(standing)


def _why_no_step(standing: Standing) -> Text:
    if standing.is_withheld:
        return paint.muted(tr("Its status is SECRET."))
    return paint.muted(tr("Its status names no next step.") if standing.status else tr("It has no status yet."))


def _what_waits(standing: Standing) -> Text:
    parts = (
        (tr("{number} to wrap up", number=len(standing.unwrapped)) * bool(standing.unwrapped), "accent"),
        (tr("{reviews:,} to review", reviews=standing.reviews) * bool(standing.reviews), "warning"),
        (days_ago(standing.last_work, clock.today()) if standing.last_work else "", "muted"),
    )
    return paint.muted(" · ").join(paint.text(part) for part in parts if part[0])


def _details(standing: Standing) -> Iterator[DiffLine]:
    if standing.unwrapped:
        yield text_line(tr("To wrap up"), "subheading")
    for row in standing.unwrapped:
        about = tr("{state}, {time} ago", state=tr(_STATES[row.state]), time=elapsed(row.updated, clock.now()))
        name = (one_line(row.branch or tr("Sessions")), "bold")
        yield DiffLine(paint.text(name, (f"  {about}  ", "muted"), one_line(row.ending.goal)), bullet=True)
    if standing.status_day:
        age = f"  {one_line(standing.status)}, {days_ago(standing.status_day, clock.today())}"
        yield DiffLine(paint.text((tr("Next"), "subheading"), (age, "muted")))
    yield from (text_line(step, bullet=True) for step in standing.next_steps)
    if not standing.next_steps:
        yield DiffLine(_why_no_step(standing))


def _stored_row(project: Project) -> Row[Path | Project]:
    origin = paint.muted(f"  {one_line(describe_origin(project))}")
    return Row(paint.text(one_line(project.root.name)), project, paint.muted(project.contents), origin)


def _from_home(path: Path) -> str:
    """Return a path with `~` for the home folder."""
    with suppress(ValueError):
        return str("~" / path.relative_to(Path.home()))
    return str(path)
