"""Planning what the public repository holds, and bringing it there."""

import os
from dataclasses import dataclass
from pathlib import Path

from lamina.core.changes import disk
from lamina.core.changes.apply import apply, recover
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.errors import Notice, UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import PRIVATE, shareable_files
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of_text
from lamina.core.publish.destination import checked_destination, remember_destination
from lamina.core.publish.private_names import PrivateNames
from lamina.core.publish.push_hook import hook_is_current, install_hook
from lamina.core.publish.redact import redact_public_text
from lamina.core.publish.repository import PublicRepository
from lamina.core.text.decoding import decode
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import Workspace

_LINES_NAMED = 6


@dataclass(frozen=True)
class Publication:
    """A planned update of the public repository."""

    folder: Path
    change_set: ChangeSet
    """Its root is the public repository."""
    public: int
    """How many files that has afterwards."""
    to_commit: tuple[str, ...]
    needs_hook: bool
    credentials: tuple[tuple[str, Credential], ...]

    @property
    def has_effect(self) -> bool:
        """True if publishing would commit a file or install the hook."""
        return bool(self.to_commit) or self.needs_hook

    @property
    def outcome(self) -> str:
        """The message to show after publishing."""
        return tr_count(
            "{folder} has {count:,} PUBLIC file. `git push` there makes that public.",
            "{folder} has {count:,} PUBLIC files. `git push` there makes that public.",
            self.public,
            folder=self.folder,
        )


def public_documents(memory: Memory) -> list[Document]:
    """Return the PUBLIC files. The archive is left out: its folders are named after exercises, which have no tag."""
    eligible = shareable_files(memory)
    return [
        document
        for document in memory.documents()
        if document.name in eligible
        and document.layer is not Layer.ARCHIVE
        and _may_be_published("", document.sensitivity, memory)
    ]


def plan_publication(memory: Memory, given: Path) -> Publication:
    """Plan to copy the PUBLIC files, redacted, to this folder, and to remove those that are no longer PUBLIC."""
    folder = checked_destination(memory.workspace, given)
    repository, public = PublicRepository(folder), public_documents(memory)
    target, names, owned = _workspace_at(memory.workspace, folder), PrivateNames(memory, public), repository.published()
    notices = [Notice("setup", "", 1, interrupted)] if (interrupted := recover(target)) else []
    changes, credentials, staying = [], [], set()

    def read_published(name: str) -> bytes | None:
        if os.path.realpath(folder / name) != str(folder / name):
            raise UserError(
                tr("{folder} is reached through a link, so nothing is published.", folder=folder / name),
                hint=tr("Remove it."),
            )
        return disk.read(target.writable(folder / name), str(folder / name))

    for document in public:
        name, content = document.name, disk.read(document.path, document.name) or b""
        decoded = decode(content)
        if (
            decoded.binary or _sensitivity_of_bytes(content) is not Sensitivity.PUBLIC
        ):  # it may have changed since it was listed
            continue
        staying.add(name)
        text, lines = redact_public_text(decoded.text, name, names)
        if not _may_be_published(text, Sensitivity.PUBLIC, memory):
            found = find_credentials(decoded.text, memory.harmless) or find_credentials(text, memory.harmless)
            credentials += [(name, each) for each in found]
            message = tr(
                "is not published: line {line} looks like a credential ({kind})",
                line=found[0].line,
                kind=tr(found[0].kind),
            )
            notices.append(Notice("secret", name, found[0].line, message))
            continue
        change = Change(folder / name, read_published(name), decoded.encoding.encode(text) if lines else content)
        if change.before != change.after:
            changes.append(change)
            notices += _warnings_for_file(name, lines, replaces_another=change.before is not None and name not in owned)
    # A copy that someone made by hand counts too, once its note is no longer PUBLIC.
    known = {name.removeprefix(PRIVATE) for name in shareable_files(memory)} if folder.is_dir() else set()
    for name in sorted((owned | known) - staying):
        before = read_published(name) if os.path.isfile(folder / name) else None
        if before is not None and (name in owned or _sensitivity_of_bytes(before) is Sensitivity.PUBLIC):
            changes.append(Change(folder / name, before, None))
            if name in known:
                message = tr("is no longer PUBLIC, so it is removed; the public repository's git history still has it")
            else:
                message = tr("is gone, so it is removed; the public repository's git history still has it")
            notices.append(Notice("sensitivity", name, 1, message))
    if not public:
        notices.append(
            Notice("sensitivity", "", 1, tr("No file is tagged `sensitivity: PUBLIC`, so none is published."))
        )
    change_set = ChangeSet(tr("Publish"), folder, tuple(changes), tuple(notices))
    held = {name for name, _ in credentials}
    unfinished = repository.uncommitted() & (owned | staying) - held
    to_commit = tuple(sorted(unfinished | {change_set.name_of(change.path) for change in changes}))
    needs_hook = not hook_is_current(repository, memory.root)
    return Publication(folder, change_set, len(staying - held), to_commit, needs_hook, tuple(credentials))


def publish(workspace: Workspace, publication: Publication) -> None:
    """Install the pre-push check, then write and commit the files. Nothing is pushed."""
    repository = PublicRepository(publication.folder)
    repository.create()
    install_hook(repository, workspace.root)
    remember_destination(workspace, publication.folder)
    target = _workspace_at(workspace, publication.folder)
    apply(target, publication.change_set)
    removed = (change.path for change in publication.change_set.changes if change.after is None)
    disk.remove_empty_folders([*{each for path in removed for each in path.parents if target.root in each.parents}])
    repository.commit(publication.to_commit)


def _workspace_at(workspace: Workspace, folder: Path) -> Workspace:
    """Return a workspace for the public repository, which has a boundary and an undo history of its own."""
    return Workspace.exactly(folder, workspace.homes)


def _may_be_published(text: str, level: Sensitivity, memory: Memory) -> bool:
    return release(text, Exit.PUBLIC_REPOSITORY, level, harmless=memory.harmless) is not None


def _sensitivity_of_bytes(content: bytes) -> Sensitivity:
    return sensitivity_of_text(decode(content).text)


def _warnings_for_file(name: str, lines: list[int], *, replaces_another: bool) -> list[Notice]:
    listed = ", ".join(map(str, lines[:_LINES_NAMED])) + ("…" if len(lines) > _LINES_NAMED else "")
    scrubbed = tr_count(
        "what names an unpublished file is left out of line {listed}",
        "what names an unpublished file is left out of lines {listed}",
        len(lines),
        listed=listed,
    )
    return [
        *([Notice("link", name, lines[0], scrubbed)] if lines else []),
        *([Notice("setup", name, 1, tr("replaces a file that Lamina did not publish"))] if replaces_another else []),
    ]
