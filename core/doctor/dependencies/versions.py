"""Whether a version that the memory states is within the range that a manifest asks for."""

import re

Version = tuple[int, ...]


def allows(wanted: str, stated: str, *, or_newer: bool = False) -> bool:
    """True if an npm or Python range allows a version, as finely as that is stated: `19` agrees with `^19.1.0`."""
    own = _parse_version(stated)
    ranges = (re.findall(r"([<>=!~^]*)\s*v?(\d+(?:\.\d+)*)", each) for each in wanted.split("||"))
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
        return operator == "!=" or own >= edge
    fixed = min(size, {"^": 1 + (bound[0] == 0), "~": 2, "~=": max(1, len(bound) - 1)}.get(operator, size))
    return (own[:fixed] == edge[:fixed] and own >= edge) or (or_newer and own <= edge)


def _parse_version(version: str) -> Version:
    return tuple(int(part[:9]) for part in version.split("."))
