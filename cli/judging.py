"""The options with which `review` and `doctor` have a model judge the memory."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.output import note, say, say_json
from lamina.cli.progress import working
from lamina.cli.writing import Approval
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.review.api import (
    ReviewAnswer,
    keep_answers,
    read_review_answer,
    requests_for_the_drafter,
    review_requests,
)


def asks_a_model(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--drafter`, `--request` and `--from`. A model's verdicts are kept before it runs."""

    @click.option("--drafter", is_flag=True, help="First have your drafter, or else your agent, judge the memory.")
    @click.option("--request", is_flag=True, help="Only print that request, to paste into a chat.")
    @click.option(
        "--from", "source", metavar="FILE", shell_complete=completers.files, help="The chat's answer, or - for stdin."
    )
    @wraps(command)
    def with_verdicts(approval: Approval, drafter: bool, request: bool, source: str | None, **others: Any) -> None:
        if sum(map(bool, (drafter, request, source))) > 1:
            raise click.UsageError(tr("Give only one of --from, --drafter and --request."))
        if request:
            _print_the_request(approval.as_json)
            return
        answers = [read_review_answer(read_input(source), input_name(source))] if source else []
        if answers := answers or (_answers_of_the_drafter(approval) if drafter else []):
            note(str(keep_answers(Memory(current_workspace()), answers)))
        command(approval, **others)

    return with_verdicts


def _print_the_request(as_json: bool) -> None:
    with working(tr("Making a shortlist")):
        requests = review_requests(Memory(current_workspace()))
    if as_json:
        say_json({"applied": False, "changes": [], "warnings": [], "request": requests.texts[0]})
    else:
        say(requests.texts[0].rstrip())
    if requests.left:
        note(requests.what_is_left)


def _answers_of_the_drafter(approval: Approval) -> list[ReviewAnswer]:
    from lamina.cli.drafting import ask_the_drafter
    from lamina.core.drafting.drafter import usual_drafter

    drafter = usual_drafter(current_workspace())
    try:
        with working(tr("Making a shortlist")):
            requests = requests_for_the_drafter(Memory(current_workspace()))
    except UserError as error:
        note(tr("{error} Nothing was sent.", error=error))
        return []
    answers = ask_the_drafter(drafter, requests.texts, read_review_answer, approval, tr("nothing new is judged"))
    if requests.left:
        note(requests.what_is_left)
    return list(filter(None, answers))
