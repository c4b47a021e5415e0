"""A step of the project's own that nearly always follows another, or goes before it, far more often than by chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from lamina.core.instincts.model import MinedInstinct, SessionTrail, sighting_at
from lamina.core.instincts.moves import Move, Run, as_inline_code, describe_move, usual_form
from lamina.core.instincts.roles import Role, are_one_tool, role_of

Key = tuple[str, str]
_REACH, _EDITS_IN_REACH = 3, 4
_TIMES, _SESSIONS = 4, 2
_NEARLY_ALWAYS = 0.7
_ABOVE_CHANCE = 0.2
# Thousands of pairs are tried, so one must be about this unlikely by chance: 1 in e to this power.
_SURPRISE = 8
# A skill dictates the order of its own scripts.
_SKILLS_HOME = ".claude/"
# The roles of a cue, and of the steps that can be a rule about it. The rest is the ordinary order of work.
_AFTER = {Role.EDIT: {Role.OWN, Role.LINT}, Role.OWN: {Role.OWN, Role.EDIT}}
_BEFORE = {
    Role.HAND_IN: {Role.OWN, Role.LINT, Role.TEST, Role.BUILD},
    Role.OWN: {Role.OWN, Role.BUILD},
    Role.TEST: {Role.OWN},
    Role.BUILD: {Role.OWN},
}


class _Occasion(NamedTuple):
    """A move, with the moves just after it or just before it."""

    trail: SessionTrail
    move: Move
    near: dict[Key, Move]
    """The moves within reach, nearest first."""


class _Rule(NamedTuple):
    """A candidate pattern: `then` comes after `cue` or, unless `forwards`, before it."""

    cue: Key
    then: Key
    forwards: bool
    occasions: list[_Occasion]

    @property
    def hits(self) -> list[_Occasion]:
        """The occasions on which the rule held."""
        return [each for each in self.occasions if self.then in each.near]


def mine_sequences(runs: Sequence[Run]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each step that nearly always follows or precedes another: the best one for each step."""
    runs = [run._replace(moves=[move for move in run.moves if _SKILLS_HOME not in move.text]) for run in runs]
    rules = [*_significant_rules(runs, forwards=True), *_significant_rules(runs, forwards=False)]
    steps, pairs = set[Key](), set[frozenset[Key]]()
    for rule in sorted(rules, key=_merit, reverse=True):
        if rule.then not in steps and (pair := frozenset([rule.cue, rule.then])) not in pairs:
            steps.add(rule.then)
            pairs.add(pair)
            yield _sequence_instinct(rule)


def _merit(rule: _Rule) -> tuple[bool, int, bool, bool, int, Key, Key]:
    """Return a sort key: a check before handing in, then most hits and fewest misses, then the most exact cue."""
    hits, name = len(rule.hits), rule.cue[1]
    is_exact = not name.endswith("/") and "*" not in name
    score = hits - 2 * (len(rule.occasions) - hits)
    return role_of(*rule.cue) is Role.HAND_IN, score, rule.forwards, is_exact, len(name), rule.cue, rule.then


def _significant_rules(runs: Sequence[Run], *, forwards: bool) -> list[_Rule]:
    """Return the rules, in one direction, that nearly always hold and are unlikely to be chance."""
    by_cue: dict[Key, list[_Occasion]] = defaultdict(list)
    every: list[_Occasion] = []
    for run in runs:
        for cues, occasion in _moves_with_neighbours(run, forwards):
            every.append(occasion)
            for cue in cues:
                by_cue[cue].append(occasion)
    in_reach, own = Counter(key for each in every for key in each.near), Counter(each.move.key for each in every)
    rules = []
    for cue, occasions in by_cue.items():
        possible = (_AFTER if forwards else _BEFORE).get(role_of(*cue), set())
        for then, hits in Counter(key for each in occasions for key in each.near).items():
            share = hits / len(occasions)
            if hits < _TIMES or share < _NEARLY_ALWAYS or role_of(*then) not in possible:
                continue
            others = max(0, len(every) - len(occasions) - own[then])
            chance = min(0.99, (in_reach[then] - hits + 0.5) / (others + 5))
            rule = _Rule(cue, then, forwards, occasions)
            if (
                len({each.trail.session for each in rule.hits}) >= _SESSIONS
                and share >= chance + _ABOVE_CHANCE
                and len(occasions) * _divergence_from_chance(share, chance) >= _SURPRISE
                and _belongs_to_its_cue(rule, own[then])
            ):
                rules.append(rule)
    return rules


