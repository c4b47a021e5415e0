"""A step that always follows another, or always goes before it, far more often than chance would have it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from lamina.core.instincts.model import MinedInstinct, SessionTrail, sighting_at
from lamina.core.instincts.moves import Move, Run, as_inline_code, describe_move, usual_form
from lamina.core.text.regex import regex

Key = tuple[str, str]
_REACH, _EDITS_IN_REACH = 3, 4
_TIMES, _TIMES_IN_ONE_SESSION = 4, 6
_NEARLY_ALWAYS = 0.7
_ABOVE_CHANCE = 0.2
# Thousands of pairs are tried, so one must be about this unlikely by chance: 1 in e to this power.
_SURPRISE = 8
_WHAT_ANYONE_DOES = regex(r"git (?:commit|push|pull|fetch|checkout|switch|stash|merge|rebase)|gh pr (?:create|view)")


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

    @property
    def pair(self) -> tuple[Key, Key]:
        """The rule's two moves, in the order in which they happen."""
        return (self.cue, self.then) if self.forwards else (self.then, self.cue)


def mine_sequences(runs: Sequence[Run]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each step that nearly always follows or precedes another."""
    after, before = (
        _best_per_edit_pattern(_significant_rules(runs, forwards=True)),
        _significant_rules(runs, forwards=False),
    )
    pairs = {rule.pair for rule in after}
    rules = [*after, *(rule for rule in before if rule.pair not in pairs)]
    for rule in rules:
        if not _goes_through_another(rule, rules):
            yield _sequence_instinct(rule)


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
        if len(occasions) < _TIMES or (cue[0] == "edit" and not forwards):
            continue
        for then, hits in Counter(key for each in occasions for key in each.near).items():
            share = hits / len(occasions)
            if hits < _TIMES or share < _NEARLY_ALWAYS or cue in _cues(then) or _is_commonplace(cue, then, forwards):
                continue
            others = max(0, len(every) - len(occasions) - own[then])
            chance = min(0.99, (in_reach[then] - hits + 0.5) / (others + 5))
            rule = _Rule(cue, then, forwards, occasions)
            is_spread = len({each.trail.session for each in rule.hits}) > 1 or hits >= _TIMES_IN_ONE_SESSION
            if (
                is_spread
                and share >= chance + _ABOVE_CHANCE
                and len(occasions) * _divergence_from_chance(share, chance) >= _SURPRISE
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
    """Return the patterns that a move matches. An edit matches its file, its file type and each folder above it."""
    if key[0] != "edit":
        return frozenset([key])
    path = PurePosixPath(key[1])
    folders = [f"{folder}/" for folder in path.parents if folder.name]
    kinds = [f"{folder}**/*{path.suffix}" for folder in folders] + [f"*{path.suffix}"] if path.suffix else []
    return frozenset(("edit", name) for name in (key[1], *kinds, *folders))


def _is_commonplace(cue: Key, then: Key, forwards: bool) -> bool:
    """True if the pair is what anyone does, such as committing after work. Pulling first is a choice."""
    if forwards and cue[1].startswith("git "):
        return then[1] == "git commit"
    is_a_choice = not forwards and then[1] in ("git pull", "git fetch", "git stash", "git rebase")
    return then[0] == "run" and bool(_WHAT_ANYONE_DOES.fullmatch(then[1])) and not is_a_choice


def _divergence_from_chance(share: float, chance: float) -> float:
    """Return the Kullback-Leibler divergence of an observed share from the share expected by chance."""
    misses = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 else 0
    return share * math.log(share / chance) + misses


def _best_per_edit_pattern(rules: list[_Rule]) -> list[_Rule]:
    """Of the rules that describe the same edits, keep the one that explains most, and then the most exact."""
    kept: list[_Rule] = []
    explained: dict[Key, set[int]] = defaultdict(set)

    def merit(rule: _Rule) -> tuple[int, bool, int]:
        """Return a sort key: most hits and fewest misses, then an exact file, then the longest pattern."""
        hits, pattern = len(rule.hits), rule.cue[1]
        is_one_file = not pattern.endswith("/") and "*" not in pattern
        return hits - 2 * (len(rule.occasions) - hits), is_one_file, len(pattern)

    for rule in sorted(rules, key=merit, reverse=True):
        answers = {id(each.near[rule.then]) for each in rule.hits}
        if rule.cue[0] != "edit" or len(answers - explained[rule.then]) * 2 > len(answers):
            explained[rule.then] |= answers if rule.cue[0] == "edit" else set()
            kept.append(rule)
    return kept


def _goes_through_another(rule: _Rule, rules: Sequence[_Rule]) -> bool:
    """True if the rule is "A then C", and the rules "A then B" and "B then C" already imply it."""
    for middle in (other.then for other in rules if other.cue == rule.cue and other.forwards == rule.forwards):
        pair = (middle, rule.then) if rule.forwards else (rule.then, middle)
        if middle != rule.then and any(other.pair == pair for other in rules):
            order = [list(each.near) for each in rule.hits if middle in each.near]
            if sum(keys.index(middle) < keys.index(rule.then) for keys in order) * 2 > len(rule.hits):
                return True
    return False


def _sequence_instinct(rule: _Rule) -> MinedInstinct:
    """Build the instinct for a rule, with its evidence."""
    (verb, name), word = rule.cue, "after" if rule.forwards else "before"
    cue = {"run": f"running {as_inline_code(name)}", "use": f"using {name}", "edit": f"editing {as_inline_code(name)}"}[
        verb
    ]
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
