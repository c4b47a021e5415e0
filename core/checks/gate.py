"""The checks that every planned change set passes through."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, grown_rules_meters, meter_for
from lamina.core.checks.rules_cost import loaded_rules, loaded_tokens, rules_at_start
from lamina.core.errors import Notice, UserError
from lamina.core.layers.ignored_text import keep_moved_files_ignored
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import rules_path
from lamina.core.layers.superseded_record import withhold_ignored_replacements
from lamina.core.messages import tr
from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fold
from lamina.core.workspace import git, patterns
from lamina.core.workspace.allowed_secrets import harmless_matches
from lamina.core.workspace.layer import Layer


class CredentialRefused(UserError):
    """A change was refused because it would write a credential."""

    def __init__(self, found: list[tuple[str, Credential]]) -> None:
        name, first = found[0]
        self.fingerprints = list(dict.fromkeys(credential.fingerprint for _, credential in found))
        self.found = found
        more = tr(", and {number} more", number=len(self.fingerprints) - 1) if len(self.fingerprints) > 1 else ""
        super().__init__(
            tr(
                "{name}, line {line}, would hold what looks like a credential ({kind}){more}. Nothing was written.",
                name=name,
                line=first.line,
                kind=tr(first.kind),
                more=more,
            ),
            hint=tr("Have git ignore that file first: add it to .gitignore.")
            if name.endswith("CLAUDE.local.md")
            else tr("Take it out: one may be kept only in CLAUDE.local.md, and only if git ignores that file."),
        )


class OverBudget(UserError):
    """A change was refused because it would put a file over its budget."""

    def __init__(self, name: str, used: int, limit: int, unit: str) -> None:
        self.name = name
        super().__init__(
            tr(
                "{name} would have {used:,} {unit}, over its budget of {limit:,}. Nothing was written.",
                name=name,
                used=used,
                unit=tr(unit),
                limit=limit,
            ),
            hint=tr("Make room in it first, or keep this elsewhere."),
        )


def checked_change_set(staging: Staging, memory: Memory, title: str, screened: Collection[Path] = ()) -> ChangeSet:
    """Return the staged change set with its warnings. Raises if it adds a credential or breaks a budget.

    `screened` files have been searched for credentials already.
    """
    keep_moved_files_ignored(staging)
    withhold_ignored_replacements(staging, memory)
    change_set = staging.change_set(title)
    _refuse_skipped_files(memory, change_set)
    warnings = list(change_set.warnings)
    credentials: list[tuple[str, Credential]] = []
    originals = {change.path: change.before for change in change_set.changes}
    for change in change_set.changes:
        original = originals.get(change.partner or change.path)
        if change.after is None or change.after == original or change.path in screened:
            continue  # a plain move adds nothing to the workspace
        name = change_set.name_of(change.path)
        before, after = decode(original or b"").text, decode(change.after).text
        credentials += [(name, credential) for credential in _new_credentials(memory, name, before, after)]
        if change.path not in staging.trimmed:
            warnings += _budget_warnings(memory, change, name, before, after)
    if not staging.trimmed and all(each.check != "budget" for each in warnings):
        warnings += _warnings_for_all_rules(memory, change_set)
    if credentials:
        raise CredentialRefused(credentials)
    return replace(change_set, warnings=tuple(warnings))


def _refuse_skipped_files(memory: Memory, change_set: ChangeSet) -> None:
    """Raise UserError if a change touches a file that discovery skipped."""
    for change in change_set.changes if memory.discovery.passed_over else ():
        if why := memory.why_passed_over(change.path):
            raise UserError(tr("{name} is left as it is. {why}", name=change_set.name_of(change.path), why=why))


def layer_for(memory: Memory, name: str) -> Layer | None:
    """Return the layer that a file is in, or would be in."""
    if document := memory.find(name):
        return document.layer
    path = memory.workspace.locate(name)
    for layer in memory.workspace.config.paths:
        if (configured := memory.workspace.configured(layer)) and path.is_relative_to(configured):
            return layer
    return Layer.SKILL if path.name.lower() == "skill.md" else patterns.layer_of(fold(name))


def _new_credentials(memory: Memory, name: str, before: str, after: str) -> list[Credential]:
    """Return the credentials that an edit adds to a file which may not hold any."""
    already_there = {credential.fingerprint for credential in find_credentials(before)}
    found = find_credentials(after, already_there | harmless_matches(memory.workspace))
    if found and may_hold_credentials(memory, name):
        return []
    return found


def may_hold_credentials(memory: Memory, name: str) -> bool:
    """True only for a CLAUDE.local.md that git ignores and that is no symlink."""
    is_personal = name.rpartition("/")[2] == "CLAUDE.local.md"
    return is_personal and not (memory.root / name).is_symlink() and git.ignores(memory.root, name)


def _budget_warnings(memory: Memory, change: Change, name: str, before: str, after: str) -> list[Notice]:
    """Return a warning if a file grows to near or over its budget. Raises OverBudget if that is a hard limit."""
    layer, budgets = layer_for(memory, name), memory.workspace.config.budgets
    if memory.workspace.is_beyond(change.path):
        return []  # a copy, whose original has the budget
    if memory.discovery.exercise_folder and change.path.is_relative_to(memory.discovery.exercise_folder):
        return []
    if layer is Layer.RULES:
        # Tokens count only in a file that every session pays for.
        grown = grown_rules_meters(before, after, budgets)
        grown = [each for each in grown if each.level >= Level.WARN]
        grown = [each for each in grown if each.unit != "tokens" or _is_loaded_at_start(memory, change.path)]
    else:
        was, new = (meter_for(layer, change.path, text, budgets) for text in (before, after))
        grown = [new] if was and new and new.used > was.used and new.level >= Level.WARN else []
    if not grown:
        return []
    now = max(grown, key=lambda each: each.share)
    if now.level is Level.OVER and now.stops:
        raise OverBudget(name, now.used, now.limit, now.unit)
    figures = {"used": now.used, "unit": tr(now.unit), "limit": now.limit}
    if now.level is Level.OVER:
        message = tr("will have {used:,} {unit}, over its budget of {limit:,}", **figures)
    else:
        message = tr("will have {used:,} {unit}, near its budget of {limit:,}", **figures)
    return [Notice("budget", name, 1, message)]


def _is_loaded_at_start(memory: Memory, path: Path) -> bool:
    return path == rules_path(memory) or any(each.document.path == path for each in loaded_rules(memory))


def _warnings_for_all_rules(memory: Memory, change_set: ChangeSet) -> list[Notice]:
    """Return a warning if a change adds to rules that, with their imports, are over their budget."""
    rules = {file.path for file in memory.files(Layer.RULES)}
    edits = [each for each in change_set.changes if each.path in rules and _is_loaded_at_start(memory, each.path)]

    growth = sum(_cost_at_start(each.after) - _cost_at_start(each.before) for each in edits)
    if growth <= 0 or (meter := rules_at_start(memory)).used + growth <= meter.limit:
        return []
    message = tr(
        "brings the rules to {used:,} tokens at every start, over their budget of {limit:,}",
        used=meter.used + growth,
        limit=meter.limit,
    )
    return [Notice("budget", change_set.name_of(edits[0].path), 1, message)]


def _cost_at_start(content: bytes | None) -> int:
    page = Markdown(decode(content or b"").text)
    return 0 if "paths" in page.meta else loaded_tokens(page)
