"""Gathering the files that the user names, as Markdown under safe names. The originals are only read."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lamina.core import limits
from lamina.core.convert.batch import KINDS, convert_all, forget_conversion
from lamina.core.convert.converted import PROSE_SUFFIXES, Converted
from lamina.core.convert.page_flags import PageFlag, describe_flags
from lamina.core.errors import Check, Notice, UserError
from lamina.core.layers.exercise import is_brief
from lamina.core.messages import tr
from lamina.core.pace import Progress
from lamina.core.privacy.credentials import find_credentials, mask
from lamina.core.privacy.sensitivity import sensitivity_of_text
from lamina.core.text.markdown import Markdown
from lamina.core.text.page_ranges import as_ranges
from lamina.core.text.relinking import relink
from lamina.core.text.safe_names import is_litter, safe_names
from lamina.core.text.tokens import estimate
from lamina.core.text.words import fold, plain
from lamina.core.workspace import patterns
from lamina.core.workspace.allowed_secrets import harmless_matches
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.own_folders import own_folders
from lamina.core.workspace.walk import Walk
from lamina.core.workspace.workspace import Workspace


@dataclass(frozen=True)
class Piece:
    """One file of the material."""

    source: Path
    name: str
    converted: Converted
    pages: Collection[int] | None = None
    """Those that were picked, if not all."""

    @cached_property
    def text(self) -> str:
        return self.converted.text(self.pages)

    @cached_property
    def tokens(self) -> int:
        """An estimate of the text's size in tokens."""
        return estimate(self.text)

    @property
    def page_numbers(self) -> list[int]:
        """The picked pages that the file has."""
        return [page for page in range(1, len(self.converted.pages) + 1) if self.pages is None or page in self.pages]

    @property
    def flags(self) -> list[PageFlag]:
        """Why the text of some picked pages may differ from the original."""
        return [flag for flag in self.converted.flags if self.pages is None or flag.page in self.pages]

    @property
    def flagged_pages(self) -> list[int]:
        return sorted({flag.page for flag in self.flags})

    @property
    def content(self) -> bytes:
        return self.text.encode("utf-8", "replace")


class Material(NamedTuple):
    """The converted files for an exercise, with a title and notices about what was left out."""

    pieces: list[Piece]
    notices: list[Notice]
    """Why a file is missing, or is not whole."""
    title: str

    @property
    def tokens(self) -> int:
        return sum(piece.tokens for piece in self.pieces)

    def flag_notices(self) -> list[Notice]:
        """Return a notice for each file in which picked pages are flagged."""
        return [
            Notice(
                "unreadable",
                piece.source.name,
                1,
                tr("has pages whose text may differ from the original ({flags})", flags=describe_flags(piece.flags)),
            )
            for piece in self.pieces
            if piece.flags
        ]

    def titled(self, title: str) -> "Material":
        """Return a copy with this title. With none given, the picked pages are added to the present one."""
        pages = self.pieces[0].pages if len(self.pieces) == 1 else None
        return self._replace(title=" ".join(title.split()) or self.title + (f" ({as_ranges(pages)})" if pages else ""))

    def only_pages(self, pages: Collection[int]) -> "Material":
        """Return a copy with only these pages of each PDF. Other files stay whole."""
        paged = [piece for piece in self.pieces if piece.converted.is_paged]
        if not any(min(pages) <= len(piece.converted.pages) for piece in paged):
            raise UserError(tr("No PDF here has a page {pages}.", pages=min(pages)))
        pieces = (replace(piece, pages=pages) if piece.converted.is_paged else piece for piece in self.pieces)
        return self._replace(pieces=[piece for piece in pieces if piece.text or not piece.converted.is_paged])


def gather_material(
    workspace: Workspace, sources: Sequence[Path], progress: Progress | None = None, *, with_folder: bool = False
) -> Material:
    """Convert files and folders to Markdown, skipping personal ones and masking credentials.

    A lone folder's contents come without the folder, unless `with_folder`.
    """
    files, harmless = dict(_source_files(workspace, sources, with_folder)), harmless_matches(workspace)
    personal = _personal_files(workspace, files)
    notices = [_skipped_notice("sensitivity", workspace.name_of(path), tr("it is personal")) for path in personal]
    ignored = _ignored_in_folders(sources, files)
    notices += [
        _skipped_notice("sensitivity", workspace.name_of(path), tr("git ignores it; name it to load it"))
        for path in ignored
    ]
    found: dict[Path, Converted] = {}
    wanted = [path for path in files if path not in personal and path not in ignored]
    cache = workspace.cache / "converted"
    with closing(convert_all(wanted, cache, progress)) as outcomes:
        for path, outcome in outcomes:
            if converted := _safe_to_load(workspace.name_of(path), outcome, harmless, notices):
                found[path] = converted
            if converted is not outcome and isinstance(outcome, Converted):
                forget_conversion(path, cache)  # it has what was masked or held back
    if not found:
        reasons = " ".join(f"{notice}." for notice in notices[:3])
        hint = tr("Lamina converts PDFs, Word files, HTML, notebooks, Markdown, text and code.")
        raise UserError(f"{tr('There is nothing to load.')} {reasons}".strip(), hint=hint)
    paths = [path for path in files if path in found]
    names = dict(zip(paths, safe_names(markdown_name(files[path]) for path in paths), strict=True))
    renamed = {files[path]: name for path, name in names.items()}
    pieces = [
        Piece(path, name, _with_updated_links(found[path], files[path], name, renamed)) for path, name in names.items()
    ]
    return Material(pieces, sorted(notices, key=lambda notice: notice.path), _default_title(sources, pieces))


