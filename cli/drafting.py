"""Sending the wrap-up request to the user's drafter, once they have agreed."""

import shlex
from collections.abc import Sequence

import click

from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.cli.writing import Approval
from lamina.core.drafting.drafter import DRAFTED, FAILURES_IN_A_ROW, drafter_for, run_drafter, who_pays
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.text.tokens import estimate
from lamina.core.text.words import counted
from lamina.core.wrapup.api import Prefill, request_for, with_answer

_MOST_SHOWN = 3


def drafted_by_a_model(memory: Memory, work: Sequence[Prefill], approval: Approval) -> list[Prefill]:
    """Return the work with the drafter's answers in it. Where it is declined or fails, the facts stay."""
    drafter = drafter_for(memory.workspace, (each.summary for known in work for each in known.work.sessions))
    requests = {
        at: request_for(memory, known) for at, known in enumerate(work) if known.work.exchanges or known.commits
    }
    if not requests:
        note("There is no session or commit to send, so the drafter was not run.")
        return list(work)
    size = f"{counted(len(requests), 'request')}, of about {sum(map(estimate, requests.values())):,} tokens in all,"
    shown = "" if approval.yes else _to_show(list(requests.values()))
    note(f"{shown}{size} {'will' if approval.yes else 'would'} be sent to: {shlex.join(drafter.command)}")
    note(who_pays(drafter))
    if not approval.yes and not (approval.asks and click.confirm("Send?", err=True)):
        note("Nothing was sent, so the draft has only the facts.")
        return list(work)
    answered, failures = list(work), 0
    for done, (at, request) in enumerate(requests.items(), 1):
        try:
            with working(f"Drafting {done} of {len(requests)}"):
                answered[at], failures = with_answer(memory, work[at], run_drafter(drafter, request), DRAFTED), 0
        except UserError as error:
            note(f"warning: {error} That draft has only the facts.")
            if (failures := failures + 1) == FAILURES_IN_A_ROW and done < len(requests):
                note(f"warning: the other {len(requests) - done} were not sent.")
                break
    return answered


def _to_show(requests: Sequence[str]) -> str:
    """Return the requests to read before agreeing: all of a few, or the first of many."""
    return "\n".join(requests) if len(requests) <= _MOST_SHOWN else requests[0]
