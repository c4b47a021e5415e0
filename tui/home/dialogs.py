"""The home screen's commands that ask one question, or none."""

from typing import Protocol

from lamina.core.changes.changeset import ChangeSet
from lamina.core.errors import Notice
from lamina.core.exercises.api import plan_restore
from lamina.core.layers.exercise import Shelved, active_exercise, exercise_record
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skills
from lamina.core.messages import current_language, tr
from lamina.core.projects.api import has_course_material
from lamina.core.sessions.library import Library
from lamina.core.setup.api import plan_init
from lamina.core.wrapup.api import has_a_past, plan_rebuild
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.exercises.checklist import offer_checklist
from lamina.tui.exercises.cycle import clear_exercise, finish_exercise, offer_next_exercise
from lamina.tui.exercises.load import LoadScreen
from lamina.tui.home.seeding import SeedScreen
from lamina.tui.keys import HOME
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.services import Services
from lamina.tui.wrapup.rebuild import rebuild_with_a_model

_RECOVER = ("recover", "")
_BY_A_MODEL = (False, False)


class Home(Protocol):
    """What these dialogs use of the home screen."""

    skill_choice: str | None

    @property
    def services(self) -> Services: ...
    @property
    def notices(self) -> list[Notice]: ...
    def action_open(self, name: str) -> None: ...
    def action_pane(self, index: int) -> None: ...
    def refill(self) -> None: ...


def set_up(home: Home, memory: Memory) -> None:
    """Ask what kind of memory to create, and preview its files."""
    services = home.services

    def start_as_chosen(choice: tuple[str, str] | None) -> None:
        if choice and choice[0] == "recover":
            _propose_rebuild(services, journal=True, status=True)
        elif choice and choice[0] == "sync":
            home.action_open("sync")
        elif choice and choice[0] == "seed":
            services.push_screen(SeedScreen())
        elif choice:
            services.propose(lambda memory: plan_init(memory, *choice))

    def show_picker(likeliest: tuple[str, str]) -> None:
        options = [
            *(
                [Option(tr("Recover"), _RECOVER, tr("a journal and status, from the past"))]
                if likeliest == _RECOVER
                else []
            ),
            Option("Project", ("project", "en"), "a status, a journal and facts"),
            Option("Course", ("tutor", "en"), "the same, a tutor skill, and exercises"),
            Option("Proyecto", ("project", "es"), "estado, bitácora y hechos, en español"),
            Option("Curso", ("tutor", "es"), "lo mismo, una skill de tutor y ejercicios"),
            Option(tr("Sync"), ("sync", ""), tr("the memory that another machine has")),
            Option("claude.ai", ("seed", ""), tr("a course, from an exported Project")),
        ]
        opening = tr("This folder has no memory yet.") if memory.is_empty else tr("Only what is missing is created.")
        past = tr(" It has git history or past sessions.") if likeliest == _RECOVER else ""
        intro, start = (
            f"{opening}{past} " + tr("You see every file first."),
            [each.value for each in options].index(likeliest),
        )
        if len(services.app.screen_stack) == 1:
            services.push_screen(
                Picker(tr("Set up {name}", name=memory.root.name), options, intro=intro, start=start), start_as_chosen
            )

    in_background(services.screen, lambda: _likeliest_start(memory, services.library), show_picker)


def _likeliest_start(memory: Memory, library: Library) -> tuple[str, str]:
    """Guess the preset and language that suit this folder, or return `_RECOVER` if it has a past."""
    if not entries(memory) and has_a_past(memory, library):
        return _RECOVER
    language = "es" if (current_language() if memory.is_empty else memory.language) == "es" else "en"
    if not memory.is_empty:
        return memory.workspace.config.preset, language
    return "tutor" if has_course_material(memory.root) else "project", language


def rebuild(home: Home, memory: Memory) -> None:
    """Ask whether to rebuild the journal, the status or both from git and past sessions."""

    def propose_chosen_parts(parts: tuple[bool, bool] | None) -> None:
        if parts == _BY_A_MODEL:
            rebuild_with_a_model(home.services)
        elif parts:
            _propose_rebuild(home.services, journal=parts[0], status=parts[1])

    options = [
        Option(tr("Both"), (True, True), below=tr("The missing entries, and then the status from them.")),
        Option(
            tr("The journal"), (True, False), below=tr("An entry for each day with commits or sessions, but no entry.")
        ),
        Option(
            tr("The status"),
            (False, True),
            below=tr("From the last ten entries. What it replaces goes to the archive."),
        ),
        Option(
            tr("The journal, by Claude"),
            _BY_A_MODEL,
            below=tr("A request for each day. You see how many before any is sent."),
        ),
    ]
    home.services.push_screen(Picker(tr("Rebuild from the past"), options), propose_chosen_parts)


