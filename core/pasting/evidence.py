"""Carries each line's quotation through the reading of an answer, as a numbered mark at the line's end."""

from lamina.core.text.regex import regex

_EVIDENCE = regex(
    r"""(?i)(?:^[\s>*_+•-]*+|\s[(*_—–-]{0,4}\s?)(?:evidence|evidencia)[*_]*\s?[:：][*_]*\s*[*_]?["“«„'‘](.*)["”»“'’]"""
    r"""(?: \([^()]{1,60}\))?[)*_.\s]*$"""
)
# Characters for private use.
_MARK = regex("\ue000(\\d+)\ue001")
_MARK_ALONE = regex("\\s*\n[ \t]*(?:\ue000\\d+\ue001)+(?=\n|$)")
_CLOSES_A_BLOCK = ("```", "~~~", "|", "$$", "\\]")
_LONGEST_LINE = 4_000


def with_evidence_marked(lines: list[str]) -> tuple[list[str], list[str]]:
    """Take the quotations out, and leave each one's number at the end of the line that it supports."""
    kept: list[str] = []
    quotes: list[str] = []
    for line in (_MARK.sub("", each) for each in lines):
        evidence = _EVIDENCE.search(line) if "viden" in line and len(line) < _LONGEST_LINE else None
        if evidence is None or evidence.start():
            kept.append(line[: evidence.start()].rstrip() if evidence else line)
        while evidence and kept and not kept[-1].strip():
            kept.pop()
        if evidence and kept and not kept[-1].startswith("#"):
            if kept[-1].rstrip().endswith(_CLOSES_A_BLOCK):
                kept += ["", "  "]
            kept[-1] = f"{kept[-1].rstrip() or '  '}\ue000{len(quotes)}\ue001"
            quotes.append(evidence[1].replace('\\"', '"'))
    return kept, quotes


def without_marks(text: str) -> str:
    return _MARK.sub("", _MARK_ALONE.sub("", text)) if "\ue000" in text else text


def quote_in(marked: str, quotes: list[str]) -> str:
    return " … ".join(quotes[int(number)] for number in _MARK.findall(marked))
