"""Reads a header's YAML within the limits, with every value as text: `no` and `1.10` stay what they are."""

from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from lamina.core import limits
from lamina.core.messages import tr

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


class BadYaml(ValueError):
    """A header that cannot be read. Its message continues "its frontmatter"."""


class InvalidYaml(BadYaml):
    def __init__(self, error: Exception) -> None:
        super().__init__(tr("is not valid YAML ({error})", error=getattr(error, "problem", None) or tr("unreadable")))
        self.line: int = mark.line if (mark := getattr(error, "problem_mark", None)) else 0
        """Counted from 0."""


def parse_yaml(source: str) -> dict[str, Any]:
    """Return a header's keys and values, as python-frontmatter reads them."""
    try:
        excess = _excess(source)
        loaded = None if excess else YAMLHandler().load(source, Loader=_LOADER) or {}
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the scanner passes on those of `chr` and `int`
        raise InvalidYaml(_error_without_libyaml(source) or error) from None
    if not isinstance(loaded, dict):
        raise BadYaml(excess or tr("is not a list of keys"))
    return loaded


def _error_without_libyaml(source: str) -> Exception | None:
    """Return the error as PyYAML's own parser words it. A finding's ID comes from those words, and libyaml's differ."""
    try:
        for _ in yaml.parse(source, yaml.BaseLoader):
            pass
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        return error
    return None


def _excess(source: str) -> str:
    """Say which limit the YAML is beyond, without building it; empty if none."""
    if len(source) > limits.HEADER_CHARACTERS:
        return tr("has over {header_characters:,} characters", header_characters=limits.HEADER_CHARACTERS)
    depth = 0
    for event in yaml.parse(source, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            return tr("has a YAML alias (*{anchor}), which Lamina does not expand", anchor=event.anchor)
        if depth > limits.DATA_DEPTH:
            return tr("is nested over {data_depth} levels deep", data_depth=limits.DATA_DEPTH)
    return ""
