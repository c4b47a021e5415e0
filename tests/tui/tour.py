"""The way from home to every screen and dialog, and back."""

import re
from dataclasses import replace
from inspect import iscoroutinefunction
from typing import NamedTuple

from textual import events

from lamina.core.review.api import propose_wrap_up
from lamina.core.search.hits import Hit
from lamina.core.workspace.config import Drafter
from lamina.core.wrapup.api import prefills
from lamina.tui.home.seeding import SeedScreen
from lamina.tui.search.commit_screen import CommitScreen
from tests.machines import Bare
from tests.transcripts import Talk
from tests.tui.workspaces import LONG

NEXT = "ctrl+s"


class Typed(NamedTuple):
    text: str


class Stop(NamedTuple):
    screen: str
    steps: tuple
    """Keys, `Typed` text, functions of the app and the project, and coroutines of the person and the project."""
    needs_memory: bool = False
    """An empty workspace has nothing to open it on."""


def anywhere(screen, *steps):
    return Stop(screen, steps)


def with_memory(screen, *steps):
    return Stop(screen, steps, needs_memory=True)


def set_a_drafter_up(app, project):
    config = app.services.workspace.user_config._replace(drafter=Drafter(("llm", "-m", "small")))
    app.services.workspace = replace(app.services.workspace, user_config=config)


def hold_a_session(app, project):
    Talk(project).user("Fix the timer").claude("The timer now survives a restart.")


async def work_on_two_branches(person, project):
    """Only while the picker opens, so that `w` goes straight to the form at later stops."""
    other = Talk(project, branch="relay").user(LONG).claude("The relay no longer chatters.")
    await person.press("w")
    other.path.unlink()


def send_a_draft(project):
    """As Claude does, with a line that the session bears out, one that it does not, and a verdict."""
    project.run("connect", "--yes")
    step = prefills(project.memory)[0].items[0]
    draft = f"""\
## State
- The timer works, and is not yet flashed.
  Evidence: "the timer now survives a restart"
## Shipped
- Made the timer survive a restart
  Evidence: "the timer now survives a restart"
- Rewrote the relay driver in relay.py
  Evidence: "the relay driver is all new"
## Next
- Flash the controller
## Verdicts
- {step.id}: done
  Evidence: "all twelve timer tests pass"
"""
    talk = Talk(project).user("Fix the timer").claude("The timer now survives a restart. All twelve timer tests pass.")
    talk.user("Wrap up").sends_draft(draft)
    propose_wrap_up(project.workspace, draft)


async def a_draft_arrives(person, project):
    send_a_draft(project)
    person.app.services.reload()
    await person.until(lambda: person.at == "ArrivedDraftScreen")
    await person.settle()


def to_step(name):
    """Return a step of the tour that accepts each step of the wrap-up before this one."""

    async def go_on(person, project=None):
        for _ in range(5):
            if person.app.screen.step == name:
                return
            await person.press(NEXT)
        raise AssertionError(f"The wrap-up has no {name} step")

    return go_on


go_to_confirm = to_step("Confirm")


async def open_the_status_step(person, project=None):
    await go_to_confirm(person)
    await person.press("e")
    assert person.app.screen.step == "Status"


def read_a_commit(app, project):
    message = f"Swap the relay\n\n{LONG}"
    hit = Hit(
        "commits", "commit:0123456789ab", 1, "", "", message, 1, time="2026-03-02T10:00:00Z", commit="0123456789ab"
    )
    app.push_screen(CommitScreen(hit, lambda text: []))


def make_a_remote(app, project):
    Bare.at(project.root.parent / "remote.git")


def paste_a_lot(app, project):
    app.post_message(events.Paste(f"{LONG}\n" * 6))


async def paste_a_distilled_skill(person, project):
    first, second, *_ = re.findall(r"\[L\w+\]", project.run("skill", "distil", "--request").stdout.partition("\n# ")[2])
    person.app.post_message(events.Paste(f"## Topic: Names\n- {first} {second} A name points at a value\n"))
    await person.until(lambda: person.at == "DistilledScreen")
    await person.settle()


def leave_a_conflict(app, project):
    sides = "<<<<<<< HEAD\n- Indent with tabs\n=======\n- Indent with spaces\n>>>>>>> theirs\n"
    project.write("facts/conventions.md", project.read("facts/conventions.md") + sides)


