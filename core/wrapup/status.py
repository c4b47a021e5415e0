"""The wrap-up's status step."""

from dataclasses import dataclass, replace
from pathlib import Path

from lamina.core import clock
from lamina.core.changes import disk
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, grown_rules_meters
from lamina.core.errors import UserError
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.draft import Draft
from lamina.core.layers.edit_config import stage_settings
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import default_mode, is_laminas, log_sections, status_in_use, status_path
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over, splice
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.evidence import SECTION_MARK, status_section
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import owner_of
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, is_a_text_status
from lamina.core.wrapup.closing_items import carried_over, without_closed
from lamina.core.wrapup.dated_facts import with_state_labelled
from lamina.core.wrapup.open_items import open_items
from lamina.core.wrapup.status_text import fold_into_section, fold_into_status, new_status


@dataclass(frozen=True)
class StatusUpdate:
    """What a wrap-up will do to the status file."""

    path: Path
    seen: bytes | None
    """The file when the user first saw it. If it differs when the wrap-up is applied, that is a conflict."""
    mode: StatusMode
    undecided: bool = False
    """The file is not Lamina's, and the user has not yet said what to do with it."""
    locked_because: str = ""
    edited: str | None = None
    """The user's own version, in place of the proposed one."""
    save_choice: bool = False
    is_section: bool = False
    """The status is one section of a rules file, and the rest of that stays as it is."""
    journal_instead: str = ""
    """The name of a journal that has served as the status so far, if there is no other."""

    @property
    def before(self) -> str:
        """The file's present text, or "" if Lamina may not edit it."""
        return "" if self.locked_because else decode(self.seen or b"").text

    def with_text(self, text: str) -> "StatusUpdate":
        """Return this update with the user's own text in place of the proposed one."""
        return replace(self, edited=text)

    def choosing(self, mode: StatusMode) -> "StatusUpdate":
        """Return this update with the mode that the user chose, which is then saved in the settings."""
        return self if self.locked_because else replace(self, mode=mode, save_choice=True)


def status_update(memory: Memory, path: Path | None = None) -> StatusUpdate:
    """Read the status file, and return the default update for it: its mode, or why it cannot be edited."""
    workspace, usual = memory.workspace, status_path(memory)
    path = path or usual
    if path.suffix.lower() not in MARKDOWN_SUFFIXES and not is_a_text_status(path.name):
        raise UserError(tr("{name} is not a Markdown file, so it cannot be the status.", name=workspace.name_of(path)))
    if why := memory.why_passed_over(path):
        return StatusUpdate(path, None, StatusMode.LEAVE, locked_because=why)
    try:
        seen = disk.read(workspace.writable(path), workspace.name_of(path))
    except UserError as error:
        return StatusUpdate(path, None, StatusMode.LEAVE, locked_because=error.message)
    decoded = decode(seen or b"")
    page = Markdown(decoded.text)
    if decoded.binary or decoded.encoding.encode(decoded.text) != (seen or b""):
        return StatusUpdate(path, seen, StatusMode.LEAVE, locked_because=tr("It {problem}.", problem=decoded.problem))
    if (tag := sensitivity_of(page)) in (Sensitivity.PUBLIC, Sensitivity.SECRET):
        return StatusUpdate(
            path,
            seen,
            StatusMode.LEAVE,
            locked_because=tr("It is tagged {name}, and the journal is not.", name=tag.name),
        )
    told = workspace.config.status_mode if path == usual else None
    undecided = told is None and bool(page.text.strip()) and not is_laminas(page)
    mode = told or (StatusMode.LEAVE if owner_of(workspace.name_of(path)) else default_mode(page))
    if told is None and seen is None and path == usual and (journal := _journal_that_serves_as_the_status(memory)):
        return StatusUpdate(path, None, StatusMode.LEAVE, journal_instead=journal)
    is_section = bool((status := status_in_use(memory)) and status.is_section and status.document.path == path)
    return StatusUpdate(path, seen, mode, undecided, save_choice=path != usual, is_section=is_section)


def _journal_that_serves_as_the_status(memory: Memory) -> str:
    """Return the name of the one file in which the owner has logged several sessions, if the journal is only that."""
    own = [each for each in entries(memory) if not each.document.file.outside]
    is_one_log = len({each.document for each in own}) == 1 and sum(not each.stamp for each in own) > 1
    return own[0].document.name if is_one_log and not memory.workspace.configured(Layer.STATUS) else ""


def proposed_status(memory: Memory, update: StatusUpdate, draft: Draft) -> str:
    """Return the status text with this session's draft folded in."""
    before = update.before
    if update.mode is StatusMode.LEAVE or draft.is_empty:
        return before
    items = open_items(memory) if update.path == status_path(memory) else []
    draft, today = with_state_labelled(draft), clock.today()
    if update.is_section and (span := status_section(Markdown(before))):
        # With few items left, only a mark would still show that the section is the status.
        heading = next(each for each in Markdown(before).sections if each.start == span[0])
        for start in (before, splice(before, heading.body, heading.body, [SECTION_MARK])):
            text = without_closed(start, items, draft, today)
            if left := status_section(Markdown(text)):
                after = fold_into_section(text, left, draft, update.mode, today, memory.language)
                if status_section(Markdown(after)):
                    return after
        return before
    if update.mode is StatusMode.ADD and log_sections(Markdown(before)):
        draft = draft if draft.closed is None else carried_over(items, draft)
    else:
        before = without_closed(before, items, draft, today)
    start = before if before.strip() else new_status(memory.root.name, memory.language, today)
    return fold_into_status(start, draft, update.mode, today, memory.language)


def takes_the_state(memory: Memory, update: StatusUpdate, draft: Draft) -> bool:
    """True unless the status is left alone, or has no room, and so the journal entry must have the State."""
    is_full = update.is_section and _has_no_room(memory, update.before, proposed_status(memory, update, draft))
    return update.mode is not StatusMode.LEAVE and not is_full


def _has_no_room(memory: Memory, before: str, after: str) -> bool:
    return any(now.level is Level.OVER for now in grown_rules_meters(before, after, memory.workspace.config.budgets))


def stage_status(staging: Staging, memory: Memory, update: StatusUpdate, draft: Draft) -> None:
    if update.locked_because:
        staging.warn(
            "setup", update.path, tr("is left as it is. {locked_because}", locked_because=update.locked_because)
        )
        return
    before = update.before
    after = proposed_status(memory, update, draft) if update.edited is None else carry_over(before, update.edited)
    if update.is_section and _has_no_room(memory, before, after):
        staging.warn("budget", update.path, tr("has no room for more status, so this session's is only in the journal"))
    elif after != before:
        staging.start_from(update.path, update.seen)
        staging.write(update.path, after)
        retire_removed_text(staging, update.path, before, after, clock.now())
    elif update.undecided and not update.save_choice and update.mode is StatusMode.LEAVE:
        owner = owner_of(memory.workspace.name_of(update.path))
        why = tr("is kept by {owner}", owner=owner) if owner else tr("says that it is generated")
        staging.warn("setup", update.path, tr("{why}, so it is left as it is", why=why))
    if update.save_choice:
        name = memory.workspace.name_of(update.path)
        config = memory.workspace.config
        if (config.paths.get(Layer.STATUS), config.status_mode) != (name, update.mode):
            stage_settings(staging, {"paths.status": name, "status.mode": str(update.mode)})
