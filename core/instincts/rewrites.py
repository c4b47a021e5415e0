"""A command that fails as Claude writes it, and works once the same few words are changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lamina.core.instincts.failures import WRONG_CODE, is_misused, missing_program, overrides_a_guard, reason_in
from lamina.core.instincts.model import MinedInstinct, SessionStep, SessionTrail, count_confirming_sessions, sighting_at
from lamina.core.instincts.moves import EDITS, Move, as_inline_code, command_at_fault, usual_form
from lamina.core.instincts.shell import ShellCommand, commands_in
from lamina.core.sessions.model import DECLINED

_WINDOW = 4
_MOST_WORDS_CHANGED = 2


class _WordChange(NamedTuple):
    """The words removed from and added to a failed command to make it work."""

    name: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


class _Case(NamedTuple):
    """A failed command, and the changed one that worked."""

    trail: SessionTrail
    failed: Move
    worked: Move


def mine_rewrites(trails: Sequence[SessionTrail], known: Sequence[MinedInstinct]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each small change that repeatedly makes a command work, unless `known` explains it."""
    explained = {(each.session, each.line) for fix in known for each in fix.sightings if each.confirms}
    by_change: dict[_WordChange, list[_Case]] = defaultdict(list)
    working: dict[str, list[ShellCommand]] = defaultdict(list)
    for trail in trails:
        for at, step in enumerate(trail.steps):
            if step.tool == "Bash" and step.error is None:
                for command in commands_in(step.subject):
                    working[command.name].append(command)
            elif step.tool == "Bash" and (trail.session, step.line) not in explained:
                for change, case in _working_rewrite(trail, step, trail.steps[at + 1 : at + 1 + _WINDOW]):
                    by_change[change].append(case)
    for change, cases in by_change.items():
        sightings = [
            sighting_at(
                trail, failed.step, f"{as_inline_code(failed.text)} failed; then ran {as_inline_code(worked.text)}"
            )
            for trail, failed, worked in cases
        ]
        # If it mostly works as it was written, the change is not what fixed it.
        needless = sum(_is_unchanged(command, change) for command in working[change.name])
        if needless < len(cases) and count_confirming_sessions(sightings) > 1:
            reason, times = Counter(reason_in(case.failed.step.error or "") for case in cases).most_common(1)[0]
            trigger = f"when {usual_form([case.failed for case in cases])} fails"
            trigger += f" with {as_inline_code(reason)}" if reason and times * 2 >= len(cases) else ""
            key = " ".join([change.name, *change.removed, "as", *change.added])
            yield MinedInstinct(
                "fix", key, trigger, f"Run {usual_form([case.worked for case in cases])} instead", sightings
            )


def _working_rewrite(
    trail: SessionTrail, step: SessionStep, following: Sequence[SessionStep]
) -> Iterator[tuple[_WordChange, _Case]]:
    """Yield the change and the case, if a failed command is soon run again in other words and works."""
    error = step.error or ""
    failed = command_at_fault(commands_in(step.subject), error)
    # A look that finds nothing is no failure, unless the program itself was called wrongly.
    if not failed or error == DECLINED or WRONG_CODE.search(error) or (failed.is_routine and not is_misused(error)):
        return
    for later in following:
        if later.tool in EDITS:
            return
        for worked in commands_in(later.subject) if later.tool == "Bash" and later.error is None else ():
            if worked.written == failed.written:
                return
            if (change := _word_change(failed, worked, error)) and not overrides_a_guard(worked.written):
                yield change, _Case(trail, _move_as_written(failed, step), _move_as_written(worked, later))
                return


def _word_change(failed: ShellCommand, worked: ShellCommand, error: str) -> _WordChange | None:
    """Return the few words by which a working command differs from a failed one, or None if it is another job."""
    removed = tuple(word for word in failed.written if word not in worked.written)
    added = tuple(word for word in worked.written if word not in failed.written)
    kept, program = len(failed.written) - len(removed), failed.written[0]
    is_another_program = program != worked.written[0]
    if not kept or not (removed or added) or (worked.is_routine and not failed.is_routine):
        return None
    if is_another_program and program == missing_program(error):
        return _WordChange(program, (program,), worked.written[:1] if added else ())
    if max(len(removed), len(added)) > _MOST_WORDS_CHANGED or (is_another_program and not is_misused(error)):
        return None
    return _WordChange(failed.name, removed, added)


def _is_unchanged(command: ShellCommand, change: _WordChange) -> bool:
    """True if the command still has the words that the change removes, and none that it adds."""
    words = set(command.written)
    return words.issuperset(change.removed) and words.isdisjoint(change.added) and bool(change.removed)


def _move_as_written(command: ShellCommand, step: SessionStep) -> Move:
    """Return a Move that shows a command in full, with any `timeout` before it."""
    return Move("run", command.name, step, command._replace(words=command.written, wrapper=()))
