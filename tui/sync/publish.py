"""Publish: what the public repository will hold, exactly as it will be there."""

from pathlib import Path

from rich.text import Text

from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.publish.api import Publication, plan_publication, publish, remembered_destination
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.change_summary import summary_of
from lamina.tui.keys.sync import PUBLISH
from lamina.tui.sync.base import OutboundScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, diff_lines


class PublishScreen(OutboundScreen):
    GROUPS = (PUBLISH, keys.LEAVING)
    TITLE = to_translate("Publish")
    ASKS = to_translate("Folder of the public repository")
    ABOUT = to_translate(
        "Publishing keeps a separate git repository with only the files that are tagged PUBLIC.\n\nLinks "
        "to other files, and their titles, are left out. Lamina commits there, and you push."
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
        """Plan the publication in the background, and show it."""
        services, place = self.services, self.place

        def plan_with_diff() -> tuple[Publication, list[DiffLine]]:
            folder = Path(place) if place.startswith("~") else services.workspace.root / place
            publication = plan_publication(services.fresh_memory(), folder)
            return publication, _publication_diff_lines(publication)

        def show_plan(found: tuple[Publication, list[DiffLine]]) -> None:
            self._publication, self.credentials = found[0], found[0].credentials
            self.show(_summary(found[0]), str(found[0].folder), found[1], can_apply=found[0].has_effect)

        self.say(paint.muted(tr("Working out the change…")))
        in_background(self, plan_with_diff, show_plan, self.fail, replacing="plan")

    def approved(self) -> None:
        """Publish what was previewed, and close."""
        services, publication = self.services, self._publication
        if publication is None:
            return

        def report_and_leave(_: None) -> None:
            self.is_writing = False
            services.tell(publication.outcome)
            self.leave()

        self.say(paint.muted(tr("Publishing…")))
        in_background(self, lambda: publish(services.workspace, publication), report_and_leave, self.fail)


def _summary(publication: Publication) -> Text:
    """Return the counts, and below them what happens in the public repository in words."""
    counts, diffs = _counts_line(publication), publication.change_set.diffs
    if not diffs:
        return counts
    return paint.text(counts, "\n", summary_of(diffs, tr("In the public repository, this")), tr(" Nothing is pushed."))


def _counts_line(publication: Publication) -> Text:
    count = len(publication.credentials)
    refused = (
        tr_count("   {count:,} credential refused", "   {count:,} credentials refused", count) if count else "",
        "error",
    )
    if not publication.has_effect:
        return paint.text(
            (tr("✓ Up to date"), "success"),
            tr_count(", with {count:,} PUBLIC file.", ", with {count:,} PUBLIC files.", publication.public),
            refused,
        )
    in_all = tr_count("   {count:,} PUBLIC file in all", "   {count:,} PUBLIC files in all", publication.public)
    return paint.text(
        tr_count("{count:,} file to commit", "{count:,} files to commit", len(publication.to_commit)),
        (in_all, "muted"),
        refused,
    )


def _publication_diff_lines(publication: Publication) -> list[DiffLine]:
    change_set, lines = publication.change_set, []
    if publication.needs_hook:
        told = tr("A pre-push check is installed there: it refuses credentials and notes that are not PUBLIC.")
        lines += [DiffLine(paint.muted(told)), DiffLine(Text())]
    lines += diff_lines(change_set.diffs, change_set.warnings, summary=True)
    return lines or [DiffLine(paint.muted(tr("Lamina only commits. `git push` in that folder sends the commits.")))]
