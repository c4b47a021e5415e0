import random
import sys
import time
from dataclasses import replace
from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.audience import held_back_in_workspace
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, safe_message, say, say_json
from lamina.cli.progress import is_shown, working
from lamina.cli.writing import Approval, NotApproved, change_set_as_json, credential_refusal_message, show, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.sync.api import (
    HERE,
    THERE,
    Decisions,
    Fetched,
    SyncOutcome,
    SyncPlan,
    Unreachable,
    apply_sync,
    checked_address,
    discard_previewed_sync,
    fetch,
    plan_sync,
    redact_url,
    set_remote,
    sync_summary,
)
from lamina.core.text.merge import Choice, Keep
from lamina.core.workspace.workspace import Workspace

_KEEP = {"both": Keep.BOTH, "local": HERE, "remote": THERE}
_ATTEMPTS = 12


@click.command("sync", cls=CliCommand)
@click.option(
    "--remote", metavar="URL", shell_complete=completers.folders, help="The private git repository to use, from now on."
)
@click.option("--keep", type=click.Choice(list(_KEEP)), help="What to keep where both sides changed the same lines.")
@click.option(
    "--delete-missing", is_flag=True, help="Delete elsewhere even a large number of files that are gone here."
)
@click.option("--bring-back", is_flag=True, help="Restore here what a checkout, stash or reset took out of the memory.")
@click.option(
    "--personal/--no-personal",
    default=None,
    help="Also carry Claude's auto memory, and your own instincts and global lessons, from now on.",
)
@writes
def command(
    approval: Approval,
    remote: str | None,
    keep: str | None,
    delete_missing: bool,
    bring_back: bool,
    personal: bool | None,
) -> None:
    """Exchange the memory with your other machines, through a git remote.

    Exits 1 if a conflict or a credential holds a file back. The other files are synced all the same.

    $ lamina sync --remote git@example.com:me/memory.git
    $ lamina sync
    $ lamina sync --keep both
    $ lamina sync --personal
    """
    workspace = current_workspace()
    address = "" if remote is None else checked_address(remote, _base_folder_for(remote))
    decisions = Decisions(
        otherwise=_KEEP.get(keep or ""), delete_missing=delete_missing, bring_back=bring_back, personal=personal
    )
    done: list[ChangeSet] = []
    for attempt in range(_ATTEMPTS):
        fetched = _fetch_remote(workspace, address, approval)
        with working(tr("Comparing")):
            plan = plan_sync(Memory(workspace), fetched, decisions)
        if plan.waiting and approval.asks:
            decisions = _ask_about_conflicts(plan, decisions)
            plan = plan_sync(Memory(workspace), fetched, decisions)
        _print_both_diffs(plan, approval)
        approved = not approval.dry_run and (approval.yes or not plan.has_effect or _confirm_sync(approval))
        if approved and plan.has_effect:
            _announce(tr("Syncing"))
        outcome = apply_sync(workspace, plan) if approved else SyncOutcome()
        done += [plan.incoming] if outcome.change_id or not approved else []
        if not outcome.overtaken:
            break
        note(tr("{problem} Looking again.", problem=outcome.problem))
        time.sleep(random.uniform(0, 0.05 * attempt))  # or machines that collide keep colliding
    if not approved:
        discard_previewed_sync(workspace)
    _report_outcome(plan, done, outcome, approval, approved=approved)


def _base_folder_for(remote: str) -> Path:
    """Return the folder from which a relative remote path is resolved."""
    return Path.cwd() if given_path(remote) == Path(remote) else Path(click.get_current_context().obj).absolute()


def _fetch_remote(workspace: Workspace, address: str, approval: Approval) -> Fetched:
    """Fetch the remote. A new address is saved even if it cannot be reached now."""
    _announce(tr("Fetching"))
    try:
        return fetch(workspace, address, may_ask=sys.stdin.isatty())
    except Unreachable:
        if address and (approval.asks or approval.is_given):
            set_remote(workspace, address)
        raise


