"""The flags and the questions that resolve what the firewall found."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from lamina.cli.output import note
from lamina.cli.writing import Approval
from lamina.core.checks.outgoing import Flag, Ruling, Unresolved, save_rulings, saved_rulings, unresolved_flags
from lamina.core.errors import Refusal, UserError
from lamina.core.messages import to_translate, tr
from lamina.core.workspace.workspace import Workspace

Answers = list[tuple[str, Ruling]]
_EVERY = "all"
_HINT = to_translate(
    "--redact ID takes one out of the outgoing copy, and --allow ID lets personal data go. Both take `all`."
)


def ruling_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--redact` and `--allow`, gathered in its `answers` argument."""

    @click.option("--redact", metavar="ID", multiple=True, help="Take out this value, or `all`, from now on.")
    @click.option("--allow", metavar="ID", multiple=True, help="Let this personal data go, or `all`, from now on.")
    @wraps(command)
    def with_answers(redact: tuple[str, ...], allow: tuple[str, ...], **arguments: Any) -> None:
        answers = [*((name, Ruling.ALLOW) for name in allow), *((name, Ruling.REDACT) for name in redact)]
        command(answers=answers, **arguments)

    return with_answers


@contextmanager
def flags_ruled_on(
    approval: Approval, answers: Answers, workspace: Workspace, flags: Sequence[Flag]
) -> Iterator[dict[str, Ruling]]:
    """Yield every ruling, old and new, asking for missing ones. New ones are saved unless declined or a dry run."""
    old, new = saved_rulings(workspace), dict[str, Ruling]()
    flags = [flag for flag in flags if flag.id not in approval.harmless]
    for name, ruling in sorted(answers, key=lambda answer: answer[0] == _EVERY):
        new |= dict.fromkeys(_flag_ids_named(name, ruling, flags, old | new), ruling)
    for flag in (
        {flag.id: flag for flag in reversed(unresolved_flags(flags, old | new))}.values() if approval.asks else ()
    ):
        new[flag.id] = _ask_redact_or_allow(flag)
    try:
        yield old | new
    except Unresolved as refusal:
        if new and approval.is_given:
            save_rulings(workspace, new)
        raise Refusal(refusal.message, refusal.notices, hint=tr(_HINT)) from None
    if new and not approval.dry_run:
        save_rulings(workspace, new)


def _flag_ids_named(name: str, ruling: Ruling, flags: Sequence[Flag], ruled: dict[str, Ruling]) -> list[str]:
    """Return the IDs that a `--redact` or `--allow` value stands for: itself, or all unresolved ones for `all`."""
    if name == _EVERY:
        return [flag.id for flag in unresolved_flags(flags, ruled) if ruling is Ruling.REDACT or not flag.is_credential]
    flag = next((flag for flag in flags if flag.id == name), None)
    if flag is None:
        raise UserError(tr("Nothing is flagged with the ID {name}.", name=name))
    if flag.is_credential and ruling is Ruling.ALLOW:
        raise UserError(
            tr(
                "{path}, line {line}, has a credential, which can be redacted but not allowed.",
                path=flag.path,
                line=flag.line,
            )
        )
    return [name]


def _ask_redact_or_allow(flag: Flag) -> Ruling:
    note(f"{flag.path}:{flag.line}: {tr(flag.kind)}: {flag.value}")
    if flag.is_credential:
        click.confirm(tr("  Redact it?"), default=True, abort=True, err=True)
        return Ruling.REDACT
    answer = click.prompt(tr("  r redact, a allow"), "r", type=click.Choice(["r", "a"]), show_choices=False, err=True)
    return Ruling.REDACT if answer == "r" else Ruling.ALLOW
