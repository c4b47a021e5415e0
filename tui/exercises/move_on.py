"""Finishing an exercise, last step: the skill's privacy check if it needs one, and what comes next."""

from collections.abc import Callable, Mapping
from typing import Literal

from lamina.core.checks.outgoing import Ruling, saved_rulings, unresolved_flags
from lamina.core.errors import UserError
from lamina.core.exercises.api import (
    Course,
    Finishing,
    Unit,
    package_once_finished,
    plan_finish,
    plan_moving_on,
    read_course,
    to_load,
)
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option
from lamina.tui.exercises.load import LoadScreen
from lamina.tui.exercises.loading import load_exercise
from lamina.tui.exercises.units import UnitPicker, option_for
from lamina.tui.services import Services
from lamina.tui.skills.outgoing import outgoing_of
from lamina.tui.skills.privacy_check import FirewallScreen, Outgoing

Otherwise = Literal["files", "nothing", "keep"]


def move_on(services: Services, finishing: Finishing, done: Callable[[], object]) -> None:
    """Offer one change that finishes the exercise, clears it, loads the next and packs the skill. `done` follows it."""
    screen = services.screen

    def read_course_and_check() -> tuple[Course, bool]:
        memory = services.fresh_memory()
        package = package_once_finished(memory, finishing)
        flags = unresolved_flags(package.all_flags, saved_rulings(memory.workspace)) if package else []
        return read_course(memory), bool(flags)

    def read_outgoing(memory: Memory, ruled: Mapping[str, Ruling]) -> Outgoing:
        if (package := package_once_finished(memory, finishing)) is None:
            raise UserError(tr("This project has no skill."))
        return outgoing_of(package, ruled)

    def check_then_ask(course: Course, has_open_flags: bool) -> None:
        def leave_and_ask(firewall: FirewallScreen, ruled: Mapping[str, Ruling]) -> None:
            firewall.leave(True)
            screen.call_later(_ask_what_is_next, services, course, finishing._replace(ruled=ruled), done)

        if services.screen is not screen:
            return
        if has_open_flags:
            services.push_screen(FirewallScreen(tr("Before the skill is packed"), read_outgoing, leave_and_ask))
        else:
            _ask_what_is_next(services, course, finishing, done)

    in_background(screen, read_course_and_check, lambda found: check_then_ask(*found), replacing="move on")


def _ask_what_is_next(services: Services, course: Course, finishing: Finishing, done: Callable[[], object]) -> None:
    def go_on_with(choice: Unit | Otherwise | None) -> None:
        if isinstance(choice, Unit):
            load_exercise(services, to_load(choice).pick, done, finishing=finishing)
        elif choice == "files":
            services.push_screen(LoadScreen(finishing=finishing, then=done))
        elif choice == "nothing":
            services.propose(lambda memory: plan_moving_on(memory, finishing, None), done)
        elif choice == "keep":
            services.propose(lambda memory: plan_finish(memory, finishing.summary, finishing.decide(memory)), done)

    units = course.units
    options: list[Option[Unit] | Option[Otherwise]] = [
        *map(option_for, filter(None, [course.next])),
        Option[Otherwise](tr("Nothing for now"), "nothing", tr("this one moves to the archive")),
        Option[Otherwise](tr("Other files…"), "files", tr("choose them by their path")),
        Option[Otherwise](tr("Keep this one"), "keep", tr("only save its summary and lessons")),
        *([Option[Unit](tr("The course"), None)] if units else []),
        *map(option_for, units),
    ]
    services.push_screen(UnitPicker[Otherwise](tr("What comes next?"), options), go_on_with)
