"""Publish: what the public repository will hold, exactly as it will be there."""

from pathlib import Path

from rich.text import Text

from lamina.core.layers.memory import Memory
from lamina.core.publish.api import Publication, plan_publication, publish, remembered_destination
from lamina.core.text.words import counted
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.keys.sync import PUBLISH
from lamina.tui.sync.base import OutboundScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, diff_lines


class PublishScreen(OutboundScreen):
    GROUPS = (PUBLISH, keys.LEAVING)
    TITLE = "Publish"
    ASKS = "Folder of the public repository"
    ABOUT = (
        "Publishing keeps a separate git repository with only the files that are tagged PUBLIC.\n\n"
        "Links to other files, and their titles, are left out. Lamina commits there, and you push."
    )

    def __init__(self) -> None:
        super().__init__()
        self._publication: Publication | None = None

    def suggestion(self) -> str:
        return self.place or f"{self.services.workspace.root}-public"

    def on_mount(self) -> None:
        workspace = self.services.workspace
        in_background(self, lambda: str(remembered_destination(workspace) or ""), self.begin_at, self.fail)

    def memory_changed(self, memory: Memory) -> None:
        if self.place and not self.is_writing:
            self.look()

    def look(self) -> None:
        services, place = self.services, self.place

        def plan() -> tuple[Publication, list[DiffLine]]:
            folder = Path(place) if place.startswith("~") else services.workspace.root / place
            publication = plan_publication(services.fresh_memory(), folder)
            return publication, _lines(publication)

        def planned(found: tuple[Publication, list[DiffLine]]) -> None:
            self._publication, self.credentials = found[0], found[0].credentials
            self.show(_headline(found[0]), str(found[0].folder), found[1], can_apply=found[0].has_effect)

        self.say(paint.text(("Working out the change…", "muted")))
        in_background(self, plan, planned, self.fail, replacing="plan")

    def approved(self) -> None:
        services, publication = self.services, self._publication
        if publication is None:
            return

        def done(_: None) -> None:
            self.is_writing = False
            services.tell(publication.outcome)
            self.leave()

        self.say(paint.text(("Publishing…", "muted")))
        in_background(self, lambda: publish(services.workspace, publication), done, self.fail)


def _headline(publication: Publication) -> Text:
    refused = (
        f"   {counted(len(publication.credentials), 'credential')} refused" if publication.credentials else "",
        "error",
    )
    public = counted(publication.public, "PUBLIC file")
    if not publication.has_effect:
        return paint.text(("✓ Up to date", "success"), f", with {public}.", refused)
    return paint.text(
        f"{counted(len(publication.to_commit), 'file')} to commit", (f"   {public} in all", "muted"), refused
    )


def _lines(publication: Publication) -> list[DiffLine]:
    change_set, lines = publication.change_set, []
    if publication.needs_hook:
        told = "A pre-push check is installed there: it refuses credentials and notes that are not PUBLIC."
        lines += [DiffLine(paint.text((told, "muted"))), DiffLine(Text())]
    lines += diff_lines(change_set.diffs, change_set.warnings, summary=True)
    return lines or [
        DiffLine(paint.text(("Lamina only commits. `git push` in that folder sends the commits.", "muted")))
    ]
