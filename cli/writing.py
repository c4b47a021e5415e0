"""How every writing command behaves: plan, show the diff, get approval, apply."""

import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import wraps
from typing import Any, TextIO

import click

from lamina.cli.audience import held_back_in_workspace
from lamina.cli.common import current_workspace
from lamina.cli.flags import json_flag, shared_flag
from lamina.cli.output import emit, has_said_json, masked, note, note_held_back, say_json, styled
from lamina.cli.progress import working
from lamina.core.changes.apply import apply, plan_and_apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.conflict import Conflict
from lamina.core.checks.gate import CredentialRefused, OverBudget
from lamina.core.checks.make_room import plan_making_room, ways_to_make_room
from lamina.core.checks.resolve import UnresolvedClash
from lamina.core.errors import Notice, Refusal, UserError, explain
from lamina.core.layers.document import Document
from lamina.core.layers.held_back.changes import change_set_for, notice_for, paths_held_since
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import Credential
from lamina.core.privacy.terminal import is_started_by_an_agent
from lamina.core.text.display import printable
from lamina.core.workspace.allowed_secrets import assumed_harmless, mark_harmless
from lamina.core.workspace.workspace import Workspace

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_ORIGIN = "lamina origin of the text"


@dataclass(frozen=True)
class Approval:
    """The flags that say whether a write is applied, asked about or only shown."""

    yes: bool
    dry_run: bool
    as_json: bool
    harmless: tuple[str, ...] = ()

    @property
    def is_given(self) -> bool:
        """True if the write is approved in advance: `--yes` without `--dry-run`."""
        return self.yes and not self.dry_run

    @property
    def asks(self) -> bool:
        """True if the user is there to be asked, and no flag has decided already."""
        return _can_ask() and not self.yes and not self.dry_run


class NotApproved(UserError):
    """A change was shown and not applied."""

    def __init__(self) -> None:
        super().__init__(
            tr("Nothing was written."),
            hint="" if _can_ask() else tr("Pass --yes to apply it, or --dry-run to only look."),
        )


