"""A memory file, read. Reading never fails: a problem becomes a notice."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import cached_property
from io import DEFAULT_BUFFER_SIZE
from typing import Any

from lamina.core import limits
from lamina.core.errors import Notice, cause
from lamina.core.layers.superseded import has_a_past_status
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.dates.parse import find_date
from lamina.core.text.decoding import Decoded
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.oversize import excess, readable_part, too_long
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.words import count_words, plain, shorten
from lamina.core.workspace.decode_cache import decode_cached
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.patterns import ORIGINALS_SUFFIX, is_in_an_archive_folder, owner_of
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_DATE_KEYS = ("date", "updated", "last_updated", "modified", "created", "observed_at")
_DATE_LABEL = regex(r"(?i)date|updated|extracted|fecha|actualiza|generated|time|日期|时间|업데이트|날짜|^#")
_OPENING_LINES = 12
_PROSE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".mdc", "")
_KEPT_AS_IT_CAME = (Layer.EXERCISE, Layer.ARCHIVE)
_NOT_ENTRIES = regex(r"(?i)(?:readme|index|(?:(?:session|entry|journal|log|lesson)[-_])?template)(?:\.[^.]+)?$|_")


class Document:
    def __init__(self, file: MemoryFile) -> None:
        self.file, self.layer, self.name, self.path = file, file.layer, file.name, file.path
        self.derived: dict[object, Any] = {}
        decoded, problem = _read(file)
        page = Markdown(decoded.text)
        self.binary = decoded.binary
        self.sensitivity = sensitivity_of(page)
        if file.private and not self.sensitivity.is_restricted:
            self.sensitivity = Sensitivity.PRIVATE
        if not self.is_prose:
            page = Markdown(decoded.text, as_code=True)
        self.title = _title(page, file)
        self.line_count = len(page.lines)
        self._problem = problem
        self.withheld: frozenset[int] = frozenset()
        """Lines that copy restricted text from another file. They are blank in `page`."""
        # Nothing downstream can show or index what it never receives.
        self.page = Markdown("") if self.is_secret else page

    def without(self, lines: frozenset[int]) -> "Document":
        """Return a copy of this document with these lines withheld."""
        rest = Document(self.file)
        rest.page = Markdown(join_lines(["" if index in lines else line for index, line in enumerate(self.page.lines)]))
        rest.withheld, rest.title = lines, _title(rest.page, self.file)
        return rest

    def secret_text(self) -> str:
        """Read the text that `page` leaves out. It is only for finding copies of it, never for showing."""
        return _read(self.file)[0].text

    @property
    def is_secret(self) -> bool:
        return self.sensitivity is Sensitivity.SECRET

    @property
    def owner(self) -> str:
        """The other tool that keeps this file, if any."""
        return owner_of(self.name)

    @property
    def is_prose(self) -> bool:
        return self.name.endswith(".md") or self.path.suffix.lower() in _PROSE_SUFFIXES or self.layer is Layer.INSTINCTS

    @property
    def is_current(self) -> bool:
        """False if its header marks it as superseded or otherwise past."""
        return not has_a_past_status(self.page)

    @property
    def is_put_away(self) -> bool:
        """True in a folder such as `_archive/`. Not for rules and skills, which a client loads wherever they are."""
        is_a_record = self.layer not in (Layer.RULES, Layer.SKILL) and not self.file.outside
        return is_a_record and is_in_an_archive_folder(self.name)

    @property
    def describes_its_folder(self) -> bool:
        """True for a README, an index or a template: part of its layer, but not an entry in it."""
        return bool(_NOT_ENTRIES.match(self.path.name))

    @cached_property
    def notices(self) -> list[Notice]:
        notices = [Notice("unreadable", self.name, 1, self._problem)] if self._problem else []
        notices += [Notice("frontmatter", self.name, line, message) for line, message in self.page.problems]
        if self.layer not in _KEPT_AS_IT_CAME and (long := sorted(self.page.long_lines)):
            message = tr(
                "line {line} {too_long}, so it is only shown and searched",
                line=long[0] + 1,
                too_long=too_long(len(long) - 1),
            )
            notices.append(Notice("budget", self.name, long[0] + 1, message))  # a warning: it may be a picture
        if self.sensitivity is Sensitivity.UNREADABLE:
            notices.append(
                Notice("sensitivity", self.name, 1, tr("its sensitivity tag is unknown, so it counts as PRIVATE"))
            )
        return notices

    @cached_property
    def tokens(self) -> int:
        return estimate(self.page.text)

    @cached_property
    def word_count(self) -> int:
        return count_words(self.page.text)

    @cached_property
    def stated_date(self) -> date | None:
        """The date in the file's name, header or opening lines."""
        return next(filter(None, (find_date(place[:300]) for place in self._places_for_a_date() if place)), None)

    def _places_for_a_date(self) -> Iterator[str | None]:
        page = self.page
        yield self.path.name
        yield from map(page.meta.get, _DATE_KEYS)
        opening = page.visible_lines(page.body_start, page.body_start + _OPENING_LINES) if self.is_prose else []
        yield from filter(_DATE_LABEL.search, (line[:300] for line in opening))

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(max(0, self.file.modified_ns) / 1e9, UTC).astimezone()


def _read(file: MemoryFile) -> tuple[Decoded, str]:
    """Return a file's text within the size limits, and what went wrong, if anything."""
    if file.name.endswith(ORIGINALS_SUFFIX):
        return Decoded("", binary=True), ""
    try:
        with open(file.path, "rb", DEFAULT_BUFFER_SIZE) as stream:  # naming a size spares a system call
            content = stream.read(min(file.size + 65_536, limits.FILE_BYTES))
    except OSError as error:
        return Decoded(""), tr("cannot be read: {cause}", cause=cause(error))
    decoded = decode_cached(content)
    if decoded.binary:
        return Decoded("", binary=True), tr("holds binary data, which is not shown")
    if beyond := excess(file.size, decoded.text):
        return Decoded(readable_part(decoded.text)), tr("{beyond}; only its start is shown and searched", beyond=beyond)
    return decoded, decoded.problem


def _title(page: Markdown, file: MemoryFile) -> str:
    """Return the title from the header, the first heading or the file's name."""
    first = page.sections[0] if page.sections else None
    heading = first.title if first and first.level == 1 and page.kinds[first.start] is Kind.HEADING else ""
    keys = ("title", "name") if file.layer in (Layer.SKILL, Layer.NOTES, Layer.PERSONAL) else ("title",)
    stated = next(filter(None, map(page.meta.get, keys)), "")
    fallback = page.meta.get("category") or page.meta.get("trigger") or file.path.name.removesuffix(".md")
    return shorten(plain((stated or heading)[:1000]) or fallback, 120)
