"""A document as blocks that each know their source lines. Cutting is cheap; styling waits until one is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from rich.console import Console
from rich.text import Text

from lamina.core.text.markdown import BULLET, RULE, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.tui.widgets import paint
from lamina.tui.widgets.inline import code, inline
from lamina.tui.widgets.table import Table

_LONGEST_BLOCK = 3_000
# A line this long that is followed by plain text was wrapped by an editor, not ended by its author.
_HARD_WRAPPED = 60
_OPENS_SOMETHING = regex(r"\s*(?:\*\*|[|>\[<]|[\w ]{1,20}: )")


class Form(Enum):
    """How a block is drawn."""

    TEXT = auto()
    BLANK = auto()
    HEADING = auto()
    CODE = auto()
    QUIET = auto()
    LABEL = auto()
    RULE = auto()
    ROW = auto()
    SOURCE = auto()


@dataclass(slots=True)
class Block:
    """A piece of a document that is drawn as one: a paragraph, a heading, a table row or a line of code."""

    form: Form
    start: int
    stop: int
    source: str
    level: int = 0
    """A heading's level, a row's number in its table, or the width of the line numbers in the source view."""
    language: str = ""
    table: Table | None = None
    link: str | None = None
    """The file that Enter opens."""
    link_line: int = 1

    @property
    def selectable(self) -> bool:
        return self.form not in (Form.BLANK, Form.RULE, Form.LABEL)

    def lines(self, width: int, console: Console, fold_mark: str = "") -> list[Text]:
        if self.form is Form.BLANK:
            return [Text()]
        if self.form is Form.RULE:
            return [paint.text(("─" * width, "rule"))]
        if self.form is Form.LABEL:
            rule = f" {'─' * (width - len(self.source) - 4)}"
            return [paint.text(("── ", "rule"), (self.source, "muted"), (rule, "rule"))]
        if self.form is Form.HEADING:
            heading = inline(self.source)
            heading.stylize("heading" if self.level < 3 else "subheading")
            return paint.wrapped(heading, width, console, paint.muted(fold_mark))
        if self.form is Form.SOURCE:
            number = paint.muted(f"{self.start + 1:>{self.level}} ")
            return paint.wrapped(code(self.source, self.language), width, console, number)
        if self.form is Form.CODE:
            lines = paint.wrapped(code(self.source, self.language), width, console, Text(" "))
            for line in lines:
                line.style = "code.block"
            return lines
        if self.form is Form.QUIET:
            return paint.wrapped(paint.muted(self.source), width, console)
        if self.table and (widths := self.table.widths(width)):
            return self.table.lines(self.level, widths, console)
        return self._paragraph_lines(width, console)

    def _paragraph_lines(self, width: int, console: Console) -> list[Text]:
        if bullet := BULLET.match(self.source):
            box = (bullet[3] or "").strip().lower()
            marker = {"[x]": "☑", "[ ]": "☐"}.get(box) or (bullet[2] if bullet[2][0].isdigit() else "•")
            first = paint.text(bullet[1], (f"{marker} ", "success" if box == "[x]" else "muted"))
            return paint.wrapped(inline(self.source[bullet.end() :]), width, console, first)
        body = self.source.lstrip()
        indent = paint.text(self.source[: len(self.source) - len(body)])
        if body.startswith(">"):
            edge = paint.text(indent, ("▎ ", "rule"))
            return paint.wrapped(inline(body[1:].lstrip()), width, console, edge, edge)
        return paint.wrapped(inline(body), width, console, indent)


def source_blocks(page: Markdown, language: str = "") -> list[Block]:
    digits = len(str(len(page.lines)))
    blocks = (Block(Form.SOURCE, index, index + 1, line, digits, language) for index, line in enumerate(page.lines))
    return [piece for block in blocks for piece in _split_if_huge(block)]


def formatted_blocks(page: Markdown) -> list[Block]:
    blocks: list[Block] = []
    sections = {section.start: section for section in page.sections}
    language = ""
    for index, (line, kind) in enumerate(zip(page.lines, page.kinds, strict=True)):
        last = blocks[-1] if blocks else None
        if kind is Kind.FENCE:
            language = (line.strip(" \t`~-*").split() or [""])[0]
        elif kind is Kind.CODE:
            blocks.append(Block(Form.CODE, index, index + 1, line, language=language))
        elif kind is Kind.HEADING:
            if last and last.form is not Form.BLANK:
                blocks.append(Block(Form.BLANK, index, index, ""))
            section = sections[index]
            blocks.append(Block(Form.HEADING, index, section.stop, section.title, section.level))
        elif kind in (Kind.HEADER, Kind.COMMENT):
            if line.rstrip() != "---" and not line.startswith("<!-- lamina:"):  # Lamina's own marks say nothing
                blocks.append(Block(Form.QUIET, index, index + 1, line))
        elif kind is Kind.UNDERLINE or not line.strip():
            if last and last.form not in (Form.BLANK, Form.HEADING):
                blocks.append(Block(Form.BLANK, index, index + 1, ""))
        elif RULE.match(line):
            blocks.append(Block(Form.RULE, index, index + 1, line))
        elif line.lstrip().startswith("|"):
            table = last.table if last and last.table else Table()
            table.rows.append(line)
            blocks.append(Block(Form.ROW, index, index + 1, line, level=len(table.rows), table=table))
        elif (
            last
            and last.form is Form.TEXT
            and last.stop == index
            and _continues_wrapped_line(page.lines[index - 1], line)
        ):
            last.source, last.stop = f"{last.source} {line.strip()}", index + 1
        else:
            blocks.append(Block(Form.TEXT, index, index + 1, line))
    return [piece for block in blocks for piece in _split_if_huge(block)]


def _continues_wrapped_line(previous: str, line: str) -> bool:
    wrapped_by_an_editor = _HARD_WRAPPED <= len(previous) <= 130 and not previous.endswith(("  ", "\\", ":"))
    return wrapped_by_an_editor and not BULLET.match(line) and not _OPENS_SOMETHING.match(line)


def _split_if_huge(block: Block) -> Iterator[Block]:
    """Yield the block, in pieces if it is very long: one giant line costs as much to draw as a document."""
    if len(block.source) <= _LONGEST_BLOCK:
        yield block
        return
    form = block.form if block.form in (Form.CODE, Form.SOURCE, Form.QUIET) else Form.TEXT
    for position in range(0, len(block.source), _LONGEST_BLOCK):
        yield Block(form, block.start, block.start + 1, block.source[position : position + _LONGEST_BLOCK], block.level)
