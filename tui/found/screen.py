"""What Lamina found: each layer's files with the reason and the age, and what else it considered."""

from collections.abc import Sequence
from pathlib import Path

from lamina.core import clock
from lamina.core.layers.choices import Found, lesson_counts, opening_of, plan_choice, what_was_found
from lamina.core.layers.lessons.reading import LAYERS_WITH_LESSONS
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import tr
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.status_choice import is_in_doubt
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.found.choose import ask_for_the_layer, ask_for_the_lesson_unit
from lamina.tui.keys.found import FOUND
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row, hint


class FoundScreen(ListScreen[Found]):
    GROUPS = (FOUND, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__(tr("What Lamina found"))
        self._openings: dict[str, list[str]] = {}

    def on_mount(self) -> None:
        self._load()

    def memory_changed(self, memory: Memory) -> None:
        self._load()

    def offers(self, action: str) -> bool:
        if action == "use_as_status":
            return self._path is not None and bool(self.rows.value and self.rows.value.layer is not Layer.STATUS)
        if action == "choose_lesson_unit":
            return self._path is not None and bool(self.rows.value and self.rows.value.layer in LAYERS_WITH_LESSONS)
        return action != "choose_layer" or self._path is not None

    def describe(self, value: Found) -> tuple[str, Sequence[DiffLine]]:
        reasons = [text_line(one_line(each[:1].upper() + each[1:]), bullet=True) for each in value.reason.split("; ")]
        age = [text_line(tr("Last changed {day}", day=value.day), bullet=True)] if value.day else []
        opening = [text_line(one_line(line), "muted") for line in self._openings.get(value.name, ())]
        return value.name, [*reasons, *age, text_line(""), *opening]

    def on_lazy_view_chosen(self) -> None:
        self.action_choose_layer()

    def action_use_as_status(self) -> None:
        if path := self._path:
            self.services.propose(lambda memory: plan_choice(memory, path, Layer.STATUS))

    def action_choose_layer(self) -> None:
        if path := self._path:
            ask_for_the_layer(self.services, path)

    def action_choose_lesson_unit(self) -> None:
        if path := self._path:
            services = self.services
            in_background(
                self,
                lambda: lesson_counts(services.current_memory(), path),
                lambda counts: ask_for_the_lesson_unit(services, path, counts),
                replacing="lesson counts",
            )

    def action_add_file(self) -> None:
        self.app.push_screen(AddFileScreen(tr("Add a file"), tr("to the memory"), tr("File")))

    @property
    def _path(self) -> Path | None:
        """The selected row's file. A folder's row has none."""
        found = self.rows.value
        return self.services.workspace.root / found.name if found and not found.name.endswith("/") else None

    def _load(self) -> None:
        def read() -> tuple[list[Found], dict[str, list[str]], str]:
            found = what_was_found(memory := services.current_memory())
            return found, {each.name: opening_of(memory, each.name) for each in found}, _question(memory)

        services = self.services
        in_background(self, read, lambda loaded: self._show(*loaded), replacing="found")

    def _show(self, found: list[Found], openings: dict[str, list[str]], question: str) -> None:
        self._openings = openings
        rows: list[Row[Found]] = []
        for above, each in zip([None, *found], found, strict=False):
            if above is None or above.layer is not each.layer:
                rows.append(
                    Row(
                        paint.text(
                            (
                                (tr(each.layer) if each.layer else tr("considered, and not used")).capitalize(),
                                "subheading",
                            )
                        )
                    )
                )
            age = paint.muted(days_ago(each.day, clock.today()) if each.day else "")
            rows.append(Row(paint.text(" ", (one_line(each.name), "" if each.layer else "muted")), each, age))
        self.state.show(paint.text((question, "warning")) if question else None)
        self.show_rows(
            rows or [hint(tr("No memory file was found. {} picks one."), FOUND.key("add_file"))], tr("Files")
        )


def _question(memory: Memory) -> str:
    """Return what to ask about the status, or nothing if it is beyond doubt."""
    if not is_in_doubt(memory.discovery.statuses) or memory.workspace.configured(Layer.STATUS):
        return ""
    key = FOUND.key("use_as_status")
    if status_in_use(memory):
        return tr("Is this the status? If not, select the right file and press {key}.", key=key)
    return tr("Is one of these the status? Select it and press {key}.", key=key)


class AddFileScreen(FilePicker):
    def chosen(self, sources: list[Path]) -> None:
        services = self.services
        self.dismiss()
        ask_for_the_layer(services, sources[0])