def _announce(work: str) -> None:
    """Print a line about the next step. It stays still, since git may ask for a password below it."""
    if is_shown():
        note(f"{work}…")


def _confirm_sync(approval: Approval) -> bool:
    return approval.asks and click.confirm(tr("Sync?"), err=True)


def _ask_about_conflicts(plan: SyncPlan, decisions: Decisions) -> Decisions:
    """Ask which side to keep for each conflict, and return the decisions with those answers."""
    answers = dict(decisions.answers)
    for question in (each for each in plan.conflicts if each.name in plan.waiting):
        choices: list[Choice] = []
        for dispute in question.disputes:
            note(tr("\n{name} was changed on both sides.", name=question.name))
            for side, lines, missing in zip(
                ("local", "remote"), (dispute.theirs, dispute.ours), question.missing, strict=True
            ):
                body = "".join(f"\n  | {line.rstrip()}" for line in lines)
                instead = tr("deleted") if missing else tr("nothing to show")
                note(f"{side}:{body or ' ' + instead}")
            answer = click.prompt(tr("Keep"), type=click.Choice([*_KEEP, "later"]), default="both", err=True)
            if answer == "later":
                break
            choices.append(_KEEP[answer])
        else:
            answers[question.name] = question, choices
    return replace(decisions, answers=answers)


def _print_both_diffs(plan: SyncPlan, approval: Approval) -> None:
    for title, change_set in ((tr("To send"), plan.outgoing), (tr("To change here"), plan.incoming)):
        if change_set.changes and not approval.as_json:
            say(f"{title}:", bold=True)
        show(change_set, approval, asking=approval.asks)


def _name_unless_held_back(name: str) -> str:
    held = held_back_in_workspace(sys.stdout, sys.stderr)
    return held.shown(name) if held else name


def _report_outcome(
    plan: SyncPlan, done: list[ChangeSet], outcome: SyncOutcome, approval: Approval, *, approved: bool
) -> None:
    """Print what the sync did, and fail if anything is left. `done` has several change sets after a retry."""
    changes = tuple(change for each in done for change in each.changes)
    warnings = dict.fromkeys(warning for each in (*done, plan.incoming) for warning in each.warnings)
    incoming = replace(plan.incoming, changes=changes, warnings=tuple(warnings))
    outgoing = plan.outgoing if outcome.sent or not approved else replace(plan.outgoing, changes=())
    problems = [str(outcome.problem)] if outcome.problem else []
    waiting = [_name_unless_held_back(name) for name in plan.waiting]
    if plan.waiting:
        names = ", ".join(waiting)
        how = tr("Open Sync in the app to merge, or pass --keep both, local or remote.")
        problems.append(tr("Changed on both sides, and not synced: {names}. {how}", names=names, how=how))
    if plan.credentials:
        problems.append(credential_refusal_message(plan.credentials))
    if approval.as_json:
        record = change_set_as_json(incoming, approved and bool(changes or outcome.sent))
        record |= {"sent": change_set_as_json(outgoing, outcome.sent)["changes"], "conflicts": waiting}
        record |= {
            "remote": redact_url(plan.fetched.mirror.address),
            "branch": plan.fetched.branch,
            "personal": plan.personal,
        }
        say_json(record | ({"error": safe_message(" ".join(problems), sys.stdout)} if problems else {}))
    if plan.behind:
        note(tr("To have the shared versions here too, pass --bring-back."))
    if plan.missing:
        note(tr("If you deleted those files on purpose, --delete-missing deletes them everywhere."))
    if (approved and (changes or outcome.sent)) or not (problems or plan.has_effect):
        note(sync_summary(len(incoming.diffs), len(outgoing.diffs)))
    for problem in problems:
        note(f"lamina: {problem}")
    if not approved and not approval.dry_run:
        raise NotApproved
    if problems:
        raise SystemExit(1)
