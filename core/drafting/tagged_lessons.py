"""The `[LEARN]` blocks in a message. A mention of the tag, a quotation and an example in code are not lessons."""

from collections.abc import Iterator

from lamina.core.drafting.line import DraftLine
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex

_TAG = regex(r"(?i)(?P<opens>[*_]{0,3})(?P<tag>\[LEARN(?::[^\]]{1,60})?\])(?P<closes>[*_]*):?\s*(?P<text>.*)")
_USUAL_START = regex(r"\s*(?:[-*]\s+)?")
_OTHER_START = regex(r"\s*(?:[-*+]|\d{1,3}[.)]|#{1,6})\s+\W*|[^\w>|]*|[^>|].*(?<!e\.g)(?<!i\.e)[.!?。][*_]*\s+")
_ABOUT_THE_TAG = regex(r"(?:tags?|blocks?|lines?|markers?|entries|syntax|is|are|was|means|and|or)\b(?!:)")
_STATES_A_RULE = regex(r".{1,100}?[:：][*_]*(?:\s|$)|[^\sa-z]\S*(?: \S+){2}")
_ITEM = regex(r"(?P<indent>\s*)(?:[-*+]|\d{1,3}[.)])\s+")
_DETAIL = regex(r"(?i)\W*(?:mistake|correction|error|corrección)\W*:")
_LABEL = regex(r"\**[A-Z]\w+\**:")


def tagged_lessons(text: str) -> Iterator[DraftLine]:
    """Yield a draft line for each `[LEARN]` block, with its rule, Mistake and Correction on a line each."""
    page = Markdown(text)
    for index, line in enumerate(page.lines):
        if page.kinds[index] not in (Kind.TEXT, Kind.HEADING) or not (tagged := _TAG.search(line)):
            continue
        if _is_a_lesson(line[: tagged.start()], tagged["tag"], tagged["text"]):
            rule, *details = _with_continuation(page, index, tagged["text"].strip())
            if tagged["opens"] and not tagged["closes"]:
                rule = _without_closing(rule, tagged["opens"])
            inside = tagged["tag"][len("[LEARN") : -1].removeprefix(":").strip()
            tag = f"[LEARN:{inside}]" if inside else "[LEARN]"
            if rule:
                yield DraftLine(Topic.LEARNED, "\n".join([f"{tag} {rule}", *details]))


def _is_a_lesson(before: str, tag: str, text: str) -> bool:
    """True if the tag opens a real lesson, and is not just quoted or talked about."""
    is_quoted = before.count("`") % 2 or before.count('"') % 2 or before.count("“") > before.count("”")
    if is_quoted or _ABOUT_THE_TAG.match(text):
        return False
    if _USUAL_START.fullmatch(before):
        return True
    return bool(_OTHER_START.fullmatch(before) and (":" in tag or _STATES_A_RULE.match(text)))


def _with_continuation(page: Markdown, start: int, rule: str) -> list[str]:
    """Return a lesson's rule and details, read up to a blank line unless a colon or a label shows more follows."""
    parts, own_item = [rule], _ITEM.match(page.lines[start])
    after_a_blank, is_complete = False, page.kinds[start] is Kind.HEADING
    for line, kind in zip(page.lines[start + 1 :], page.kinds[start + 1 :], strict=True):
        if not line.strip():
            after_a_blank = True
            continue
        item, announced = _ITEM.match(line), parts[-1].rstrip("*_").endswith((":", "："))
        words = line[item.end() if item else 0 :].strip()
        is_a_sibling = item and own_item and len(item["indent"]) <= len(own_item["indent"])
        if "[learn" in line.lower():
            break
        if kind is Kind.TEXT and _DETAIL.match(words):
            parts.append(words)
        elif (after_a_blank and not announced) or is_a_sibling or words.endswith("?"):
            break
        elif kind is Kind.CODE or (kind is Kind.FENCE and announced):
            parts[-1] += "" if kind is Kind.FENCE else f"{' ' if announced else '; '}`{line.strip()}`"
        elif kind is not Kind.TEXT or words.startswith(("|", ">", "---")):
            break
        else:
            stop = ";" if item else "." if is_complete or _LABEL.match(words) else ""
            runs_on = announced or not parts[-1] or parts[-1][-1] in ".,;!"
            parts[-1] = f"{parts[-1]}{'' if runs_on else stop} {words}".strip()
        after_a_blank = is_complete = False
    return parts


def _without_closing(rule: str, emphasis: str) -> str:
    """Remove from the rule the end of emphasis that opened before the tag."""
    at = rule.find(emphasis, 1)
    while at > 0:
        rest = rule[at + len(emphasis) :]
        if not rule[at - 1].isspace() and rest[:1] in " .:," and rule.count("`", 0, at) % 2 == 0:
            return rule[:at] + rest
        at = rule.find(emphasis, at + 1)
    return rule
