"""What the keys do with a row of the Work pane."""

from textual.app import SuspendNotSupported

from lamina.core.context.build import build_context
from lamina.core.context.reader import reader_in_use
from lamina.core.messages import tr
from lamina.core.work.reopening import Resumption, resumption
from lamina.core.work.rows import BranchRow
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.home.work_rows import name_of
from lamina.tui.services import Services, run_in_the_terminal


def resume(services: Services, row: BranchRow) -> None:
    """Hand the terminal to the branch's latest session, or copy the command that resumes it."""

    def go_on_or_ask(way: Resumption) -> None:
        def take_the_choice(resumes: bool | None) -> None:
            if resumes is not None:
                _run(services, way) if resumes else _copy_command(services, way, "")

        if way.obstacle:
            _copy_command(services, way, " ".join([way.obstacle, *way.doubts]))
        elif way.doubts:
            options = [Option(tr("Resume it here"), True), Option(tr("Copy the command"), False)]
            picker = Picker(tr("Resume {name}", name=name_of(row)), options, intro=" ".join(way.doubts))
            services.push_screen(picker, take_the_choice)
        else:
            _run(services, way)

    in_background(services.screen, lambda: resumption(row), go_on_or_ask, replacing="resume")


def _run(services: Services, way: Resumption) -> None:
    try:
        with services.app.suspend():
            problem = run_in_the_terminal(way.arguments, way.client, way.folder)
    except SuspendNotSupported:
        _copy_command(services, way, tr("This terminal cannot be handed over."))
        return
    if problem:
        services.tell(tr("{problem} It was run as: {typed}", problem=problem, typed=way.typed), "warning")
    services.reload()
    services.sessions_changed()


def _copy_command(services: Services, way: Resumption, why: str) -> None:
    services.copy(
        way.typed,
        lambda copied: services.tell(
            tr("{why} To resume it: {typed}\n{message}", why=why, typed=way.typed, message=copied.message).strip()
        ),
    )


def copy_context(services: Services, row: BranchRow) -> None:
    """Copy the context that opens with where this branch stopped."""

    def copy(text: str) -> None:
        services.copy(
            text,
            lambda copied: services.tell(
                tr("The context of {name}. {message}", name=name_of(row), message=copied.message)
            ),
        )

    def build() -> str:
        reader = reader_in_use(services.workspace, services.library)
        return build_context(services.current_memory(), audience=reader, branch=row.branch).text

    in_background(services.screen, build, copy)
