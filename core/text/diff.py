"""Unified diffs."""

from lamina.core.text.splice import Edit, edits, split_lines


def unified(before: str, after: str, context: int = 3) -> list[str]:
    """Return the hunks of a unified diff, without the two lines that name the files."""
    old, new = split_lines(before), split_lines(after)
    lines: list[str] = []
    for hunk in _group_into_hunks(edits(old, new), context):
        lead, trail = min(context, hunk[0][0]), min(context, len(old) - hunk[-1][1])
        position, stop = hunk[0][0] - lead, hunk[-1][1] + trail
        lines.append(
            f"@@ -{_hunk_header_range(position, stop)} +{_hunk_header_range(hunk[0][2] - lead, hunk[-1][3] + trail)} @@"
        )
        for old_start, old_stop, new_start, new_stop in hunk:
            lines += [f" {line}" for line in old[position:old_start]]
            lines += [f"-{line}" for line in old[old_start:old_stop]]
            lines += [f"+{line}" for line in new[new_start:new_stop]]
            position = old_stop
        lines += [f" {line}" for line in old[position:stop]]
    return lines


def _group_into_hunks(changed: list[Edit], context: int) -> list[list[Edit]]:
    hunks: list[list[Edit]] = []
    for edit in changed:
        if hunks and edit[0] - hunks[-1][-1][1] <= 2 * context:
            hunks[-1].append(edit)
        else:
            hunks.append([edit])
    return hunks


def _hunk_header_range(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"
