"""A session as the moves that matter: commands run and files edited."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.instincts.failures import missing_program, reason_in
from lamina.core.instincts.model import SessionStep, SessionTrail
from lamina.core.instincts.shell import ShellCommand, commands_in
from lamina.core.sessions.model import DECLINED
from lamina.core.text.words import shorten, word_set, words

EDITS = word_set("Edit MultiEdit Write NotebookEdit")
_SHOWN = 100
_MOSTLY = 0.6


class Move(NamedTuple):
    """One thing that Claude did: a command run or a file edited."""

    verb: str
    """`run` or `edit`."""
    name: str
    step: SessionStep
    command: ShellCommand | None = None
    failed: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.verb, self.name

    @property
    def text(self) -> str:
        return self.command.text if self.command else self.name


class Run(NamedTuple):
    """A session with its moves."""

    trail: SessionTrail
    moves: list[Move]


def moves_of_session(trail: SessionTrail) -> Run:
    """Reduce a session's steps to its moves, dropping routine commands."""
    moves: list[Move] = []
    for step in trail.steps:
        if step.tool == "Bash" and step.error != DECLINED:
            real = [command for command in commands_in(step.subject) if not command.is_routine]
            chores = (command for command in commands_in(step.subject) if command.is_a_chore)
            set_up = [each._replace(name=each.text) for each in chores if not real or each.text not in real[0].text]
            real = set_up + real
            failed = step.error is not None
            if failed:
                real = [blamed] if (blamed := command_at_fault(real, step.error or "")) else []
            moves += [Move("run", each.name, step, each, failed) for each in real]
        elif step.tool in EDITS and step.subject and step.error is None:
            moves.append(Move("edit", step.subject, step))
    return Run(trail, moves)


def command_at_fault(commands: Sequence[ShellCommand], error: str) -> ShellCommand | None:
    """Return the command of a chain that caused the error: one that it names, or else the only one that could have."""
    missing, said = missing_program(error), set(words(reason_in(error)))
    named = [each for each in commands if each.written[0] == missing or f"\n{each.written[0]}: " in f"\n{error}"]
    likely = [each for each in commands if not each.is_routine] or commands[-1:]
    if len({each.name for each in likely}) > 1:
        likely = [each for each in likely if said.issuperset(words(each.name.split()[-1]))]
    return next(reversed(named or likely), None)


def usual_form(moves: Sequence[Move]) -> str:
    """Return how these moves are mostly written, with … for the words that vary."""
    if moves[0].command is None:
        return as_inline_code(moves[0].name)
    counts = Counter(word for move in moves for word in set(move.text.split()))
    commonest = Counter(move.text for move in moves).most_common(1)[0][0].split()
    kept = [word if counts[word] >= _MOSTLY * len(moves) and "$(" not in word else "…" for word in commonest]
    shown = [word for at, word in enumerate(kept) if word != "…" or kept[at - 1 : at] != ["…"]]
    text = " ".join(shown).removesuffix(" …").removeprefix("… ").removeprefix("&& ")
    return as_inline_code(text if len(text) <= _SHOWN else f"{moves[0].name} …")


def as_inline_code(text: str) -> str:
    """Format text as short Markdown inline code, on one line."""
    on_one_line = " ".join(text.replace("`", "'").split())
    return f"`{shorten(on_one_line, _SHOWN)}`"


def describe_move(move: Move) -> str:
    """Describe a move in the past tense, as "ran `make`"."""
    return f"{'edited' if move.verb == 'edit' else 'ran'} {as_inline_code(move.text)}"
