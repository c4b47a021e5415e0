"""Finds the versions that the memory states and a manifest's range rules out."""

import re
from collections.abc import Iterator

from lamina.core.doctor.claims import Claim
from lamina.core.doctor.dependencies.manifests import Pin, name_key, pins_by_name
from lamina.core.doctor.dependencies.mismatch import Mismatch
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.workspace import git

Version = tuple[int, ...]

_WORD = r"@?[A-Za-z][\w./-]*+"
_STATED = regex(
    rf"(?a)(?<![\w/@.-])(?P<name>(?:{_WORD} ){{0,2}}{_WORD})[`*]{{0,4}}"
    r"(?P<gap>:?\**\s+\(?(?:version )?|@|==| *\| *)[`*]{0,2}"
    r"(?P<floor>>= ?|≥ ?)?(?P<mark>[v^~])?(?P<version>\d{1,4}(?:\.\d+){0,2})"
    r"(?:\.x)?+(?P<open>\+| or (?:newer|later|higher)| o superior)?+"
    r"(?![\w%]|(?:[.,:/–-]| / )\d|-\w"
    r"| ?(?:ms|s|[KMG]B|sec\w*|min\w*|times|tests|files|lines|workers|errors?|warnings?)\b)"
)


def version_mismatches(memory: Memory, claim: Claim) -> Iterator[Mismatch]:
    """Yield a mismatch for each package whose stated version no manifest allows."""
    if claim.language is not None or not pins_by_name(memory) or not re.search(r"\d", claim.text):
        return
    for match in _STATED.finditer(claim.text):
        name, pins = _package_named(memory, match["name"].split())
        stated, or_newer = match["version"], bool(match["open"] or match["floor"])
        if not pins or any(allows(pin.wanted, stated, or_newer=or_newer) for pin in pins):
            continue
        says_since_when = or_newer and claim.text[: match.end("name") - len(name)].endswith("(")
        if _is_a_version(match, name, pins[0]) and not says_since_when and not _is_a_server(memory, name.lower()):
            package, wanted, source = pins[0]
            old = claim.text[match.end("name") - len(name) : match.end("version")]
            new = "" if wanted.startswith(("<", "!")) else old.removesuffix(stated) + lowest_in(wanted, stated)
            yield Mismatch(
                tr(
                    "says {name} {stated}, but {source} asks for {wanted}",
                    name=name,
                    stated=stated,
                    source=source,
                    wanted=wanted,
                ),
                package,
                old,
                new,
            )


def _is_a_version(match: re.Match[str], name: str, pin: Pin) -> bool:
    """True for "Express 4", and not for a count, as in "click 3 buttons" or "Vitest 120"."""
    if "." in match["version"] or match["mark"] or match["floor"] or match["gap"] in ("@", "=="):
        return True
    is_in_reach = 0 < int(match["version"]) <= int(lowest_in(pin.wanted, "0")[:9]) + 1
    return is_in_reach and "(" not in match["gap"] and (not name.islower() or "`" in match[0])


@once
def _is_a_server(memory: Memory, name: str) -> bool:
    """True if the project connects to something of this name. Its version is not that of its client package."""
    as_a_driver = f"+{name}://"  # as in `postgresql+psycopg://`
    signs = [f"{name}://", f"{name}+srv://", f"image: {name}:"]
    return bool(git.found_in_code(memory.root, signs)) and not git.found_in_code(memory.root, [as_a_driver])


def _package_named(memory: Memory, words: list[str]) -> tuple[str, list[Pin]]:
    """Return the longest package name that these words end in, with its pins."""
    known = pins_by_name(memory)
    for start in range(len(words)):
        if pins := known.get(name_key(name := " ".join(words[start:]))):
            # After another package's name, a word may be the end of a longer name, as in "Vue Router".
            if start and name_key(words[start - 1]) in known:
                break
            return name, [pin for pin in pins if pin.wanted]
    return "", []


def allows(wanted: str, stated: str, *, or_newer: bool = False) -> bool:
    """True if a range allows a version, or a compatible one: `19` and `19.0.2` both agree with `^19.1.0`."""
    own = _parse_version(stated)[:2]
    ranges = (re.findall(r"([<>=!~^]*)\s*v?(\d+(?:\.\d+)*)", each) for each in re.split(r"\|+", wanted))
    return " - " in wanted or any(
        all(_meets_version_bound(own, operator, _parse_version(bound), or_newer) for operator, bound in clauses)
        for clauses in ranges
    )


def lowest_in(wanted: str, like: str) -> str:
    """Return the first version that a range names, with as many parts as `like` has."""
    return ".".join(re.findall(r"\d+(?:\.\d+)*", wanted)[0].split(".")[: like.count(".") + 1])


def _meets_version_bound(own: Version, operator: str, bound: Version, or_newer: bool) -> bool:
    size = min(len(own), len(bound))
    own, edge = own[:size], bound[:size]
    if operator.startswith("<"):
        return own < edge or (own == edge and (operator == "<=" or any(bound[size:])))
    if operator.startswith((">", "!")):
        return operator == "!=" or or_newer or own >= edge
    all_but_last = max(1, len(bound) - 1)
    fixed = min(size, {"^": 1 + (bound[0] == 0), "~": 2, "~=": all_but_last, "~>": all_but_last}.get(operator, size))
    return own[:fixed] == edge[:fixed] or (or_newer and own <= edge)


def _parse_version(version: str) -> Version:
    return tuple(int(part[:9]) for part in version.split("."))