STOPS = {
    "set_up": anywhere("Picker", "i"),
    "confirm": anywhere("ConfirmScreen", "K", "n", Typed("glazes"), "enter"),
    "help": anywhere("HelpScreen", "question_mark"),
    "found": anywhere("FoundScreen", "m"),
    "recall": anywhere("RecallScreen", "O"),
    "add_file": anywhere("AddFileScreen", "m", "a"),
    "palette": anywhere("Picker", "ctrl+p"),
    "theme": anywhere("ThemePicker", "T"),
    "language": anywhere("Picker", "ctrl+p", Typed("language"), "enter"),
    "key_names": anywhere("Picker", "question_mark", "G", "enter"),
    "search": anywhere("SearchScreen", "slash"),
    "search_hits": anywhere("SearchScreen", "slash", Typed("title")),
    "commit": anywhere("CommitScreen", read_a_commit),
    "reader": with_memory("ReaderScreen", "b", "enter"),
    "browse": anywhere("BrowseScreen", "b"),
    "browse_next": anywhere("BrowseScreen", "b", "tab"),
    "context": anywhere("ContextScreen", "c"),
    "about": anywhere("Prompt", "c", "a"),
    "other_reader": anywhere("ContextScreen", "c", "tab"),
    "board": anywhere("BoardScreen", "W"),
    "remember": anywhere("RememberScreen", "n"),
    "remember_where": anywhere("Picker", "n", "tab"),
    "settle": with_memory("ResolveClashScreen", "n", Typed("range(n) stops after n"), NEXT),
    "remember_a_lot": anywhere("RememberScreen", "n", paste_a_lot),
    "review": anywhere("ReviewScreen", "r"),
    "reword": with_memory("Prompt", "r", "e"),
    "retarget": with_memory("Picker", "r", "t"),
    "wrap_up": anywhere("WrapUpScreen", "w"),
    "open_items": with_memory("WrapUpScreen", "w", *["tab"] * 5),
    "wrap_up_status": anywhere("WrapUpScreen", "w", Typed(" and more"), open_the_status_step),
    "wrap_up_consolidate": with_memory("WrapUpScreen", "w", to_step("Review")),
    "wrap_up_exercise": with_memory("WrapUpScreen", "w", to_step("Exercise")),
    "wrap_up_confirm": anywhere("WrapUpScreen", "w", Typed(" and more"), go_to_confirm),
    "which_work": with_memory("Picker", work_on_two_branches),
    "journal": anywhere("JournalScreen", "J"),
    "doctor": anywhere("DoctorScreen", "d"),
    "costs": anywhere("DoctorScreen", "d", "tab"),
    "trim": anywhere("TrimScreen", "d", "o"),
    "trim_target": with_memory("Picker", "d", "o", "t"),
    "sessions": anywhere("SessionsScreen", "S"),
    "session": with_memory("SessionScreen", "S", "enter"),
    "forget_session": with_memory("Picker", "S", "x"),
    "import": anywhere("ImportScreen", "S", "i"),
    "conversations": with_memory("ConversationsScreen", "S", "i", Typed("conv"), "enter"),
    "rebuild": anywhere("Picker", "B"),
    "notes": anywhere("NotesScreen", "N"),
    "to_do": anywhere("NotesScreen", "N", "tab"),
    "registry": anywhere("NotesScreen", "N", "tab", "tab"),
    "new_note": anywhere("NoteForm", "N", "n"),
    "long_note": anywhere("NoteForm", "N", "n", paste_a_lot),
    "change_note": with_memory("NoteForm", "N", "m"),
    "retag": with_memory("Picker", "N", "t"),
    "rename": with_memory("Prompt", "N", "f2"),
    "forget_note": with_memory("Picker", "N", "x"),
    "find_note": with_memory("Picker", "N", "slash"),
    "links": with_memory("Picker", "N", "f"),
    "seed": Stop("SeedScreen", (lambda app, _: app.push_screen(SeedScreen()),)),
    "note_import": anywhere("NoteImportScreen", "N", "i"),
    "graph": anywhere("GraphScreen", "L"),
    "neighbours": with_memory("GraphScreen", "L", "enter"),
    "dependents": with_memory("GraphScreen", "L", "d"),
    "load": anywhere("LoadScreen", "l"),
    "now_or_later": with_memory("Picker", "l", Typed("cour"), NEXT),
    "material": with_memory("LoadingScreen", "l", Typed("cour"), NEXT, "G", "enter"),
    "pages": with_memory("Prompt", "l", Typed("cour"), NEXT, "G", "enter", "G", "p"),
    "exercises": anywhere("CourseScreen", "E"),
    "find_in_the_course": with_memory("UnitPicker", "E", "slash"),
    "summary": with_memory("SummaryScreen", "F"),
    "lessons": with_memory("LessonsScreen", "F", Typed("Read the last line first"), NEXT),
    "clear": with_memory("Picker", "x"),
    "skill": anywhere("SkillScreen", "K"),
    "new_skill": anywhere("Prompt", "K", "n"),
    "references": with_memory("ReferencesScreen", "K", "a"),
    "distil": with_memory("DistilScreen", "K", "d"),
    "distilled": with_memory("DistilledScreen", "K", "d", paste_a_distilled_skill),
    "firewall": with_memory("FirewallScreen", "E", "p"),
    "pack": with_memory("FirewallScreen", "K", "p"),
    "connect": anywhere("ConnectScreen", "C"),
    "instincts": anywhere("InstinctsScreen", "I"),
    "evolve": with_memory("Picker", "I", "E"),
    "no_history": anywhere("HistoryScreen", "h"),
    "sync_where": anywhere("Prompt", "Y"),
    "sync": anywhere("SyncScreen", make_a_remote, "Y", Typed("../remote.git"), "enter"),
    "publish_where": anywhere("Prompt", "P"),
    "publish": anywhere("PublishScreen", "P", "enter"),
    "merge": with_memory("MergeScreen", leave_a_conflict, "d", "f"),
    # From here on the memory changes.
    "checklist": with_memory("ChecklistScreen", "x", "j", "enter", "enter", "escape"),
    "restore": with_memory("Picker", "R"),
    "history": with_memory("HistoryScreen", "h"),
    "drafter": anywhere("DrafterScreen", hold_a_session, set_a_drafter_up, "J", "ctrl+l"),
    "arrived_draft": with_memory("ArrivedDraftScreen", a_draft_arrives, "tab", "down"),
}


async def go_to(person, project, stop):
    for step in stop.steps:
        if isinstance(step, Typed):
            await person.type(step.text)
        elif iscoroutinefunction(step):
            await step(person, project)
        elif callable(step):
            step(person.app, project)
        else:
            await person.press(step)


async def go_home(person):
    """By Esc alone."""
    for _ in range(10):
        if person.at == "HomeScreen":
            return
        await person.press("escape")
    raise AssertionError(f"Esc does not lead out of {person.at}")
