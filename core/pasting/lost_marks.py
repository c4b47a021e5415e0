"""Puts back the list marks, fences and table rules of a section that was copied off a web page as plain text."""

from textwrap import dedent

from lamina.core.pasting.chat import is_courtesy
from lamina.core.pasting.evidence import without_marks
from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex

_LANGUAGES = (
    "python|javascript|typescript|java|bash|shell|sql|json|yaml|toml|html|css|cpp|csharp|rust|ruby|php|kotlin|swift"
    "|haskell|matlab|octave|latex|powershell|plaintext"
)
_LABEL = regex(rf"({_LANGUAGES}|c|r|go|sh|js|ts|py|jsx|tsx|text|diff|xml|ini|c\+\+)(?:Copy|Copiar)?\s*$")
# The page sets a block's language right before its first line.
_GLUED_LABEL = regex(rf"((?>{_LANGUAGES}))(?:Copy|Copiar)?(?=  |[A-Za-z#/<{{\[$-])(?!ic\b)")
_WORDS = r"(?:[^\W\d_]+[,:;]? ){%d}[^\W\d_]{2}"
_THREE_WORDS, _FOUR_WORDS = regex(_WORDS % 2), regex(_WORDS % 3)
_SURELY_CODE = regex(
    r"\s|#|//|--|/\*|>>>|\$ |[A-Z]{3,} (?![a-z]+ [a-z]+ [a-z]+ )|.*[;{}]$|(?:for|if|while|def|class) .*:$"
)
_SYMBOLS = regex(r"[=≤≥≈∑∫\\]|\w\(.*\)[:;]?$|[;{}]$|^[\[|(⎡⎢⎣│].*[\]|)⎤⎥⎦│]$")
_DETAIL = regex(r"(?i)(?:mistake|correction|fix|why|example|error|corrección|solución|ejemplo|por qué|causa|cause):")
_LONGEST_SUBHEADING, _LINES_AHEAD = 5, 30


def with_list_marks(lines: list[str], *, is_last: bool, lists_are_tight: bool) -> list[str]:
    """Return a section as a Markdown list, with an item for each line of prose and all that belongs to it."""
    page, marked, at = Markdown("\n".join([*lines, ""])), list[str](), 0
    is_nested = follows_a_block = False
    while at < len(lines):
        line, words = lines[at].rstrip(), without_marks(lines[at]).strip()
        after_a_blank = at > 0 and not lines[at - 1].strip()
        if not line:
            at += 1
            continue
        if block := _block_at(page, at, has_an_item=bool(marked)):
            at, follows_a_block = block[0], True
            marked += ["", *(f"  {each}" if marked else each for each in block[1]), ""]
            continue
        rest = [each for each in lines[at + 1 : at + _LINES_AHEAD] if each.strip()]
        announced = bool(marked) and without_marks(marked[-1]).endswith(":")
        is_nested = (announced and after_a_blank) or (is_nested and not after_a_blank)
        stands_apart = lists_are_tight and after_a_blank and not follows_a_block and not is_nested and words == line
        if words.upper().startswith("[LEARN"):
            marked += ["", line]
        elif (
            marked and (not words or (follows_a_block and words[0].islower() and words[-1] != ":" and _goes_on(words)))
        ) or _adds_a_detail(words, marked):
            marked.append(f"  {line.strip()}")
        elif is_last and marked and words == line and len(rest) < 3 and is_courtesy(words) and _only_remarks(rest):
            marked += ["", line]
        elif stands_apart and rest and _is_a_subheading(words) and not lines[at + 1].strip():
            marked += ["", f"**{words}**", ""]
        elif stands_apart and is_last and marked and _only_remarks(rest):
            marked += ["", line]
        else:
            marked.append(f"{'  ' * (is_nested or announced)}- {line.strip()}")
        at, follows_a_block = at + 1, False
    return marked


