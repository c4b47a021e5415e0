"""The command that documents an exercise and feeds the skill."""

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.declaring import CliCommand
from lamina.cli.loading import loading_as_json, next_pick, originals_option, prepare_loading, say_what_comes_next
from lamina.cli.output import note
from lamina.cli.resolve_clash import resolution_flags
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.resolve import Resolution
from lamina.core.errors import UserError
from lamina.core.exercises.api import (
    Finishing,
    LessonChoice,
    LessonProposal,
    draft_summary,
    follow_books,
    is_near_its_budget,
    plan_finish,
    plan_moving_on,
    proposals_for,
    summary_of,
)
from lamina.core.layers.memory import Memory
from lamina.core.layers.summary import Summary
from lamina.core.messages import to_translate, tr
from lamina.core.pasting.reading import read_pasted
from lamina.core.privacy.credentials import mask

_VERBS = {
    LessonChoice.ADD: to_translate("add"),
    LessonChoice.MERGE: to_translate("merge"),
    LessonChoice.SUPERSEDE: to_translate("supersede"),
    LessonChoice.SKIP: to_translate("skip"),
}
_KEYS = {"a": LessonChoice.ADD, "m": LessonChoice.MERGE, "s": LessonChoice.SUPERSEDE, "x": LessonChoice.SKIP}


@click.command("finish", cls=CliCommand)
@click.option(
    "--from",
    "source",
    metavar="FILE",
    shell_complete=completers.files,
    help="The summary, or - for stdin.  [default: drafted for you]",
)
@click.option("--clear", is_flag=True, help="Move the exercise to the archive too.")
@click.option("--next", "moves_on", is_flag=True, help="Also clear it, load the course's next and pack the skill.")
@originals_option
@resolution_flags
@writes
def finish(
    approval: Approval,
    source: str | None,
    clear: bool,
    moves_on: bool,
    no_originals: bool,
    resolution: Resolution | None,
) -> None:
    """Save the exercise's summary with the skill, and add its lessons to the skill as a topic.

    A summary has the headings Key concepts, Errors found and Patterns learned.

    $ lamina exercise finish --dry-run
    $ lamina exercise finish --from summary.md --clear
    """
    memory = Memory(current_workspace())
    summary = _given_summary(source, approval) if source else draft_summary(memory).summary
    asked = (
        {each.text: _ask_about_lesson(each) for each in proposals_for(memory, summary)}
        if approval.asks and not resolution
        else {}
    )
    extra: dict[str, object] = {"summary": summary}

    loading = prepare_loading(approval, next_pick(memory), None, originals=not no_originals) if moves_on else None
    extra |= loading_as_json(loading) if loading else {}

    def decide(memory: Memory) -> list[tuple[LessonProposal, LessonChoice]]:
        decisions = [
            (each, asked.get(each.text) or _choice_from_flags(each, resolution))
            for each in proposals_for(memory, summary)
        ]
        extra["lessons"] = [
            {"text": each.text, "section": each.section, "choice": choice} for each, choice in decisions
        ]
        return decisions

    def plan(memory: Memory) -> ChangeSet:
        if loading:
            return plan_moving_on(memory, Finishing(summary, decide), loading)
        return plan_finish(memory, summary, decide(memory), clear=clear)

    if write(approval, plan, extra):
        follow_books(memory, loading.material.pieces if loading else [])
        if is_near_its_budget(Memory(current_workspace())):
            note(tr("The skill is near its budget. `lamina skill distil` shrinks it."))
        say_what_comes_next(approval)


def _given_summary(source: str, approval: Approval) -> Summary:
    """Read the summary in a file. Text that has no place is left out only if a person sees it and is then asked."""
    name = input_name(source)
    pasted = read_pasted(read_input(source), name)
    summary = summary_of(pasted, name)
    if strays := "\n".join(text for stray in pasted.strays for text in stray if text):
        message = tr("{source} has text that a summary has no place for:\n{text}", source=name, text=mask(strays))
        if not approval.asks:
            raise UserError(message, hint=tr("Use these headings: Key concepts, Errors found, Patterns learned."))
        note(message)
    return summary


def _choice_from_flags(proposal: LessonProposal, resolution: Resolution | None) -> LessonChoice:
    """Return what to do with a lesson without asking: its suggestion, or what `--supersede` or `--keep-both` says."""
    if resolution is None or proposal.check in ("", "duplicate"):
        return proposal.suggested
    return LessonChoice.SUPERSEDE if resolution is Resolution.SUPERSEDE else LessonChoice.ADD


def _ask_about_lesson(proposal: LessonProposal) -> LessonChoice:
    note(f"\n{proposal.section}: {proposal.text}")
    for clash in proposal.clashes[:3]:
        note(f"  {clash.notice}")
    for document, lesson in (each.found for each in proposal.matches if not each.relation):
        note(
            "  " + tr("on the subject, {place}: {text}", place=f"{document.name}:{lesson.start + 1}", text=lesson.text)
        )
    if proposal.repeats:
        note("  " + tr("Merging counts it as this mistake: {text}", text=proposal.repeats.lesson.text))
    keys = [key for key, choice in _KEYS.items() if proposal.allows(choice)]
    default = next(key for key in keys if _KEYS[key] is proposal.suggested)
    question = "  " + ", ".join(f"{key} {tr(_VERBS[_KEYS[key]])}" for key in keys)
    return _KEYS[click.prompt(question, default, type=click.Choice(keys), show_choices=False, err=True)]
