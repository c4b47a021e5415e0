"""Opening the privacy check for what gets uploaded: a skill's package, or an exercise's files."""

from collections.abc import Mapping
from functools import partial

from lamina.core.checks.originals import flags_of_originals
from lamina.core.checks.outgoing import Ruling, apply_redactions, exercise_flags, plan_exercise_redaction
from lamina.core.errors import Notice
from lamina.core.layers.exercise import loaded_exercise
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_named
from lamina.core.messages import tr
from lamina.core.skills.api import Package
from lamina.core.text.diff import unified
from lamina.tui.background import in_background
from lamina.tui.services import Services
from lamina.tui.skills.privacy_check import FirewallScreen, Outgoing, OutgoingFile


def outgoing_of(package: Package, ruled: Mapping[str, Ruling]) -> Outgoing:
    """Return what a skill's package would hold with these rulings, for the privacy check."""
    files = package.outgoing(ruled)
    leaving = [
        OutgoingFile(each.name, each.state, partial(package.diff, each.name, files.get(each.name, b"")))
        for each in package.leaving(files)
    ]
    return Outgoing(leaving, package.all_flags, package.warnings(ruled))


def review_package(services: Services, name: str, title: str) -> None:
    """Open the privacy check for a skill's package, then pack it. The caller has asked about bundling."""

    def read_outgoing_files(memory: Memory, ruled: Mapping[str, Ruling]) -> Outgoing:
        return outgoing_of(Package(memory, skill_named(memory, name)), ruled)

    def propose_package(screen: FirewallScreen, ruled: Mapping[str, Ruling]) -> None:
        def report_packed() -> None:
            screen.leave(True)
            services.tell(tr("Packed. Upload the ZIP in claude.ai or Claude Desktop, under Customize > Skills."))

        services.propose(
            lambda memory: Package(memory, skill_named(memory, name)).plan(ruled, bundle=True), report_packed
        )

    services.push_screen(FirewallScreen(tr("Pack {title}", title=title), read_outgoing_files, propose_package))


def review_exercise(services: Services) -> None:
    """Open the privacy check for the exercise's files, then offer the redactions."""

    def read_outgoing_files(memory: Memory, ruled: Mapping[str, Ruling]) -> Outgoing:
        exercise, flags = loaded_exercise(memory), exercise_flags(memory)
        texts = {document.name: document.page.text for document in exercise.documents}

        def redacted_diff(name: str) -> list[str]:
            return unified("", apply_redactions(texts[name], [flag for flag in flags if flag.path == name], ruled))

        files = [
            OutgoingFile(exercise.name_of(doc), "new", partial(redacted_diff, doc.name)) for doc in exercise.documents
        ]
        unread = [
            Notice("personal-data", d.name, 1, tr("is not text, so it is unchecked"))
            for d in exercise.documents
            if d.binary
        ]
        return Outgoing(files, [*flags, *flags_of_originals(memory).values()], unread)

    def check_for_redactions(screen: FirewallScreen, ruled: Mapping[str, Ruling]) -> None:
        def propose_or_leave(has_changes: bool) -> None:
            if has_changes:
                services.propose(lambda memory: plan_exercise_redaction(memory, ruled), lambda: screen.leave(True))
            else:
                services.tell(tr("The exercise's files can be uploaded as they are."))
                screen.leave(False)

        in_background(
            screen, lambda: bool(plan_exercise_redaction(services.fresh_memory(), ruled).changes), propose_or_leave
        )

    services.push_screen(FirewallScreen(tr("Review the exercise"), read_outgoing_files, check_for_redactions))