def _source_files(workspace: Workspace, sources: Sequence[Path], with_folder: bool) -> Iterator[tuple[Path, str]]:
    """Yield (path, relative name) for each file that the sources name or contain."""
    seen = 0
    for source in (Path(os.path.abspath(os.path.expanduser(source))) for source in sources):
        if not source.exists():
            raise UserError(tr("{source} does not exist.", source=source))
        if source.is_relative_to(workspace.root) and not workspace.holds(source):
            raise UserError(
                tr("{name} leads outside the workspace.", name=workspace.name_of(source)),
                hint=tr("Give its real path."),
            )
        base = source if source.is_dir() and len(sources) == 1 and not with_folder else source.parent
        for path in Walk(workspace).material(source) if source.is_dir() else [source]:
            if (seen := seen + 1) > limits.MATERIAL_FILES:
                raise UserError(
                    tr(
                        "{source} has over {material_files:,} files.",
                        source=source,
                        material_files=limits.MATERIAL_FILES,
                    ),
                    hint=tr("Load one exercise's files at a time."),
                )
            if not is_litter(name := path.relative_to(base).as_posix()):
                yield path, name


def _ignored_in_folders(sources: Sequence[Path], paths: Collection[Path]) -> set[Path]:
    """Return the files that git ignores inside the named folders, except those named themselves."""
    named = {Path(os.path.abspath(os.path.expanduser(source))) for source in sources}
    return {path for folder in named if folder.is_dir() for path in Ignores(folder).files(paths)} - named


def _personal_files(workspace: Workspace, paths: Collection[Path]) -> list[Path]:
    own = [folder for layer, folder in own_folders(workspace) if layer is Layer.PERSONAL]
    return [
        path
        for path, real in ((path, path.resolve()) for path in paths)
        if any(map(real.is_relative_to, own)) or patterns.layer_of(fold(workspace.name_of(real))) is Layer.PERSONAL
    ]


def _skipped_notice(check: Check, name: str, reason: str) -> Notice:
    return Notice(check, name, 1, tr("skipped, because {reason}", reason=reason))


def _safe_to_load(
    name: str, outcome: Converted | str, harmless: frozenset[str], notices: list[Notice]
) -> Converted | None:
    """Return the text with credentials masked, or None if it is unreadable or restricted. Adds to `notices`."""
    if isinstance(outcome, str):
        notices.append(_skipped_notice("unreadable", name, outcome))
        return None
    text = outcome.text()
    if (tag := sensitivity_of_text(text)).is_restricted:
        notices.append(
            _skipped_notice("sensitivity", name, tr("it is tagged {name}, and Claude would read it", name=tag.name))
        )
        return None
    credentials = find_credentials(text, harmless)
    for each in credentials:
        message = tr(
            "holds what looks like a credential ({kind}, {fingerprint}), which the copy has masked",
            kind=tr(each.kind),
            fingerprint=each.fingerprint,
        )
        notices.append(Notice("secret", name, each.line, message))
    return outcome._replace(pages=[mask(page, harmless) for page in outcome.pages]) if credentials else outcome


def markdown_name(name: str) -> str:
    """Return the `.md` name for a converted file. Code keeps its own suffix too, to tell `stack.c` from `stack.h`."""
    path = PurePosixPath(name)
    path = path.with_suffix("") if path.suffix.lower() in (*KINDS, *PROSE_SUFFIXES) else path
    # Claude Code would take these for instructions, and an upload allows one SKILL.md.
    return f"{path}_copy.md" if path.name.lower() in ("skill", "claude", "agents") else f"{path}.md"


def _with_updated_links(converted: Converted, old: str, new: str, renamed: dict[str, str]) -> Converted:
    is_prose = old.lower().endswith((*PROSE_SUFFIXES, ".html", ".htm", ".ipynb"))
    if not is_prose:
        return converted
    return converted._replace(pages=[relink(converted.pages[0], old, new, renamed, only_links=True)])


def _default_title(sources: Sequence[Path], pieces: list[Piece]) -> str:
    """Return the brief's first heading, or else a title made from the first source's name."""
    briefs = (each for each in pieces if not each.converted.is_paged and (is_brief(each.source) or len(pieces) == 1))
    headings = (section.title for each in briefs for section in Markdown(each.text).sections[:1] if section.level == 1)
    return plain(next(headings, ""))[:80] or title_from_name(sources[0])


def title_from_name(source: Path) -> str:
    source = Path(os.path.abspath(source))
    # A dash between spaces is punctuation; one between letters stands for a space.
    name = " ".join(re.sub(r"_|(?<! )-|-(?! )", " ", source.name if source.is_dir() else source.stem).split())
    return name[:1].upper() + name[1:] or "Exercise"