def _propose_rebuild(services: Services, *, journal: bool, status: bool) -> None:
    def plan_with_progress(memory: Memory) -> ChangeSet:
        with services.progress(tr("Rebuilding")) as progress:
            return plan_rebuild(
                memory,
                services.library,
                lambda what, done, total: progress(done, total, what),
                journal=journal,
                status=status,
            )

    services.propose(plan_with_progress)


def load(home: Home, memory: Memory) -> None:
    home.services.push_screen(LoadScreen())


def finish(home: Home, memory: Memory) -> None:
    finish_exercise(home.services, memory)


def clear(home: Home, memory: Memory) -> None:
    clear_exercise(home.services, memory)


def revise(home: Home, memory: Memory) -> None:
    from lamina.tui.skills.revise import copy_revision

    copy_revision(home.services, home.skill_choice)


def skill(home: Home, memory: Memory) -> None:
    """Open the screen of the skill that the home screen shows."""
    from lamina.tui.skills.screen import SkillScreen

    home.services.push_screen(SkillScreen(home.skill_choice))


def restore(home: Home, memory: Memory) -> None:
    """Ask which archived exercise to bring back."""

    def propose_restore(past: Shelved | None) -> None:
        if past:
            home.services.propose(
                lambda memory: plan_restore(memory, past.shelf), lambda: offer_next_exercise(home.services)
            )

    options = [
        Option(past.title, past, tr("cleared {cleared}", cleared=past.cleared[:10]))
        for past in reversed(exercise_record(memory).archived)
    ]
    if exercise := active_exercise(memory):
        home.services.tell(
            tr(
                "“{title}” is still loaded, and one exercise is active at a time. {key} clears it.",
                title=exercise.title,
                key=HOME.key("clear"),
            )
        )
    elif options:
        home.services.push_screen(Picker(tr("Restore an exercise"), options), propose_restore)
    else:
        home.services.tell(tr("The archive has no exercise yet."))


def checklist(home: Home, memory: Memory) -> None:
    """Open the list of files to upload to or remove from claude.ai."""
    offer_checklist(
        home.services, lambda: home.services.tell(tr("There is nothing to upload to or remove from claude.ai."))
    )


def switch_skill(home: Home, memory: Memory) -> None:
    def show_skill(name: str | None) -> None:
        if name:
            home.skill_choice = name
            home.action_pane(2)
            home.refill()

    options = [
        Option(skill.folder.name, skill.file.name, tr("your own") if skill.file.outside else "")
        for skill in skills(memory)
    ]
    if len(options) > 1:
        home.services.push_screen(Picker(tr("Show a skill"), options), show_skill)
    else:
        home.services.tell(tr("This project has no other skill."))


def switch_workspace(home: Home, memory: Memory) -> None:
    from lamina.tui.projects.board import BoardScreen

    home.services.push_screen(BoardScreen())


def pick_worktree(home: Home, memory: Memory) -> None:
    from lamina.tui.projects.switcher import ask_for_the_worktree

    ask_for_the_worktree(home.services)


def warnings(home: Home, memory: Memory) -> None:
    """List the memory's warnings, and open the one that is chosen."""

    def open_warning(notice: Notice | str | None) -> None:
        if isinstance(notice, str):
            home.action_open(notice)
        elif notice and any(file.name == notice.path for file in memory.discovery.files):
            home.services.push_screen(ReaderScreen(notice.path, notice.line, as_source=True))
        elif notice:
            home.services.tell(str(notice), "warning")

    if home.notices:
        options = [
            Option[Notice | str](each.path or tr("Workspace"), each, below=each.message) for each in home.notices
        ]
        options.append(Option(tr("Open the doctor, which fixes what it can"), "doctor"))
        home.services.push_screen(Picker(tr("Warnings"), options), open_warning)
    else:
        home.services.tell(tr("Every memory file was read without trouble."))


DIALOGS = {
    "set_up": set_up,
    "rebuild": rebuild,
    "load": load,
    "finish": finish,
    "clear": clear,
    "skill": skill,
    "revise": revise,
    "restore": restore,
    "checklist": checklist,
    "switch_skill": switch_skill,
    "switch_workspace": switch_workspace,
    "pick_worktree": pick_worktree,
    "warnings": warnings,
}
