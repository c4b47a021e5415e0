"""From instincts to something permanent: clusters of them, their proposals, and their own files."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.checks.related_lessons import already_permanent
from lamina.core.errors import UserError, by_id
from lamina.core.instincts.domains import GENERAL
from lamina.core.instincts.evolved_files import defused, evolved_path
from lamina.core.instincts.mining import habits
from lamina.core.instincts.model import Habit
from lamina.core.layers.caching import once
from lamina.core.layers.inbox import INSTINCTS, add_proposal, inbox
from lamina.core.layers.instincts import SOURCE
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.review.candidates.verdicts import record_verdict, reviewed
from lamina.core.text.editing import bullets
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.splice import carry_over, join_lines
from lamina.core.text.words import counted, fingerprint, shorten, slug
from lamina.core.workspace.layer import Layer

CONFIDENT = 0.6
CLUSTER = 3
_MOST_IN_A_FILE = 12
_HOME = ".claude/homunculus/instincts/personal"


class Cluster(NamedTuple):
    title: str
    form: str
    habits: tuple[Habit, ...]


def standing_of(memory: Memory, habit: Habit) -> str:
    """`promoted`, `dismissed`, `proposed`, or empty while it is open."""
    key = fingerprint(defused(habit.rule))
    keys, verdicts = {key, fingerprint(habit.rule), _own_key(habit)}, reviewed(memory)
    if keys & verdicts.accepted or keys & verdicts.rejected:
        return "promoted" if keys & verdicts.accepted else "dismissed"
    waiting = (line for each in inbox(memory).proposals if each.kind == INSTINCTS for line in each.text.split("\n"))
    return "proposed" if key in map(fingerprint, waiting) else ""


def is_ready(memory: Memory, habit: Habit) -> bool:
    return habit.confidence >= CONFIDENT and not standing_of(memory, habit) and may_be_shared(memory, habit)


def may_be_shared(memory: Memory, habit: Habit) -> bool:
    document = memory.find(habit.path)
    return document is None or memory.for_claude(document, "") is not None


def clusters(habits: Sequence[Habit]) -> list[Cluster]:
    """Those of one domain, if there are enough. Habits that fit no domain have nothing in common."""
    groups: dict[str, list[Habit]] = defaultdict(list)
    for habit in list({fingerprint(habit.rule): habit for habit in reversed(habits)}.values())[::-1]:
        groups[habit.domain].append(habit)
    groups.pop(GENERAL, None)
    return [cluster_of(group[:_MOST_IN_A_FILE]) for group in groups.values() if len(group) >= CLUSTER]


def cluster_of(habits: Sequence[Habit], form: str | None = None, title: str | None = None) -> Cluster:
    """Steps in an order make a command, and remedies an agent to hand a failure to. The rest is knowledge: a skill."""
    kinds, domains = {habit.kind for habit in habits}, {habit.domain for habit in habits}
    domain = domains.pop() if len(domains) == 1 else "tooling" if kinds == {"preference"} else GENERAL
    form = form or ("command" if kinds == {"sequence"} else "agent" if kinds == {"fix"} else "skill")
    subject = "Project" if domain == GENERAL else domain.replace("-", " ").capitalize()
    noun = {"skill": "habits", "command": "routine", "agent": "fixer"}[form]
    return Cluster(title or f"{subject} {noun}", form, tuple(habits))


def as_candidate(habits: Sequence[Habit], target: str, category: str) -> Candidate:
    rules, evidence = tuple(habit.rule for habit in habits), []
    for habit in habits:
        seen = [each for each in habit.evidence if each.confirms and habit.kind != "file"]
        shown = seen[-1 if habits[1:] else -3 :]
        evidence += [Evidence(each.path, each.line, each.text, each.day, each.session) for each in shown]
        if not shown:
            evidence.append(Evidence(habit.path, habit.line, habit.rule))
    # By the ID too, since the wording of a mined instinct follows its evidence.
    covers = tuple(evidence[0]._replace(text=text, day=None) for h in habits for text in (h.rule, f"instinct {h.id}"))
    name = candidate_id("instinct", *sorted(habit.id for habit in habits))
    return Candidate(name, "instinct", rules, target, tuple(evidence), category, covers)


def plan_evolve(memory: Memory, chosen: Sequence[Cluster]) -> ChangeSet:
    """Each cluster becomes a proposal, which changes nothing until it is accepted in the review."""
    staging, now = Staging(memory.workspace), clock.now()
    for cluster in chosen:
        if held := next((habit for habit in cluster.habits if not may_be_shared(memory, habit)), None):
            raise UserError(f"{held.path} is restricted, and Claude would read what it evolves into.")
        text = "\n".join(bullets([defused(habit.rule) for habit in cluster.habits]))
        header = {"kind": INSTINCTS, "created": now.isoformat(), "to": cluster.form, "category": defused(cluster.title)}
        if not any(each.text == text and each.to == cluster.form for each in inbox(memory).proposals):
            add_proposal(staging, f"{now:%Y-%m-%d}-{slug(cluster.title, 40) or INSTINCTS}", text, header)
    what = evolved_path(chosen[0].form, chosen[0].title) if len(chosen) == 1 else counted(len(chosen), "file")
    return checked(staging, memory, f"Propose {what}")


def plan_dismiss(memory: Memory, habits: Sequence[Habit]) -> ChangeSet:
    staging = Staging(memory.workspace)
    record_verdict(staging, as_candidate(habits, "", ""), accepted=False)
    return checked(staging, memory, f"Dismiss {counted(len(habits), 'instinct')}")


def plan_keep(memory: Memory, habits: Sequence[Habit]) -> ChangeSet:
    """As Homunculus files, which outlast the logs and can be shared. One that was kept before is brought up to date."""
    staging, fresh = Staging(memory.workspace), [habit for habit in habits if habit.kind != "file"]
    home = memory.workspace.configured(Layer.INSTINCTS) or memory.root / _HOME
    for habit in fresh:
        known = memory.find(habit.path)
        if known and (known.file.outside or len(known.page.headers) > 1):
            staging.warn("setup", known.path, "holds this instinct among others, so it is left as it is")
            continue
        path, created = known.path if known else home / f"{habit.id}.md", known and known.page.meta.get("created")
        staging.write(path, carry_over(staging.text(path), _file_text(habit, created or str(clock.today()))))
    return checked(staging, memory, f"Keep {counted(len(fresh), 'instinct')}")


def habits_named(habits: Sequence[Habit], names: Sequence[str]) -> list[Habit]:
    known = [(each.id, each) for each in habits]
    return list(dict.fromkeys(by_id(name, known, "instinct", "instincts") for name in names))


def _own_key(habit: Habit) -> str:
    return fingerprint(f"instinct {habit.id}")


def _file_text(habit: Habit, created: str) -> str:
    header = {"id": habit.id, "trigger": habit.trigger, "confidence": f"{habit.confidence:.2f}", "domain": habit.domain}
    header |= {"source": SOURCE, "created": created, "last_validated": str(clock.today())}
    seen = [f"{each.day or 'undated'}: {'' if each.confirms else 'against it: '}{each.text}" for each in habit.evidence]
    body = [f"# {shorten(habit.rule, 100)}", "", "## Action", "", habit.action, "", "## Evidence", "", *bullets(seen)]
    return join_lines([*header_lines(header), "", *body])


@once
def from_instincts(memory: Memory, max_age: float) -> list[Candidate]:
    """Only this project's: the user evolves those of their other projects by choosing them."""
    ready = [habit for habit in habits(memory, max_age=max_age) if not habit.is_foreign and is_ready(memory, habit)]
    stated = already_permanent(memory, [habit.rule for habit in ready]) if ready else set()
    ready = [habit for habit in ready if fingerprint(habit.rule) not in stated]
    groups = clusters([habit for habit in ready if not is_personal(memory, habit.rule)])
    together = {habit.id for group in groups for habit in group.habits}
    alone = [habit for habit in ready if habit.id not in together and habit.kind != "file"]
    return [
        *(as_candidate(group.habits, evolved_path(group.form, group.title), group.title) for group in groups),
        *(as_candidate([h], target_for(memory, Layer.FACTS, [h.rule], h.domain), h.domain) for h in alone),
    ]
