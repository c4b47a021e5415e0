"""What is worth doing next, for the line under the home screen's panes. On an ordinary day, nothing is."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lamina.core.changes.history import History
from lamina.core.checks.budget import Level
from lamina.core.checks.rules_cost import rules_at_start
from lamina.core.connect.state import is_connected_at_all
from lamina.core.layers.exercise import active_exercise, entries_of_the_exercise, exercise_record
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skills
from lamina.core.messages import tr, tr_count
from lamina.core.projects.listing import attachable
from lamina.core.sessions.library import Library
from lamina.core.sync.merging.git_steps import git_steps
from lamina.core.text.conflict_marks import read_marks
from lamina.core.work.waiting import waiting_work
from lamina.core.workspace.layer import Layer
from lamina.core.wrapup.last_session import has_a_past, last_wrap_up
from lamina.core.wrapup.prefill import adoptable_entry, applied_wrap_ups

# By then, whoever has not taken a first step does not want to.
WRAP_UPS_WHILE_NEW = 3
_WRITTEN_BY_A_WRAP_UP = (Layer.STATUS, Layer.JOURNAL, Layer.LEARNINGS, Layer.FACTS)


class NextStep(NamedTuple):
    action: str
    """A command of the home screen."""
    effect: str
    """Follows its key, to make a sentence."""
    is_taken_outside: bool = False
    """Taking it changes no memory file, so nothing tells the app."""


def next_steps(memory: Memory, library: Library, *, is_in_session: bool) -> list[NextStep]:
    """Return the suggested next steps, most pressing first. It runs git, so call it in background work."""
    if memory.is_empty:
        return [*_attach_steps(memory), NextStep("set_up", tr("sets up a memory for this folder."))]
    steps = [*_conflict_steps(memory), *_attach_steps(memory)]
    steps += [] if is_in_session else _wrap_up_steps(memory, library)
    if memory.workspace.config.preset == "tutor":
        steps += _course_steps(memory)
    if _has_few_wrap_ups(memory):
        steps += _steps_for_a_new_project(memory, library)
    return steps


def _has_few_wrap_ups(memory: Memory) -> bool:
    """True if the project has had fewer than `WRAP_UPS_WHILE_NEW` wrap-ups."""
    wrap_ups = applied_wrap_ups(History(memory.workspace).entries())
    return len(list(islice(wrap_ups, WRAP_UPS_WHILE_NEW))) < WRAP_UPS_WHILE_NEW


def _conflict_steps(memory: Memory) -> Iterator[NextStep]:
    """Yield a step for files that git left in conflict, or for an unfinished merge."""
    documents = (document for layer in _WRITTEN_BY_A_WRAP_UP for document in memory.own_documents(layer))
    if count := sum(read_marks(document.page.text) is not None for document in documents):
        yield NextStep(
            "doctor",
            tr_count(
                "merges {count:,} file that git left in conflict.",
                "merges {count:,} files that git left in conflict.",
                count,
            ),
        )
    elif steps := git_steps(memory):
        effect = tr("shows the git commands that finish the {operation}.", operation=steps.operation or "merge")
        yield NextStep("doctor", effect, is_taken_outside=True)


def _attach_steps(memory: Memory) -> Iterator[NextStep]:
    """Yield a step to attach data stored for a project of this name, until this one has its own history."""
    if next(History(memory.workspace).entries(), None) is None:
        for each in attachable(memory.workspace)[:1]:
            if each.root.name == memory.root.name or not each.missing:
                yield NextStep(
                    "switch_workspace",
                    tr("attaches {contents} stored for {name}.", contents=each.contents, name=each.root.name),
                )


def _wrap_up_steps(memory: Memory, library: Library) -> Iterator[NextStep]:
    """Yield a step to wrap up the sessions that the journal lacks."""
    last = last_wrap_up(memory)
    # The exchange in which Claude was asked for an entry ends after that entry, and is no new work.
    exchanges = [each for work in (waiting_work(memory, library) if last else ()) for each in work.exchanges]
    adopted = last if adoptable_entry(memory) else None
    if sessions := {each.session for each in exchanges if not adopted or (each.block.moment or adopted) > adopted}:
        yield NextStep(
            "wrap_up",
            tr_count(
                "wraps up {count:,} session that the journal lacks.",
                "wraps up {count:,} sessions that the journal lacks.",
                len(sessions),
            ),
        )


def _course_steps(memory: Memory) -> Iterator[NextStep]:
    """Yield steps to load an exercise and to pack the skill, where they are due."""
    from lamina.core.skills.copy_states import copies_of
    from lamina.core.skills.pack import Package

    if active_exercise(memory) is None:
        is_first = not exercise_record(memory).archived
        yield NextStep(
            "load",
            tr("loads your first exercise, from a PDF or a folder.")
            if is_first
            else tr("loads the next exercise, from a PDF or a folder."),
        )
    skill = next((skill for skill in skills(memory) if not skill.file.outside), None)
    # In the middle of an exercise the skill changes daily, and one upload at its end is enough.
    if skill and not entries_of_the_exercise(memory):
        state = copies_of(Package(memory, skill)).package.state
        if state == "behind":
            yield NextStep("skill", tr("packs the skill again: it has changed since its ZIP."))
        elif state == "none" and not entries(memory):
            yield NextStep("skill", tr("packs the tutor skill, to upload to claude.ai."))


def _steps_for_a_new_project(memory: Memory, library: Library) -> Iterator[NextStep]:
    """Yield the steps for a new project: trim the rules, recover a journal, connect, wrap up."""
    workspace = memory.workspace
    if (meter := rules_at_start(memory)).level is Level.OVER:
        yield NextStep("doctor", tr("trims the rules: {used:,} tokens at every start.", used=meter.used))
    if not entries(memory) and workspace.config.preset != "tutor" and has_a_past(memory, library):
        yield NextStep("rebuild", tr("recovers a journal from git and past sessions."))
    if not is_connected_at_all(workspace):
        if workspace.homes.claude_project(memory.root).is_dir():
            yield NextStep("connect", tr("connects Claude Code, to start it with this memory."))
        elif not entries(memory):
            yield NextStep("context", tr("copies the context, to paste into a new chat."))
    if not entries(memory):
        yield NextStep("wrap_up", tr("wraps up, when your session with Claude ends."))