def with_block_marks(lines: list[str]) -> list[str]:
    """Return a section that kept its bullets, with the code and tables between them marked."""
    page, marked, at = Markdown("\n".join([*lines, ""])), list[str](), 0
    while at < len(lines):
        is_loose = lines[at][:1].strip() and not BULLET.match(lines[at]) and not page.is_fenced(at)
        if is_loose and (block := _block_at(page, at, has_an_item=True)):
            at, marked = block[0], [*marked, "", *block[1], ""]
        else:
            marked.append(lines[at])
            at += 1
    return marked


def _block_at(page: Markdown, at: int, *, has_an_item: bool) -> tuple[int, list[str]] | None:
    """Return where the code, formula or table that starts at this line stops, and its lines as Markdown."""
    lines, line = page.lines, page.lines[at]
    if page.kinds[at] is Kind.FENCE:
        stop = next((end + 1 for end in range(at + 1, len(lines)) if page.kinds[end] is Kind.FENCE), len(lines))
        return stop, lines[at:stop]
    for separator in "\t|":
        stop = next((end for end in range(at, len(lines)) if separator not in lines[end].rstrip()[1:]), len(lines))
        if stop - at > 1 and separator == "\t":
            rows = [[cell.strip().replace("|", r"\|") for cell in each.split("\t")] for each in lines[at:stop]]
            width = max(map(len, rows))
            rows.insert(1, ["---"] * width)
            return stop, [f"| {' | '.join([*row, *[''] * (width - len(row))])} |" for row in rows]
        if stop - at > 1 and line.startswith("|"):
            return stop, lines[at:stop]
    label = _LABEL.match(line) or _GLUED_LABEL.match(line)
    is_unlabelled = has_an_item and _SYMBOLS.search(line) and line == without_marks(line) and not _is_prose(line)
    if not label and (not is_unlabelled or (_THREE_WORDS.search(line) and not _SURELY_CODE.match(line))):
        return None
    ends = (end for end in range(at + 1, len(lines)) if _ends_code(lines[end - 1], lines[end]))
    stop = next(ends, len(lines))
    code = dedent("\n".join([line[label.end() :] if label else line, *lines[at + 1 : stop]])).strip("\n").split("\n")
    if not label and len(code) == 1:
        return stop, code
    return (stop, [f"```{label[1] if label else ''}", *code, "```"]) if any(code) else None


def _ends_code(before: str, line: str) -> bool:
    """True if this line is no longer code: it is prose, an item or another block, or evidence came before it."""
    return (
        _is_prose(line)
        or line.startswith(("- ", "• ", "* "))
        or bool(_LABEL.match(line))
        or before != without_marks(before)
    )


def _is_prose(line: str) -> bool:
    """True for a line that reads as a sentence, and not as code or a formula."""
    words = without_marks(line).rstrip()
    if not words or line.upper().startswith("[LEARN") or ("\t" in line.strip() and not line[0].isspace()):
        return bool(line.strip())
    if words.endswith(".") and _FOUR_WORDS.search(words) and not set(words) & set("#/") and not line[0].isspace():
        return True
    if _SURELY_CODE.match(words):
        return False
    if words[0].isupper() or words[0] in "¿¡":
        return bool(_THREE_WORDS.search(words.partition(" #")[0])) or (" " in words and not _SYMBOLS.search(words))
    return words.endswith((".", "!", "?")) and bool(_THREE_WORDS.search(words.partition(" #")[0]))


def _goes_on(words: str) -> bool:
    """True if a line starts with a plain word in lower case, as the rest of a sentence does, and not with a name."""
    return words.partition(" ")[0].rstrip(",").isalpha()


def _is_a_subheading(words: str) -> bool:
    return len(words.split()) <= _LONGEST_SUBHEADING and words[0].isupper() and words[-1].isalnum()


def _only_remarks(lines: list[str]) -> bool:
    return all(line.upper().startswith("[LEARN") or is_courtesy(line) for line in lines)


def _adds_a_detail(words: str, marked: list[str]) -> bool:
    """True for a line such as "Fix: …", unless the item before it opened with the same label."""
    item = next((line.removeprefix("- ") for line in reversed(marked) if line[:1].strip()), "")
    return bool(item and (label := _DETAIL.match(words)) and not item.startswith(label[0]))