def _moves_with_neighbours(run: Run, forwards: bool) -> Iterator[tuple[set[Key], _Occasion]]:
    """Yield each move's cues and its nearby moves. Editing three models in a row counts once, at the last."""
    moves = run.moves if forwards else run.moves[::-1]
    for at, move in enumerate(moves):
        if move.failed:
            continue
        cues, near, ran, edited = set(_cues(move.key)), dict[Key, Move](), 0, 0
        for other in moves[at + 1 : at + 30]:
            if not ran and (other.verb == "edit" or not near):
                cues -= _cues(other.key)
            if other.key == move.key and (ran or move.verb != "edit"):
                if near:
                    break
                continue
            if other.failed and not forwards:
                continue  # what failed before a command is no preparation for it
            ran, edited = ran + (other.verb != "edit"), edited + (other.verb == "edit")
            # A run of edits belongs together. After a command, a second edit starts the next piece of work.
            if ran > _REACH or (edited > 2 and move.verb != "edit"):
                break
            if other.key != move.key and (other.verb != "edit" or edited <= _EDITS_IN_REACH):
                near.setdefault(other.key, other)
        yield cues, _Occasion(run.trail, move, near)


@lru_cache(maxsize=50_000)
def _cues(key: Key) -> frozenset[Key]:
    """Return the patterns that a move matches. An edit matches its path, name and type, and each folder above."""
    if key[0] != "edit":
        return frozenset([key])
    path = PurePosixPath(key[1])
    folders = [f"{folder}/" for folder in path.parents if folder.name]
    kinds = [f"{folder}**/*{path.suffix}" for folder in folders] + [f"*{path.suffix}"] if path.suffix else []
    return frozenset(("edit", name) for name in (key[1], f"**/{path.name}", *kinds, *folders))


def _belongs_to_its_cue(rule: _Rule, times_done: int) -> bool:
    """False if the cue is wider than the evidence, or if the step follows it only because it follows everything."""
    verb, name = rule.cue
    if verb == "run" and are_one_tool(name, rule.then[1]):
        return False
    commonest = max(Counter(PurePosixPath(each.move.name).name for each in rule.hits).values())
    if _is_a_pattern(rule.cue) and commonest >= _NEARLY_ALWAYS * len(rule.hits):
        return False
    if not rule.forwards or name.startswith("*."):
        return True
    if role_of(*rule.then) is Role.LINT and "*." not in name:
        return False
    return len({id(each.near[rule.then]) for each in rule.hits}) * 2 > times_done


def _is_a_pattern(cue: Key) -> bool:
    """True for a folder or a file type, which files of any name match."""
    return cue[0] == "edit" and (cue[1].endswith("/") or "*." in cue[1])


def _divergence_from_chance(share: float, chance: float) -> float:
    """Return the Kullback-Leibler divergence of an observed share from the share expected by chance."""
    misses = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 else 0
    return share * math.log(share / chance) + misses


def _sequence_instinct(rule: _Rule) -> MinedInstinct:
    """Build the instinct for a rule, with its evidence."""
    (verb, name), word = rule.cue, "after" if rule.forwards else "before"
    cue = f"{'editing' if verb == 'edit' else 'running'} {as_inline_code(name)}"
    cue = f"editing a file in {as_inline_code(name)}" if verb == "edit" and name.endswith("/") else cue
    sightings = []
    for trail, move, near in rule.occasions:
        if other := near.get(rule.then):
            first, second = (move, other) if rule.forwards else (other, move)
            sightings.append(sighting_at(trail, move.step, f"{describe_move(first)}, then {describe_move(second)}"))
        elif near:  # with nothing in reach, the session ended there
            sightings.append(sighting_at(trail, move.step, f"{describe_move(move)} without it", False))
    action = f"{rule.then[0].capitalize()} {usual_form([each.near[rule.then] for each in rule.hits])}"
    return MinedInstinct("sequence", f"{word} {name} {rule.then[1]}", f"{word} {cue}", action, sightings)
