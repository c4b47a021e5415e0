"""The one door for pasted text: what came from Claude opens the flow that it belongs to."""

from collections.abc import Callable
from dataclasses import replace

from lamina.core.drafting.answer import answer_in
from lamina.core.errors import UserError
from lamina.core.exercises.api import summary_of
from lamina.core.layers.summary import SummaryPart
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.pasting.filing import Stray
from lamina.core.pasting.places import Place
from lamina.core.pasting.reading import Entry, Kind, Pasted, read_pasted
from lamina.core.skills.api import is_distilled
from lamina.core.text.display import one_line, printable
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import shorten
from lamina.core.wrapup.api import plan_lessons
from lamina.tui.base_screen import Base, Dialog
from lamina.tui.dialogs.confirm import ConfirmScreen
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.exercises.cycle import finish_exercise
from lamina.tui.exercises.finish_summary import SummaryScreen
from lamina.tui.review.remember import RememberScreen
from lamina.tui.services import Services
from lamina.tui.skills.distilled import open_distilled
from lamina.tui.wrapup.screen import WrapUpScreen

_SOURCE = to_translate("The pasted text")
_PLACES: dict[Kind, dict[Place, str]] = {
    Kind.SUMMARY: {
        SummaryPart.CONCEPTS: to_translate("Add it to the key concepts"),
        SummaryPart.ERRORS: to_translate("Add it to the errors"),
        SummaryPart.PATTERNS: to_translate("Add it to the patterns"),
    },
    Kind.WRAP_UP: {
        Topic.STATE: to_translate("Add it to the state"),
        Topic.LEARNED: to_translate("Add it to the lessons"),
        Topic.NEXT: to_translate("Add it to the next steps"),
    },
    Kind.LESSONS: {Topic.LEARNED: to_translate("Add it to the lessons")},
}
_LEAVE_OUT, _SHOWN = "leave out", 400


def take_paste(services: Services, text: str) -> bool:
    """Open the flow for pasted text. False if it is an ordinary paste, for the field or the screen to handle."""
    screen = services.screen
    if not isinstance(screen, Base):
        return False
    if not isinstance(screen, WrapUpScreen | SummaryScreen | RememberScreen) and (
        screen.is_typing or isinstance(screen, Dialog | ConfirmScreen) or hasattr(screen, "on_paste")
    ):
        return False
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
    if screen.is_typing and "\n" not in text.strip():
        return False
    if not screen.is_typing and is_distilled(text):
        open_distilled(services, text)
        return True
    try:
        pasted = read_pasted(text, tr(_SOURCE))
    except UserError as error:
        if not screen.is_typing:
            services.show_error(error)
        return not screen.is_typing
    if screen.is_typing and not _is_an_answer(pasted, is_a_note=isinstance(screen, RememberScreen)):
        return False
    if len(pasted.kinds) > 1:
        options = [Option(tr("Finish the exercise"), Kind.SUMMARY), Option(tr("Wrap up"), Kind.WRAP_UP)]
        intro = tr("It has both a topic summary and a wrap-up. Paste it again for the other.")
        services.push_screen(
            Picker(tr("Which first?"), options, intro=intro),
            lambda kind: _place_strays_and_open(services, pasted, kind) if kind else None,
        )
    elif pasted.kinds:
        _place_strays_and_open(services, pasted, pasted.kinds[0])
    else:
        services.tell(tr("That is no wrap-up, topic summary or [LEARN] line, so nothing was done with it."))
    return True


def _is_an_answer(pasted: Pasted, *, is_a_note: bool) -> bool:
    """True if the text is more than something for the field: one lesson is not, nor a note with one known heading."""
    if pasted.kinds == [Kind.LESSONS]:
        return len(pasted.lessons) > 1 or bool(pasted.dropped)
    filled = sum(map(bool, pasted.placed.values()))
    return filled >= (2 if is_a_note else 1)


def _place_strays_and_open(services: Services, pasted: Pasted, kind: Kind) -> None:
    """Ask about each passage that has no place, and then open the flow. A journal entry can keep any heading."""
    stray = next((each for each in pasted.strays if kind is not Kind.WRAP_UP or not each.heading), None)
    if stray is None:
        _open(services, pasted, kind)
        return

    def file_and_go_on(place: Place | str | None) -> None:
        placed = dict(pasted.placed)
        if isinstance(place, Topic | SummaryPart):
            placed[place] = [*placed.get(place, ()), *_entries_of(stray)]
        if place:
            others = [each for each in pasted.strays if each != stray]
            _place_strays_and_open(services, replace(pasted, placed=placed, strays=others), kind)

    options = [Option[Place | str](tr(words), place) for place, words in _PLACES[kind].items()]
    shown = shorten(one_line(f"{stray.heading}: {stray.text}" if stray.heading else stray.text), _SHOWN)
    picker = Picker(tr("This has no place yet"), [Option(tr("Leave it out"), _LEAVE_OUT), *options], intro=shown)
    services.push_screen(picker, file_and_go_on)


def _entries_of(stray: Stray) -> list[Entry]:
    items = list(Markdown(stray.text).items())
    return [Entry(item.text) for item in items] if all(item.marker for item in items) else [Entry(stray.text)]


def _open(services: Services, pasted: Pasted, kind: Kind) -> None:
    """Hand the text to the open flow if it is for that, and otherwise start its own from the home screen."""
    screen = services.screen
    try:
        if isinstance(screen, WrapUpScreen) and kind is not Kind.SUMMARY:
            screen.take_answer(answer_in(pasted))
        elif isinstance(screen, SummaryScreen) and kind is not Kind.WRAP_UP:
            screen.add(summary_of(pasted, tr(_SOURCE)))
        elif kind is Kind.LESSONS:
            lessons = answer_in(pasted).draft.learned
            services.propose(lambda memory: plan_lessons(memory, lessons))
        elif kind is Kind.WRAP_UP:
            _from_home(services, lambda: services.push_screen(WrapUpScreen(answer=answer_in(pasted))))
        else:
            summary = summary_of(pasted, tr(_SOURCE))
            _from_home(services, lambda: finish_exercise(services, services.current_memory(), summary))
    except UserError as error:
        services.show_error(error)
        return
    if pasted.is_a_chat and (count := len(pasted.dropped)):
        told = tr_count(
            "{count:,} other line of the chat was left out.", "{count:,} other lines of the chat were left out.", count
        )
        services.toast(told, "information")


def _from_home(services: Services, start: Callable[[], object]) -> None:
    """Close the open screens, which keep their typing, and start a flow."""
    while len(services.app.screen_stack) > 1:
        services.app.pop_screen()
    services.app.call_later(start)
