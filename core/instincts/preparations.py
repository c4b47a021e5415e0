"""What a command's line nearly always sets up for it: a folder, a variable or an environment."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lamina.core.instincts.model import MinedInstinct, SessionTrail, sighting_at
from lamina.core.instincts.moves import Move, Run, as_inline_code
from lamina.core.privacy.credentials import MASK

_TIMES, _SHARE = 4, 0.75
_NAMED = 3


def mine_preparations(runs: Sequence[Run], fixes: Sequence[MinedInstinct]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each `cd`, variable or `source` that a command nearly always has, unless it is a fix."""
    uses: dict[str, list[tuple[SessionTrail, Move]]] = defaultdict(list)
    for run in runs:
        for move in (move for move in run.moves if move.command and not move.failed):
            uses[move.name].append((run.trail, move))
    needing: dict[str, list[str]] = defaultdict(list)
    for name, used in sorted(uses.items(), key=lambda pair: -len(pair[1])):
        for setting, times in Counter(each for _, move in used for each in _set_up_for(move)).items():
            is_a_fix = any(fix.key.startswith(f"{name} ") and f" {setting} " in f"{fix.key} " for fix in fixes)
            if times >= max(_TIMES, _SHARE * len(used)) and MASK not in setting and not is_a_fix:
                needing[setting].append(name)
    for setting, names in needing.items():
        sightings = [
            sighting_at(trail, move.step, f"ran {as_inline_code(move.text)}", setting in _set_up_for(move))
            for name in names
            for trail, move in uses[name]
        ]
        trigger = f"before running {' or '.join(map(as_inline_code, names[:_NAMED]))}"
        action = f"{'Run' if ' ' in setting else 'Set'} {as_inline_code(setting)}"
        yield MinedInstinct("sequence", setting, trigger, action, sightings)


def _set_up_for(move: Move) -> list[str]:
    """Return the `cd`, `export`, `source` and variables that come before a command on its line."""
    if move.command is None:
        return []
    words = move.command.words
    variables = words[: next((at for at, word in enumerate(words) if "=" not in word), 0)]
    return list(dict.fromkeys([*move.command.setting, *variables]))
