"""The flags and the question that resolve a clash with what the memory already says."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from lamina.cli.output import note
from lamina.core.checks.clashes import Clash
from lamina.core.checks.resolve import Resolution, clashes_to_supersede
from lamina.core.errors import UserError
from lamina.core.messages import tr

_ANSWERS = {"m": Resolution.MERGE, "s": Resolution.SUPERSEDE, "k": Resolution.KEEP_BOTH}


def resolution_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--supersede` and `--keep-both`, gathered in its `resolution` argument."""

    @click.option("--supersede", is_flag=True, help="Replace what it contradicts or resembles. That stays searchable.")
    @click.option("--keep-both", is_flag=True, help="Store it beside what it contradicts or resembles.")
    @wraps(command)
    def with_resolution(supersede: bool, keep_both: bool, **arguments: Any) -> None:
        if supersede and keep_both:
            raise click.UsageError(tr("Give either --supersede or --keep-both."))
        command(
            resolution=Resolution.SUPERSEDE if supersede else Resolution.KEEP_BOTH if keep_both else None, **arguments
        )

    return with_resolution


def ask_resolution(clashes: Sequence[Clash]) -> Resolution | None:
    """Show the clashes, and ask whether to merge, supersede or keep both. Returns None if there are none."""
    if not clashes:
        return None
    for clash in clashes_to_supersede(clashes):
        note(f"{clash.stored.place} {clash.notice.message}.")
    merges = clashes[0].check == "duplicate"
    question = (
        tr("[m]erge them, [s]upersede it, [k]eep both or [c]ancel")
        if merges
        else tr("[s]upersede it, [k]eep both or [c]ancel")
    )
    choices, default = click.Choice(list("mskc" if merges else "skc")), "k" if clashes[0].check == "similar" else None
    answer = click.prompt(question, default, type=choices, show_choices=False, err=True)
    if answer == "c":
        raise UserError(tr("Nothing was written."))
    return _ANSWERS[answer]
