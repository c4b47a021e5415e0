"""Real prose to search, and queries to type: cut from the manuals that are installed on this machine."""

import gzip
import os
import random
import re
import string
from datetime import date, timedelta
from pathlib import Path

FILE_SIZE = 5_000
ENOUGH = 50_000_000
# Written prose first. Manual pages, many of them generated, fill what is left.
_MANUALS = (
    ("/usr/share/doc", r"\.(md|rst|txt|pod)(\.gz)?$"),
    ("/usr/share/perl", r"\.pod$"),
    ("/usr/share/vim", r"\.txt$"),
    ("/usr/share/man", r"\.[2-8]\w*(\.gz)?$"),
    ("/usr/share/man", r"\.1\w*(\.gz)?$"),
)
_TROFF_ESCAPE = re.compile(r"\\(?:f[A-Z]|f\(..|f\[\w*\]|\*?\(..|\*.|s[-+]?\d|[&|^:%,/c])")
_FOLDERS = ("journal", "journal", "journal", "memory/knowledge", "memory/project")


def _from_troff(text):
    lines = []
    for line in _TROFF_ESCAPE.sub("", text).replace("\\-", "-").replace("\\ ", " ").split("\n"):
        macro, _, rest = line.partition(" ")
        if macro in (".SH", ".SS"):
            lines.append(f"\n## {rest.strip(chr(34)).capitalize()}\n")
        elif macro in (".B", ".I", ".BR", ".IR"):
            lines.append(rest)
        elif macro in (".PP", ".P", ".TP", ".IP", ".sp"):
            lines.append("")
        elif not line.startswith((".", "'")):
            lines.append(line)
    return "\n".join(lines)


def _manuals():
    for top, pattern in _MANUALS:
        for path in sorted(Path(folder, name) for folder, _, names in os.walk(top) for name in names):
            if re.search(pattern, path.name) and not path.is_symlink() and "changelog" not in path.name.lower():
                try:
                    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
                    text = content.decode()
                except (OSError, ValueError, EOFError):
                    continue
                yield path.name.split(".")[0], _from_troff(text) if top.endswith("man") else text


def pages():
    """Up to 50 MB, as (name, text) of about 5 KB each. No paragraph comes twice, except for headings."""
    found, seen, held, size, total = [], set(), [], 0, 0
    for name, text in _manuals():
        for paragraph in re.split(r"\n\s*\n", text):
            paragraph = paragraph.strip("\n").removeprefix("# ").replace("```", "")
            if paragraph.strip() and len(paragraph) < FILE_SIZE and (paragraph[0] == "#" or paragraph not in seen):
                seen.add(paragraph)
                held.append(paragraph)
                size += len(paragraph) + 2
            if total + size >= (len(found) + 1) * FILE_SIZE:
                found.append((name, "\n\n".join(held)))
                held, size, total = [], 0, total + size
                if total >= ENOUGH:
                    return found
    return found


def write_workspace(root, prose, megabytes):
    """As journal entries and notes. Past the end of the prose, it starts again."""
    (root / ".lamina").mkdir(parents=True)
    for folder in set(_FOLDERS):
        (root / folder).mkdir(parents=True)
    for number in range(megabytes * 1_000_000 // FILE_SIZE):
        (name, text), folder = prose[number % len(prose)], _FOLDERS[number % len(_FOLDERS)]
        day = f"{date(2016, 1, 1) + timedelta(number % 3_650)}-" if folder == "journal" else ""
        (root / folder / f"{day}{name}-{number}.md").write_text(f"# {name}\n\n{text}\n", encoding="utf-8")
    return root


def mistyped(text, chance):
    """One random edit in each of up to two words of five letters or more."""
    words = list(re.finditer(r"[A-Za-z]{5,}", text))
    for match in sorted(chance.sample(words, min(2, len(words))), key=lambda match: -match.start()):
        word, letter = match[0], chance.choice(string.ascii_lowercase)
        at = chance.randrange(len(word) - 1)
        head, this, following, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
        edit = chance.choice([following, letter + following, letter + this + following, following + this])
        text = text[: match.start()] + head + edit + tail + text[match.end() :]
    return text


def queries(prose, count, seed=1):
    """Runs of two to six words from the prose. Every other one is mistyped."""
    chance, found = random.Random(seed), []
    while len(found) < count:
        runs = re.findall(rf"\b[a-z]{{3,}}(?: [a-z]+){{{chance.randint(1, 5)}}}\b", chance.choice(prose)[1])
        if runs:
            run = chance.choice(runs)
            found.append(mistyped(run, chance) if len(found) % 2 else run)
    return found


def keystrokes(query):
    return [query[:length] for length in range(1, len(query) + 1)]
