"""From instincts to something permanent: clusters of them, their proposals, and their own files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.stated import already_permanent
from lamina.core.errors import UserError, by_id
from lamina.core.instincts.domains import GENERAL
from lamina.core.instincts.evolved_files import defused, evolved_path
from lamina.core.instincts.mining import all_instincts
from lamina.core.instincts.model import Instinct
from lamina.core.instincts.shell import commands_in
from lamina.core.layers.caching import once
from lamina.core.layers.inbox import INSTINCTS, add_proposal, inbox
from lamina.core.layers.instincts import SOURCE
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.review.candidates.verdicts import record_verdict, reviewed
from lamina.core.text.editing import bullets
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.splice import carry_over, join_lines
from lamina.core.text.words import fingerprint, shorten, slug
from lamina.core.workspace.layer import Layer

CONFIDENT = 0.6
CLUSTER = 3
_MOST_IN_A_FILE = 12
_HOME = ".claude/homunculus/instincts/personal"


class Cluster(NamedTuple):
    """Related instincts, with the title and form (skill, command or agent) of the file that they would become."""

    title: str
    form: str
    instincts: tuple[Instinct, ...]


def review_state_of(memory: Memory, instinct: Instinct) -> str:
    """Return an instinct's state in the review: `promoted`, `dismissed`, `proposed`, `known`, or "" while open."""
    key = fingerprint(defused(instinct.rule))
    keys, verdicts = {key, fingerprint(instinct.rule), _own_key(instinct)}, reviewed(memory)
    if keys & verdicts.accepted or keys & verdicts.rejected:
        return to_translate("promoted") if keys & verdicts.accepted else to_translate("dismissed")
    waiting = (line for each in inbox(memory).proposals if each.kind == INSTINCTS for line in each.text.split("\n"))
    if key in map(fingerprint, waiting):
        return to_translate("proposed")
    return to_translate("known") if _is_known(memory, instinct) else ""


def _is_known(memory: Memory, instinct: Instinct) -> bool:
    """True if Claude runs a command unprompted and the rules name it already. A fix shows that they are not enough."""
    if instinct.kind not in ("sequence", "preference") or not instinct.action.startswith(("Run `", "Use `")):
        return False
    names = [re.escape(command.name) for command in commands_in(instinct.action.split("`")[1])]
    as_code = rf"(?m)(?:^[ \t]*|`|&& |\$ ){names[-1]}(?![\w:-])" if names else None
    return as_code is not None and any(re.search(as_code, each.page.text) for each in memory.own_documents(Layer.RULES))


def is_ready(memory: Memory, instinct: Instinct) -> bool:
    """True if an instinct is confident, still open, and not restricted."""
    return (
        instinct.confidence >= CONFIDENT and not review_state_of(memory, instinct) and may_be_shared(memory, instinct)
    )


def may_be_shared(memory: Memory, instinct: Instinct) -> bool:
    """True unless the instinct is kept in a file that Claude may not read."""
    document = memory.find(instinct.path)
    return document is None or memory.for_claude(document, "") is not None


def clusters(instincts: Sequence[Instinct]) -> list[Cluster]:
    """Group instincts by domain, keeping the groups that are large enough. Those of no domain are left out."""
    groups: dict[str, list[Instinct]] = defaultdict(list)
    for instinct in list({fingerprint(instinct.rule): instinct for instinct in reversed(instincts)}.values())[::-1]:
        groups[instinct.domain].append(instinct)
    groups.pop(GENERAL, None)
    return [cluster_of(group[:_MOST_IN_A_FILE]) for group in groups.values() if len(group) >= CLUSTER]


def cluster_of(instincts: Sequence[Instinct], form: str | None = None, title: str | None = None) -> Cluster:
    """Build a cluster with a title and a form: a command for sequences, an agent for fixes, or else a skill."""
    kinds, domains = {instinct.kind for instinct in instincts}, {instinct.domain for instinct in instincts}
    domain = domains.pop() if len(domains) == 1 else "tooling" if kinds == {"preference"} else GENERAL
    form = form or ("command" if kinds == {"sequence"} else "agent" if kinds == {"fix"} else "skill")
    subject = "Project" if domain == GENERAL else domain.replace("-", " ").capitalize()
    noun = {"skill": "habits", "command": "routine", "agent": "fixer"}[form]
    return Cluster(title or f"{subject} {noun}", form, tuple(instincts))


def candidate_from_instincts(instincts: Sequence[Instinct], target: str, category: str) -> Candidate:
    """Turn instincts into one candidate for the review."""
    rules, evidence = tuple(instinct.rule for instinct in instincts), []
    for instinct in instincts:
        seen = [each for each in instinct.evidence if each.confirms and instinct.kind != "file"]
        shown = seen[-1 if instincts[1:] else -3 :]
        evidence += [Evidence(each.path, each.line, each.text, each.day, each.session) for each in shown]
        if not shown:
            evidence.append(Evidence(instinct.path, instinct.line, instinct.rule))
    # By the ID too, since the wording of a mined instinct follows its evidence.
    covers = tuple(
        evidence[0]._replace(text=text, day=None) for h in instincts for text in (h.rule, f"instinct {h.id}")
    )
    name = candidate_id("instinct", *sorted(instinct.id for instinct in instincts))
    return Candidate(name, "instinct", rules, target, tuple(evidence), category, covers)


