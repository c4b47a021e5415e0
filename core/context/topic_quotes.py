"""Fitting excerpts into a budget, word for word, each under its source."""

import re
from collections.abc import Iterable
from itertools import pairwise

from lamina.core.context.topic import Excerpt
from lamina.core.convert.converted import fence_for
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import estimate

_GAP = "[…]"
_SHORTEST_PART = 30


def quoted(excerpts: Iterable[Excerpt], heading: str, tokens: int, said: str = "") -> str:
    """Render the best excerpts that fit the budget, by source, without any that `said` or a better one has."""
    groups: dict[tuple[str, str], list[Excerpt]] = {}
    costs: dict[tuple[str, str], int] = {}
    left, seen, said = tokens - estimate(heading), set(), _without_bullets(said)
    for excerpt in excerpts:
        key, bare = (excerpt.source, excerpt.heading), _without_bullets(excerpt.text)
        if bare in seen or (len(bare) > _SHORTEST_PART and bare in said) or f"\n{bare}\n" in said:
            continue
        if not groups:
            excerpt = _shortened(excerpt, left)
        if estimate(excerpt.text) <= left:
            group = sorted([*groups.get(key, ()), excerpt], key=lambda each: each.line)
            if (more := estimate(_render_excerpt_group(group)) - costs.get(key, 0)) <= left:
                groups[key], costs[key], left = group, costs.get(key, 0) + more, left - more
                seen.add(bare)
    sources = list(dict.fromkeys(source for source, _ in groups))
    ordered = sorted(groups.values(), key=lambda group: (sources.index(group[0].source), group[0].line))
    return heading + "".join(map(_render_excerpt_group, ordered)) if groups else ""


def _without_bullets(text: str) -> str:
    """Return the text without bullets and indents, for comparing it with the rest of the context."""
    return re.sub(r"(?m)^[ \t]*(?:[-*+] +)?|[ \t]+$", "", text)


def _shortened(excerpt: Excerpt, tokens: int) -> Excerpt:
    """Cut an excerpt until it fits in this many tokens."""
    whole = excerpt.text
    size = len(whole)
    while size > _SHORTEST_PART and estimate(_render_excerpt_group([excerpt])) > tokens:
        size = size * 9 // 10
        excerpt = excerpt._replace(text=f"{whole[:size].rpartition(' ')[0] or whole[:size]} {_GAP}")
    return excerpt


def _render_excerpt_group(group: list[Excerpt]) -> str:
    first = group[0]
    where = first.source if first.is_talk else f"{first.source}:{first.line}"
    lines = [f"### {where}" + (f" ({first.heading})" if first.heading else ""), _render_excerpt(first)]
    for before, excerpt in pairwise(group):
        if excerpt.line > before.next_line:
            lines.append(_GAP)
        elif not excerpt.is_talk and excerpt.line > before.line + before.text.count("\n") + 1:
            lines.append("")
        lines.append(_render_excerpt(excerpt))
    return "\n".join(lines) + "\n\n"


def _render_excerpt(excerpt: Excerpt) -> str:
    if excerpt.is_code:
        fence = fence_for(excerpt.text)
        return f"{fence}\n{excerpt.text}\n{fence}"
    closing = Markdown(excerpt.text).open_fence if excerpt.is_talk else ""
    return f"{excerpt.text}\n{closing}" if closing else excerpt.text
