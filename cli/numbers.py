"""Asking which of a numbered list."""

import click

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.page_ranges import read_ranges


def ask_numbers(question: str, last: int, default: str | None = None) -> frozenset[int]:
    """Ask for numbers from 1 to `last`, as in `1 3 5-7` or `all`."""

    def parse_answer(answer: str) -> frozenset[int]:
        try:
            numbers = read_ranges(answer.replace("all", f"1-{last}")).intersection(range(1, last + 1))
        except UserError:
            numbers = frozenset()
        if not numbers:
            raise click.BadParameter(tr("Give numbers from 1 to {last}.", last=last))
        return numbers

    numbers: frozenset[int] = click.prompt(
        tr("{question} Such as 1 3 5-7, or all", question=question), default, value_proc=parse_answer, err=True
    )
    return numbers
