"""A failing command, and what gets it to work: another command in its place, one before it, or an edit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lamina.core.instincts.failures import NOT_INSTALLED, WRONG_CODE, missing_program, overrides_a_guard, reason_in
from lamina.core.instincts.model import MinedInstinct, SessionTrail, sighting_at
from lamina.core.instincts.moves import Move, Run, as_inline_code, describe_move, usual_form
from lamina.core.text.regex import regex

_WINDOW = 6
_TIMES, _SHARE = 3, 0.5
_ABOVE_CHANCE = 0.25
_VARIES = regex(r"""'[^']*'|"[^"]*"|\S*[/\\]\S*|\d+""")


class _Remedy(NamedTuple):
    """A step that may have fixed a failed command."""

    how: str
    """`instead` of the failed command, or `first`, before it is run again."""
    key: tuple[str, str]
    options: frozenset[str] = frozenset()


class _Failure(NamedTuple):
    """A failed command, with the steps after it that may have fixed it."""

    trail: SessionTrail
    move: Move
    reason: str
    remedies: dict[_Remedy, Move]


def mine_fixes(runs: Sequence[Run]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each command that fails repeatedly and is fixed the same way."""
    by_command: dict[str, list[_Failure]] = defaultdict(list)
    for run in runs:
        for at, move in enumerate(run.moves):
            is_a_repeat = at > 0 and run.moves[at - 1].failed and run.moves[at - 1].text == move.text
            if move.failed and not is_a_repeat:
                remedies = _possible_remedies(move, run.moves[at + 1 : at + 1 + _WINDOW])
                if NOT_INSTALLED.search(move.step.error or ""):
                    move, remedies = _blame_missing_program(move, remedies)
                by_command[move.name].append(_Failure(run.trail, move, reason_in(move.step.error or ""), remedies))
    everything = [move for run in runs for move in run.moves]
    frequency = {key: count / len(everything) for key, count in Counter(move.key for move in everything).items()}
    worked = Counter(move.name for move in everything if not move.failed)
    for name, failures in by_command.items():
        by_reason: dict[str, list[_Failure]] = defaultdict(list)
        for failure in failures:
            by_reason[_VARIES.sub("", failure.reason).lower()].append(failure)
        taken: set[_Remedy] = set()
        # A command may fail for several reasons, each with its fix; or for one, in ever different words.
        for group in [*sorted(by_reason.values(), key=len, reverse=True), failures]:
            remedy = _best_remedy(group, frequency, never_works=not worked[name])
            if remedy and remedy not in taken:
                taken.add(remedy)
                yield _fix_instinct(group, remedy)


def _possible_remedies(failed: Move, following: Sequence[Move]) -> dict[_Remedy, Move]:
    """Return the moves after a failure that may have fixed it: one in its place, or one before a retry."""
    retry = next((at for at, move in enumerate(following) if move.key == failed.key and not move.failed), None)
    between = [move for move in following[:retry] if not move.failed]
    found: dict[_Remedy, Move] = {}
    if retry is not None and (again := following[retry]).command and failed.command:
        added = again.command.options - failed.command.options
        if added and set(again.command.words) >= set(failed.command.words):
            found[_Remedy("instead", again.key, added)] = again
        found |= {_Remedy("first", move.key): move for move in between}
    else:
        ran = [move for move in between if move.verb != "edit"]
        alike = [move for move in ran if _does_the_same_job(failed, move)]
        # What comes next is otherwise only the next piece of work, unless the program is not there at all.
        stand_ins = alike or (ran if NOT_INSTALLED.search(failed.step.error or "") else [])
        found |= {_Remedy("instead", move.key): move for move in stand_ins[:1]}
    return {remedy: move for remedy, move in found.items() if not overrides_a_guard(move.text.split())}


def _blame_missing_program(failed: Move, remedies: dict[_Remedy, Move]) -> tuple[Move, dict[_Remedy, Move]]:
    """Rename a failure after its missing program: if `python` is missing, the script that it ran is irrelevant."""
    if (command := failed.command) and command.wrapper[:1] == (missing_program(failed.step.error or ""),):
        return failed._replace(name=command.wrapper[0], command=command._replace(words=command.written)), remedies
    program, *rest = failed.name.split()
    for remedy, move in remedies.items():
        if remedy.how == "instead" and rest and move.name.endswith(tail := f" {' '.join(rest)}"):
            other = move._replace(name=move.name.removesuffix(tail))
            return failed._replace(name=program), {_Remedy("instead", other.key): other}
    return failed, remedies


def _does_the_same_job(failed: Move, other: Move) -> bool:
    """True if the other command does the failed one's job by another program, as `uv run pytest` after `pytest`."""
    before, after = set(failed.text.split()), set(other.text.split())
    return len(before & after) * 2 >= len(before) and failed.name.split()[0] != other.name.split()[0]


def _best_remedy(
    group: Sequence[_Failure], frequency: dict[tuple[str, str], float], *, never_works: bool
) -> _Remedy | None:
    """Return the remedy that follows most of these failures, if it does so more often than by chance."""
    counts = Counter(remedy for failure in group for remedy in failure.remedies)
    for remedy, times in sorted(counts.items(), key=lambda pair: (-pair[1], frequency.get(pair[0].key, 0))):
        cases = [failure for failure in group if remedy in failure.remedies]
        is_alike = remedy.how == "instead" and (
            remedy.options or all(_does_the_same_job(f.move, f.remedies[remedy]) for f in cases)
        )
        # Wrong code gets mended in any project, and running the tests again with -v fixes nothing.
        is_about_code = sum(bool(WRONG_CODE.search(f.move.step.error or "")) for f in cases) * 2 > times
        has_one_reason = cases[0].reason and len({f.reason for f in cases}) == 1
        if remedy.key[0] == "edit" and (is_about_code or not has_one_reason):
            continue
        if (remedy.options and is_about_code) or len({f.trail.session for f in cases}) < 2:
            continue
        needed = 2 if is_alike else _TIMES
        beats_chance = times / len(group) >= min(0.9, frequency.get(remedy.key, 0) + _ABOVE_CHANCE)
        if times >= needed and times >= _SHARE * len(group) and (is_alike or never_works or beats_chance):
            return remedy
    return None


def _fix_instinct(group: Sequence[_Failure], remedy: _Remedy) -> MinedInstinct:
    """Build the instinct for a group of failures and their remedy, with its evidence."""
    cases = [failure for failure in group if remedy in failure.remedies]
    moves, name = [failure.remedies[remedy] for failure in cases], cases[0].move.name
    reason, times = Counter(failure.reason for failure in cases).most_common(1)[0]
    trigger = f"when {as_inline_code(name)} fails"
    trigger += f" with {as_inline_code(reason)}" if reason and times * 2 >= len(cases) else ""
    doing = f"{moves[0].verb.capitalize()} {usual_form(moves)}"
    action = f"{doing} instead" if remedy.how == "instead" else f"{doing}, then try again"
    sightings = [
        sighting_at(
            f.trail, f.move.step, f"{as_inline_code(f.move.text)} failed; then {describe_move(f.remedies[remedy])}"
        )
        if remedy in f.remedies
        else sighting_at(
            f.trail, f.move.step, f"{as_inline_code(f.move.text)} failed, and something else followed", False
        )
        for f in group
        if f.remedies
    ]
    key = " ".join([name, remedy.how, remedy.key[1], *sorted(remedy.options)])
    return MinedInstinct("fix", key, trigger, action, sightings)