def plan_evolve(memory: Memory, chosen: Sequence[Cluster]) -> ChangeSet:
    """Plan a proposal for each cluster. It changes nothing until it is accepted in the review."""
    staging, now = Staging(memory.workspace), clock.now()
    for cluster in chosen:
        if held := next((instinct for instinct in cluster.instincts if not may_be_shared(memory, instinct)), None):
            raise UserError(tr("{path} is restricted, and Claude would read what it evolves into.", path=held.path))
        text = "\n".join(bullets([defused(instinct.rule) for instinct in cluster.instincts]))
        header = {"kind": INSTINCTS, "created": now.isoformat(), "to": cluster.form, "category": defused(cluster.title)}
        if not any(each.text == text and each.to == cluster.form for each in inbox(memory).proposals):
            add_proposal(staging, f"{now:%Y-%m-%d}-{slug(cluster.title, 40) or INSTINCTS}", text, header)
    what = (
        evolved_path(chosen[0].form, chosen[0].title)
        if len(chosen) == 1
        else tr_count("{count:,} file", "{count:,} files", len(chosen))
    )
    return checked_change_set(staging, memory, tr("Propose {what}", what=what))


def plan_dismiss(memory: Memory, instincts: Sequence[Instinct]) -> ChangeSet:
    """Plan recording these instincts as rejected."""
    staging = Staging(memory.workspace)
    record_verdict(staging, candidate_from_instincts(instincts, "", ""), accepted=False)
    return checked_change_set(
        staging, memory, tr_count("Dismiss {count:,} instinct", "Dismiss {count:,} instincts", len(instincts))
    )


def plan_keep(memory: Memory, instincts: Sequence[Instinct]) -> ChangeSet:
    """Plan writing mined instincts as Homunculus files, which outlast the logs. Earlier files are updated."""
    staging, fresh = Staging(memory.workspace), [instinct for instinct in instincts if instinct.kind != "file"]
    home = memory.workspace.configured(Layer.INSTINCTS) or memory.root / _HOME
    for instinct in fresh:
        known = memory.find(instinct.path)
        if known and (known.file.outside or len(known.page.headers) > 1):
            staging.warn("setup", known.path, tr("holds this instinct among others, so it is left as it is"))
            continue
        path, created = known.path if known else home / f"{instinct.id}.md", known and known.page.meta.get("created")
        staging.write(path, carry_over(staging.text(path), _file_text(instinct, created or str(clock.today()))))
    return checked_change_set(
        staging, memory, tr_count("Keep {count:,} instinct", "Keep {count:,} instincts", len(fresh))
    )


def instincts_named(instincts: Sequence[Instinct], names: Sequence[str]) -> list[Instinct]:
    """Return the instincts whose IDs start with these names."""
    known = [(each.id, each) for each in instincts]
    return list(dict.fromkeys(by_id(name, known, tr("instinct"), "instincts") for name in names))


def _own_key(instinct: Instinct) -> str:
    """Return the hash of an instinct's ID, under which its verdict is recorded."""
    return fingerprint(f"instinct {instinct.id}")


def _file_text(instinct: Instinct, created: str) -> str:
    """Return an instinct as the text of a Homunculus file."""
    header = {
        "id": instinct.id,
        "trigger": instinct.trigger,
        "confidence": f"{instinct.confidence:.2f}",
        "domain": instinct.domain,
    }
    header |= {"source": SOURCE, "created": created, "last_validated": str(clock.today())}
    seen = [
        f"{each.day or 'undated'}: {'' if each.confirms else 'against it: '}{each.text}" for each in instinct.evidence
    ]
    body = [
        f"# {shorten(instinct.rule, 100)}",
        "",
        "## Action",
        "",
        instinct.action,
        "",
        "## Evidence",
        "",
        *bullets(seen),
    ]
    return join_lines([*header_lines(header), "", *body])


@once
def from_instincts(memory: Memory, max_age: float) -> list[Candidate]:
    """Return candidates from this project's ready instincts, in clusters or alone."""
    ready = [
        instinct
        for instinct in all_instincts(memory, max_age=max_age)
        if not instinct.is_foreign and is_ready(memory, instinct)
    ]
    stated = already_permanent(memory, [instinct.rule for instinct in ready]) if ready else set()
    ready = [instinct for instinct in ready if fingerprint(instinct.rule) not in stated]
    groups = clusters([instinct for instinct in ready if not is_personal(memory, instinct.rule)])
    together = {instinct.id for group in groups for instinct in group.instincts}
    alone = [instinct for instinct in ready if instinct.id not in together and instinct.kind != "file"]
    return [
        *(
            candidate_from_instincts(group.instincts, evolved_path(group.form, group.title), group.title)
            for group in groups
        ),
        *(candidate_from_instincts([h], target_for(memory, Layer.FACTS, [h.rule], h.domain), h.domain) for h in alone),
    ]
