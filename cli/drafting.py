"""Sending requests to the user's drafter, once they have agreed."""

import shlex
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.cli.writing import Approval
from lamina.core.drafting.drafter import (
    DRAFTED,
    FAILURES_IN_A_ROW,
    drafter_for,
    read_draft_answer,
    run_drafter,
    who_pays,
)
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.tokens import estimate
from lamina.core.workspace.config import Drafter
from lamina.core.wrapup.api import Prefill, request_for, with_answer

T = TypeVar("T")
_MOST_SHOWN = 3


def drafted_by_a_model(memory: Memory, work: Sequence[Prefill], approval: Approval) -> list[Prefill]:
    """Return the work with the drafter's answers in it. Where it is declined or fails, the facts stay."""
    drafter = drafter_for(memory.workspace, (each.summary for known in work for each in known.work.sessions))
    requests = {
        at: request_for(memory, known) for at, known in enumerate(work) if known.work.exchanges or known.commits
    }
    if not requests:
        note(tr("There is no session or commit to send, so the drafter was not run."))
        return list(work)
    answered = list(work)
    answers = ask_the_drafter(
        drafter, list(requests.values()), read_draft_answer, approval, tr("the draft has only the facts")
    )
    for at, answer in zip(requests, answers, strict=False):
        if answer:
            answered[at] = with_answer(memory, work[at], answer, DRAFTED)
    return answered


def ask_the_drafter(
    drafter: Drafter, requests: list[str], read: Callable[[str, str], T], approval: Approval, otherwise: str
) -> list[T | None]:
    """Send the requests if the user agrees, and return the answers so far. `otherwise` says what a failure means."""
    values = {"tokens": sum(map(estimate, requests)), "command": shlex.join(drafter.command)}
    if approval.yes:
        note(
            tr_count(
                "{count:,} request, of about {tokens:,} tokens in all, will be sent to: {command}",
                "{count:,} requests, of about {tokens:,} tokens in all, will be sent to: {command}",
                len(requests),
                **values,
            )
        )
    else:
        note(
            _to_show(requests)
            + tr_count(
                "{count:,} request, of about {tokens:,} tokens in all, would be sent to: {command}",
                "{count:,} requests, of about {tokens:,} tokens in all, would be sent to: {command}",
                len(requests),
                **values,
            )
        )
    note(who_pays(drafter))
    if not approval.yes and not (approval.asks and click.confirm(tr("Send?"), err=True)):
        note(tr("Nothing was sent, so {otherwise}.", otherwise=otherwise))
        return []
    answers: list[T | None] = []
    for done, request in enumerate(requests, 1):
        try:
            with working(tr("Asking {done} of {number}", done=done, number=len(requests))):
                answers.append(run_drafter(drafter, request, read))
        except UserError as error:
            note(tr("warning: {error} So {otherwise}.", error=error, otherwise=otherwise))
            answers.append(None)
        if answers[-FAILURES_IN_A_ROW:] == [None] * FAILURES_IN_A_ROW and done < len(requests):
            note(tr("warning: the other {number} were not sent.", number=len(requests) - done))
            break
    return answers


def _to_show(requests: Sequence[str]) -> str:
    """Return the requests to read before agreeing: all of a few, or the first of many."""
    return "\n".join(requests) if len(requests) <= _MOST_SHOWN else requests[0]