def writes(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--yes`, `--dry-run`, `--json` and `--not-a-credential`, as its `approval` argument."""

    @shared_flag("--yes", "-y", help="Apply without asking.")
    @shared_flag("--dry-run", help="Show the diff and write nothing.")
    @json_flag
    @click.option(
        "--not-a-credential", "harmless", metavar="ID", multiple=True, help="Mark a refused match as harmless."
    )
    @wraps(command)
    def with_approval(yes: bool, dry_run: bool, as_json: bool, harmless: tuple[str, ...], **arguments: Any) -> None:
        """Run the command with its Approval, and report a refusal without what is held back."""
        approval = Approval(yes, dry_run, as_json, harmless)
        try:
            if harmless and (approval.asks or approval.is_given):
                mark_harmless(current_workspace(), harmless)
            with assumed_harmless(harmless):
                command(approval=approval, **arguments)
        except NotApproved:
            raise
        except (UserError, OSError) as error:
            refusal = error if isinstance(error, UserError) else UserError(explain(error))
            message, notices = _safe_refusal(refusal)
            if as_json and not has_said_json():
                say_json({"applied": False, "changes": [], "warnings": list(map(asdict, notices)), "error": message})
            raise UserError(message, hint=_hint_for_refusal(refusal)) from None

    return with_approval


def write(
    approval: Approval,
    plan: Callable[[Memory], ChangeSet],
    extra: dict[str, object] | None = None,
    *,
    names_new_files: bool = False,
    sources: Sequence[Document] = (),
) -> bool:
    """Plan a change, show it, get approval and apply it. True if it was applied. `plan` may fill `extra`, for JSON.

    The other arguments are those of `change_set_for`.
    """
    click.get_current_context().meta[_ORIGIN] = {"names_new_files": names_new_files, "sources": sources}
    workspace = current_workspace()
    change_set, applied = _approve_and_apply(workspace, approval, lambda: plan(Memory(workspace)))
    if approval.as_json:
        say_json(change_set_as_json(change_set, applied) | (extra or {}))
    if applied:
        shown, private = _without_held_back(change_set, sys.stderr)
        place = "" if private and shown.place != shown.root else tr(" in {place}", place=shown.place)
        note(
            tr_count(
                "{title}: {count:,} file changed{place}.",
                "{title}: {count:,} files changed{place}.",
                len(shown.diffs),
                title=shown.title,
                place=place,
            )
        )
    elif not change_set.changes:
        note(tr("Nothing to change."))
    elif not approval.dry_run:
        raise NotApproved
    return applied


def change_set_as_json(change_set: ChangeSet, applied: bool) -> dict[str, object]:
    """Return a change set as a JSON record, without what is held back."""
    change_set, private = _without_held_back(change_set, sys.stdout)
    changes = [
        {"path": each.path, "action": each.action, "diff": each.diff}
        | ({"from": each.moved_from} if each.moved_from else {})
        for each in change_set.diffs
    ]
    record = {"applied": applied, "changes": changes, "warnings": [asdict(each) for each in change_set.warnings]}
    return record | ({"held_back": private} if private else {})


def _without_held_back(change_set: ChangeSet, *streams: TextIO) -> tuple[ChangeSet, int]:
    """Return the change set as these streams may show it, and how many diffs were held back."""
    held = held_back_in_workspace(*streams) if change_set.changes or change_set.warnings else None
    origin = click.get_current_context().meta.get(_ORIGIN, {})
    return change_set_for(held, change_set, **origin) if held else (change_set, 0)


def _safe_refusal(refusal: UserError) -> tuple[str, list[Notice]]:
    """Return a refusal's message and notices, without what is held back."""
    message, notices = str(refusal), _refusal_as_notices(refusal)
    if not (held := held_back_in_workspace(sys.stdout, sys.stderr)):
        return message, notices
    names = [each.path for each in notices if held.name(each.path)]
    if isinstance(refusal, Conflict):
        past = paths_held_since(held)
        names += [
            each.name for each in refusal.clashes if each.change.path in past or held.level(each.change.sensitivity)
        ]
    if isinstance(refusal, CredentialRefused):  # these quote nothing, and a script needs their IDs
        return held.without_names(message, names), [replace(each, path=held.shown(each.path)) for each in notices]
    notices = [
        replace(each, path=held.without_names(each.path, names)) if isinstance(refusal, Conflict) else each
        for each in notices
    ]
    shown = [notice_for(held, replace(each, message=held.without_names(each.message, names))) for each in notices]
    if isinstance(refusal, UnresolvedClash) and held.text_of(notices[0].path):
        return tr("The new text contradicts something private. Nothing was written."), shown
    for old, new in zip(notices, shown, strict=True) if isinstance(refusal, Refusal) else ():
        message = message.replace(old.message, new.message)
    return held.without_names(message, names), shown


@contextmanager
def approves(approval: Approval, question: str) -> Iterator[bool]:
    """Yield whether a write to Lamina's own data, which has no diff, is approved. Then raise if it was declined."""
    approved = click.confirm(question, err=True) if approval.asks else approval.is_given
    yield approved
    if not approved and not approval.dry_run:
        raise NotApproved


def _approve_and_apply(
    workspace: Workspace, approval: Approval, plan: Callable[[], ChangeSet]
) -> tuple[ChangeSet, bool]:
    """Plan, show and, if approved, apply a change. Returns the change set, and whether it was applied."""
    if approval.is_given:
        with working(tr("Working")):
            change_set, number = plan_and_apply(workspace, plan)
        show(change_set, approval)
        return change_set, number is not None
    asks = approval.asks
    try:
        with working(tr("Planning")):
            change_set = plan()
    except Conflict as conflict:
        change_set = _offer_merge(conflict, asks)
    except OverBudget as refusal:
        if not asks or not _offer_to_make_room(workspace, approval, refusal):
            raise
        return _approve_and_apply(workspace, approval, plan)
    while True:
        show(change_set, approval, asking=asks)
        is_empty = not change_set.changes and change_set.reverses is None
        if not asks or is_empty or not click.confirm(tr("Apply?"), err=True):
            return change_set, False
        try:
            with working(tr("Writing")):
                return change_set, apply(workspace, change_set) is not None
        except Conflict as conflict:
            change_set = _offer_merge(conflict, asks)


def _offer_to_make_room(workspace: Workspace, approval: Approval, refusal: OverBudget) -> bool:
    """Offer to move a section out of a full file, and return True if one was moved."""
    if not (rooms := ways_to_make_room(Memory(workspace), refusal.name)[:9]):
        return False
    note(refusal.message)
    for number, room in enumerate(rooms, 1):
        note(f"  {number}  {room.title}: {room.effect}")
    chosen = click.prompt(
        tr("Move which to make room? 0 for none"), type=click.IntRange(0, len(rooms)), default=0, err=True
    )
    title = rooms[chosen - 1].title
    return (
        chosen > 0
        and _approve_and_apply(workspace, approval, lambda: plan_making_room(Memory(workspace), refusal.name, title))[1]
    )


def _offer_merge(conflict: Conflict, asks: bool) -> ChangeSet:
    """Offer to merge both versions of a changed file, and return that change set. Otherwise raise the conflict."""
    if asks:
        note(str(conflict))
    if not asks or not click.confirm(tr("Merge, keeping the text of both versions?"), err=True):
        raise conflict
    return conflict.merged()


def show(change_set: ChangeSet, approval: Approval, *, asking: bool = False) -> None:
    """Print a change set's diffs and warnings, without what is held back."""
    if asking or not approval.as_json:
        stream = sys.stderr if approval.as_json else sys.stdout
        shown, private = _without_held_back(change_set, stream)
        is_named = shown.changes and not (private and shown.place != shown.root)
        if is_named and not click.get_current_context().obj.resolve().is_relative_to(shown.place):
            note(tr("In {place}:", place=shown.place))
        for file in shown.diffs:
            emit(_colour_diff(masked(file.diff, stream), stream), err=approval.as_json, nl=False)
        note_held_back((private, "diff"))
        warnings = _without_held_back(change_set, sys.stderr)[0].warnings if change_set.warnings else ()
        note(*(tr("warning: {warning}", warning=warning) for warning in warnings))


def _colour_diff(diff: str, stream: TextIO) -> str:
    if not stream.isatty():
        return printable(diff)
    lines = enumerate(diff.split("\n")[:-1])
    return "".join(
        f"{styled(line, bold=True) if at < 2 else styled(line, fg=_COLOURS.get(line[:1]))}\n" for at, line in lines
    )


def _refusal_as_notices(refusal: UserError) -> list[Notice]:
    if isinstance(refusal, CredentialRefused):
        return [Notice("secret", name, each.line, f"{each.kind} ({each.fingerprint})") for name, each in refusal.found]
    if isinstance(refusal, UnresolvedClash):
        return [clash.notice for clash in refusal.clashes]
    if isinstance(refusal, Refusal):
        return refusal.notices
    if isinstance(refusal, OverBudget):
        return [Notice("budget", refusal.name, 1, refusal.message)]
    clashes = refusal.clashes if isinstance(refusal, Conflict) else []
    return [Notice("conflict", clash.name, 1, refusal.message) for clash in clashes]


def _hint_for_refusal(refusal: UserError) -> str:
    if isinstance(refusal, CredentialRefused):
        return tr("If it is harmless, add {fingerprints}", fingerprints=_harmless_flags(refusal.fingerprints))
    if isinstance(refusal, UnresolvedClash):
        return tr("--supersede replaces it and --keep-both stores both, with `remember` or `review accept`.")
    if isinstance(refusal, OverBudget) and refusal.name.lower().endswith("skill.md"):
        return tr("`lamina skill distil` moves its oldest topics to its references.")
    if isinstance(refusal, OverBudget):
        return tr("`lamina doctor make-room {name}` moves a section out.", name=shlex.quote(refusal.name))
    if isinstance(refusal, Conflict):
        return tr("To merge both versions, do this in the app, or in a terminal without --yes.")
    return ""


def credential_refusal_message(credentials: Sequence[tuple[str, Credential]]) -> str:
    """Return the message that names the files refused for a credential, where a command goes on with the rest."""
    names = ", ".join(dict.fromkeys(name for name, _ in credentials))
    flags = _harmless_flags(sorted({each.fingerprint for _, each in credentials}))
    return tr(
        "Refused for a credential: {names}. Take it out; or if it is harmless, add {flags}", names=names, flags=flags
    )


def _harmless_flags(fingerprints: Iterable[str]) -> str:
    return " ".join(f"--not-a-credential {each}" for each in fingerprints)


def _can_ask() -> bool:
    """True if a person is at the terminal to answer a question, and no agent started the shell."""
    return sys.stdin.isatty() and sys.stderr.isatty() and not is_started_by_an_agent()
