"""Cuts a section into items, each with the code, formulas, tables and details that belong to it."""

from dataclasses import dataclass
from textwrap import dedent

from lamina.core.layers.lessons.blocks import Block, Form
from lamina.core.layers.lessons.wording import label_of, names_a_part
from lamina.core.pasting.evidence import without_marks
from lamina.core.pasting.tidying import FORMULA_FENCE
from lamina.core.text.editing import bullets
from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex

_LESSON = regex(r"(?i)(?P<opens>[*_]{0,3})\\?\[LEARN(?::\s*(?P<category>[^\]\\]{1,60}))?\\?\](?P<closes>[*_]*):?\s*")
_SUBHEADING = regex(r"(?:\d+[.)] )?\*\*([^*\n]{1,80})\*\*:?")
_LONGEST_LEAD_IN = 60
_DETAILS = ("error", "correccion", "example", "ejemplo")


@dataclass
class Passage:
    """A list item or a paragraph, with all that belongs to it."""

    text: str
    is_listed: bool = False
    is_ticked: bool = False
    is_after_a_rule: bool = False

    @property
    def lesson(self) -> str:
        """The passage as a `[LEARN]` line in its plain form, or "" if it is none."""
        if not (tag := _LESSON.match(self.text)) or not (rule := self.text[tag.end() :]):
            return ""
        if tag["opens"] and not tag["closes"]:
            rule = rule.replace(tag["opens"], "", 1)
        return f"[LEARN:{tag['category'].strip()}] {rule}" if tag["category"] else f"[LEARN] {rule}"

    @property
    def subheading(self) -> str:
        """Its words, if it is only a line in bold."""
        bold = _SUBHEADING.fullmatch(self.text)
        return bold[1].rstrip(":") if bold and not self.is_listed and not self.lesson else ""


def passages(page: Markdown, blocks: list[Block]) -> list[Passage]:
    """Join a section's blocks into passages."""
    found: list[Passage] = []
    previous, lead_in, is_after_a_rule, takes_the_list = Form.RULE, "", False, False
    marker = ""
    for block in blocks:
        text, last = _text_of(page, block), found[-1] if found and previous is not Form.RULE else None
        bullet = BULLET.match(page.lines[block.start]) if block.form is Form.ITEM else None
        new = Passage(text, bool(bullet), bool(bullet and "x" in (bullet[3] or "").lower()), is_after_a_rule)
        if block.form is Form.QUOTE and (quoted := _quoted_lessons(text)):
            found += quoted
        elif block.form is Form.RULE:
            is_after_a_rule, lead_in = True, ""
        elif last is None or new.lesson or last.subheading or new.subheading:
            found.append(new)
            lead_in, takes_the_list = "", False
        elif bullet:
            takes_the_list = takes_the_list and bullet[2][-1] == marker
            marker = bullet[2][-1]
            if previous is Form.PARAGRAPH and not last.is_listed and last.text.rstrip("*").endswith(":"):
                is_a_label = len(last.text) <= _LONGEST_LEAD_IN and not bullet[2][0].isdigit() and not last.lesson
                lead_in, takes_the_list = (found.pop().text if is_a_label else ""), not is_a_label
            if takes_the_list or (last.lesson and not last.is_listed and names_a_part(label_of(text))):
                first, *rest = bullets([text])
                last.text += "\n".join(["", f"{bullet[2]}{first[1:]}", *rest])
            else:
                new.text = f"{lead_in} {text}".lstrip()
                found.append(new)
        elif _belongs_to(last, block.form, text, previous):
            last.text += f"\n{text}" if last.lesson and previous is block.form is Form.PARAGRAPH else f"\n\n{text}"
        else:
            found.append(new)
            lead_in, takes_the_list = "", False
        previous = block.form
    return found


def _belongs_to(last: Passage, form: Form, text: str, previous: Form) -> bool:
    """True for code, a formula, a table or a quotation, and for a paragraph that only goes on from the last."""
    if form in (Form.CODE, Form.TABLE, Form.QUOTE) or not without_marks(text).strip():
        return True
    label = label_of(text)
    is_a_detail = (names_a_part(label) or label.strip() in _DETAILS) and label != label_of(last.text)
    is_a_formula = text.startswith("$") and text.rstrip(".,").endswith("$")
    goes_on = previous in (Form.CODE, Form.TABLE) and text[0].islower()
    return is_a_detail or is_a_formula or goes_on or last.text.rstrip("*").endswith(":")


def _quoted_lessons(text: str) -> list[Passage]:
    lines = [Passage(words) for line in text.split("\n") if (words := line.lstrip("> "))]
    return lines if all(each.lesson for each in lines) else []


def _text_of(page: Markdown, block: Block) -> str:
    text = block.text
    if block.form is Form.CODE:
        text = dedent("\n".join(page.lines[block.start : block.stop]))
        if page.kinds[block.start] is not Kind.FENCE:
            text = f"```\n{text}\n```"
    return "\n".join(line for line in text.split("\n") if line.strip() != FORMULA_FENCE)
