"""Repairing the header of a merged file, which may have a key twice when both sides' lines are kept."""

from collections import defaultdict
from collections.abc import Sequence

from lamina.core.layers.notes.text import with_tag
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import splice

_KEY_AND_VALUE = regex(r"""(\s*)["']?([\w-]+)["']?\s*:\s*[^\s|>]""")
_TAG = "sensitivity"


def tagged(text: str, level: Sensitivity) -> str:
    """Return the text with this sensitivity tag. An unreadable tag is written as PRIVATE."""
    return with_tag(text, Sensitivity.PRIVATE if level is Sensitivity.UNREADABLE else level)


def with_each_key_once(text: str, versions: Sequence[str]) -> str:
    """Remove header keys that a merge doubled. The stricter tag stays; any other second value becomes a comment."""
    page, sides = Markdown(text), [_keys(Markdown(version)) for version in versions]
    doubled = {key: at for key, at in _keys(page).items() if at[1:] and not any(side[key][1:] for side in sides)}
    for index, key in sorted(((index, key) for key, at in doubled.items() for index in at[1:]), reverse=True):
        is_said = key == _TAG or page.lines[index] == page.lines[doubled[key][0]]
        text = splice(text, index, index + 1, [] if is_said else [f"# {page.lines[index]}"])
    return tagged(text, sensitivity_of(page)) if _TAG in doubled else text


def _keys(page: Markdown) -> dict[str, list[int]]:
    """Return the lines of each top-level header key that has its value beside it, and of the tag at any depth."""
    found = defaultdict(list)
    for index in range(1, page.body_start - 1):
        if (match := _KEY_AND_VALUE.match(page.lines[index])) and (not match[1] or match[2].lower() == _TAG):
            found[match[2].lower()].append(index)
    return found
