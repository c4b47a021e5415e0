"""The Markdown files whose text a search or a shell command put before Claude, as a Read would have."""

import os
import posixpath
from collections.abc import Iterator

from lamina.core.text.regex import regex
from lamina.core.text.words import word_set
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_SUFFIX = r"\.(?i:" + "|".join(suffix[1:] for suffix in MARKDOWN_SUFFIXES) + ")"
_MENTION = regex(rf"({_SUFFIX})(?::|-\d+-|\n\d+[:-]| <==|(?=\n@@))")
# As grep, head and git put a file's name before its text, and as an agent cites it. A bare list of names shows no text.
_LABEL = regex(r"(?:==> |\+\+\+ b/)?((?:[A-Za-z]:)?[^:]+)")
_WORD_BREAK = regex(r"[\s`'\"(\[:]")
_HERE_DOCUMENT = regex(r"(?s)(<<-?\s*['\"]?(\w+)['\"]?[^\n]*)(.*?)(?:\n[ \t]*+\2\b|$)")
_TOKEN = regex(r"""[;|&\n()`]|>+|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\ |[^\s;|&()`<>"'])+""")
_QUOTED_NAME = regex(rf"""["']([\w./~-]{{1,300}}{_SUFFIX})\\?["']""")
_NAMES_ONLY = word_set(
    "ls echo printf wc stat test [ [[ touch rm mkdir chmod du file tree find fd "
    "dir gci get-childitem test-path remove-item write-host write-output"
)
_PRINTS_FILES = word_set("cat head tail sed awk less more bat nl tac cut sort uniq strings for type gc get-content")
_GIT_NAMES_ONLY = word_set("add rm status check-ignore ls-files commit")
_HIDES_NAMES = regex(r"(?:e?grep (?:.* )?-[a-zA-Z]*h|rg (?:.* )?-[a-zA-Z]*I|.* --no-filename)")
_LONGEST_COMMAND, _LONGEST_NAME = 20_000, 300


def shown_in(output: str) -> list[str]:
    """Return the Markdown files whose text appears in a command's output, by the names printed beside it."""
    names = []
    for mention in _MENTION.finditer(output):
        start = max(0, mention.start() - _LONGEST_NAME)
        line = output[start : mention.start()].rpartition("\n")[2] + mention[1]
        if label := _LABEL.fullmatch(line):
            names.append(label[1])
        if output[mention.end() : mention.end() + 1].isdigit():
            names.append(_WORD_BREAK.split(line)[-1])
    return list(dict.fromkeys(names))


def shown_by(command: str) -> Iterator[str]:
    """Yield the Markdown paths and patterns that a shell command may print. `**` stands for all of a folder."""
    if not (_has_markdown_suffix(command) or "*" in command or "grep " in command or "rg " in command):
        return
    folder, words = "", list[str]()
    command = command[:_LONGEST_COMMAND]
    # A here-document is prose or a program, so only a quoted name in it is a file.
    yield from (name for *_, body in _HERE_DOCUMENT.findall(command) for name in _QUOTED_NAME.findall(body))
    for token in [*_TOKEN.findall(_HERE_DOCUMENT.sub(r"\1", command)), ";"]:
        if token not in ";|&\n()`":
            words.append(token)
            continue
        if words[1:] and words[0].lower() in ("cd", "set-location", "sl", "pushd"):
            folder = located(_unquoted(words[1]), folder)
        elif words:
            yield from (located(name, folder) for name in _markdown_operands(words))
        words = []


def located(name: str, folder: str) -> str:
    """Join a name to the folder that a command ran in, as a normalised path with `/`."""
    if name == "~" or name.startswith("~/"):
        name = os.path.expanduser("~").encode("utf-8", "replace").decode() + name[1:]  # stored text is valid Unicode
    name, folder = name.replace("\\", "/"), folder.replace("\\", "/")
    return posixpath.normpath(name if name[1:2] == ":" else posixpath.join(folder, name))


def _has_markdown_suffix(text: str) -> bool:
    lowered = text.lower()
    return any(suffix in lowered for suffix in MARKDOWN_SUFFIXES)


def _markdown_operands(words: list[str]) -> Iterator[str]:
    """Yield the Markdown files and globs that one simple command may print."""
    if words[0].lower() in _NAMES_ONLY or (words[0] == "git" and _GIT_NAMES_ONLY.intersection(words[1:2])):
        words = next((words[at:] for at, word in enumerate(words) if word.startswith(">")), [])
    hides_names = _HIDES_NAMES.match(" ".join(words))
    operands = [word for word in words[1:] if not word.startswith("-")]
    for word in ",".join(operands).split(","):  # PowerShell lists files with commas
        name = _unquoted(word)
        if "*" in name:
            if name == word and (hides_names or words[0].lower() in _PRINTS_FILES):  # a quoted pattern is not expanded
                yield name
            yield from _QUOTED_NAME.findall(word)
        elif name.lower().endswith(MARKDOWN_SUFFIXES):
            yield name.rpartition(":")[2] if words[0] == "git" else name
        else:
            yield from _QUOTED_NAME.findall(word)
    if hides_names:
        yield from (f"{_unquoted(word)}/**" for word in operands[1:])


def _unquoted(word: str) -> str:
    return word.replace("\\ ", " ").replace('"', "").replace("'", "")
