import os
from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliGroup
from lamina.cli.firewall import Answers, flags_ruled_on, ruling_options
from lamina.cli.flags import reads
from lamina.cli.loading import convert_sources, pages_option
from lamina.cli.output import note, say, say_json, say_table
from lamina.cli.progress import working
from lamina.cli.skill_distil import distil
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.finding import Severity
from lamina.core.doctor.api import redact_finding
from lamina.core.errors import Refusal
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_named
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.skills.api import (
    MOST_FILES,
    UNSAFE_NAME,
    CopyEdits,
    EditedThere,
    Package,
    contents_of,
    copies_of,
    file_state_label,
    plan_add_references,
    plan_new_skill,
    plan_safe_names,
    plan_sync,
    revision_of,
)

name_argument = click.argument("name", required=False, shell_complete=completers.skills)
_RENAME = to_translate("`lamina skill fix-names` renames the files, and updates links to them.")


@click.group("skill", cls=CliGroup)
def command() -> None:
    """Start, check, distil, sync and pack skills. NAME defaults to the project's main skill.

    $ lamina skill check
    $ lamina skill pack socratic-tutor
    """


@command.command("new")
@click.argument("name")
@click.option("--description", default="", help="What it does, and when Claude should use it.")
@writes
def new(approval: Approval, name: str, description: str) -> None:
    """Start a skill in .claude/skills/.

    $ lamina skill new sql-tutor --description "Teaches SQL. Use for queries."
    """
    write(approval, lambda memory: plan_new_skill(memory, name, description))


@command.command("add")
@click.argument("name", shell_complete=completers.skills)
@click.argument("paths", metavar="PATH...", nargs=-1, shell_complete=completers.files, required=True)
@pages_option
@writes
def add(approval: Approval, name: str, paths: tuple[str, ...], pages: str | None) -> None:
    """Convert files or folders to Markdown, into the skill's references.

    $ lamina skill add socratic-tutor ~/course/book.pdf --pages 1-5
    """
    skill_named(Memory(current_workspace()), name)
    material = convert_sources([given_path(path) for path in paths], pages, with_folder=True)
    write(approval, lambda memory: plan_add_references(memory, skill_named(memory, name), material))


@command.command("check")
@name_argument
@reads
def check(as_json: bool, name: str | None) -> None:
    """Name every reason why an upload would fail. Exits 1 if there is one.

    $ lamina skill check socratic-tutor
    """
    package = _package_of_skill(name)
    with working(tr("Checking")):
        held = held_back_from(package.memory)
        findings = [redact_finding(held, each) for each in package.findings]
    if as_json:
        say_json(
            [{key: getattr(each, key) for key in ("check", "severity", "path", "line", "message")} for each in findings]
        )
    for each in findings if not as_json else ():
        say(f"{each.path}:{each.line}: {each.severity.label}: {each.message}")
    if any(each.subject == UNSAFE_NAME for each in findings):
        note(tr(_RENAME))
    if errors := sum(each.severity is Severity.ERROR for each in findings):
        note(
            tr_count(
                "An upload of {name} would fail: {count:,} error.",
                "An upload of {name} would fail: {count:,} errors.",
                errors,
                name=package.name,
            )
        )
        raise SystemExit(1)
    note(
        tr_count(
            "{name} can be uploaded: {count:,} file.",
            "{name} can be uploaded: {count:,} files.",
            len(package.contents.files),
            name=package.name,
        )
    )


@command.command("show")
@name_argument
@reads
def show(as_json: bool, name: str | None) -> None:
    """Say whether the workspace's, Claude Code's and the ZIP's copies are current.

    $ lamina skill show
    """
    with working(tr("Comparing")):
        copies = copies_of(_package_of_skill(name))
    if as_json:
        say_json({key: {"state": each.state, "path": each.place} for key, each in copies._asdict().items()})
    else:
        say_table([(each.name, each.state_label, each.place, each.detail) for each in copies])


@command.command("fix-names")
@name_argument
@writes
def fix_names(approval: Approval, name: str | None) -> None:
    """Give the skill's files names that an upload accepts, and update links to them.

    $ lamina skill fix-names
    """
    write(approval, lambda memory: plan_safe_names(memory, skill_named(memory, name)))


command.add_command(distil)


@command.command("revise")
@name_argument
@reads
def revise(as_json: bool, name: str | None) -> None:
    """Print a prompt for revising your commonest mistakes and oldest topics, to paste into a chat.

    $ lamina skill revise
    """
    memory = Memory(current_workspace())
    revision = revision_of(memory, skill_named(memory, name))
    if as_json:
        say_json(revision._asdict())
    else:
        say(revision.prompt.rstrip())


@command.command("sync")
@name_argument
@click.option(
    "--bring-back", "edits", flag_value="bring-back", help="Merge edits made to Claude Code's copy into yours."
)
@click.option("--overwrite", "edits", flag_value="overwrite", help="Replace edits made to Claude Code's copy.")
@writes
def sync(approval: Approval, name: str | None, edits: str | None) -> None:
    """Copy SKILL.md and its resource folders to Claude Code's skills folder.

    $ lamina skill sync
    $ lamina skill sync socratic-tutor --bring-back
    """

    def plan(memory: Memory) -> ChangeSet:
        skill = skill_named(memory, name)
        return plan_sync(memory, skill, contents_of(memory, skill), CopyEdits(edits) if edits else None)

    try:
        write(approval, plan)
    except EditedThere as refusal:
        if not approval.asks:
            hint = tr("--bring-back merges those edits into the workspace, and --overwrite replaces them.")
            raise Refusal(refusal.message, refusal.notices, hint=hint) from None
        note(refusal.message)
        edits = click.prompt(tr("What to do with it"), type=click.Choice(list(map(str, CopyEdits))), err=True)
        write(approval, plan)


@command.command("pack")
@name_argument
@click.option(
    "--out",
    metavar="FILE",
    shell_complete=completers.files,
    help="Where to write the ZIP.  [default: skill_desktop/NAME.zip]",
)
@click.option("--bundle", is_flag=True, help=f"Over {MOST_FILES} files, join the references folder by folder.")
@ruling_options
@writes
def pack(approval: Approval, name: str | None, out: str | None, bundle: bool, answers: Answers) -> None:
    """Write the ZIP to upload to claude.ai or Claude Desktop, after a check for credentials and personal data.

    $ lamina skill pack
    $ lamina skill pack socratic-tutor --out ~/tutor.zip --redact all
    """
    target = (
        Path(os.path.normpath(click.get_current_context().obj.resolve() / os.path.expanduser(out))) if out else None
    )
    package = _package_of_skill(name, target)
    with working(tr("Checking for credentials and personal data")):
        flags = [] if package.errors else package.all_flags
    if package.needs_bundling and not bundle and approval.asks and not package.errors:
        question = tr(
            "{number:,} files are over the limit of {most_files}. Bundle the references?",
            number=len(package.contents.files),
            most_files=MOST_FILES,
        )
        bundle = click.confirm(question, default=True, err=True)
    extra: dict[str, object] = {}
    with flags_ruled_on(approval, answers, package.memory.workspace, flags) as ruled:

        def plan(memory: Memory) -> ChangeSet:
            current = Package(memory, skill_named(memory, name), target)
            try:
                change_set = current.plan(ruled, bundle=bundle)
            except Refusal as refusal:
                raise _with_hints(refusal, current, bundle) from None
            leaving = current.leaving(current.outgoing(ruled))
            extra["files"] = [each._asdict() for each in leaving]
            for each in leaving if approval.asks or not approval.as_json else ():
                note(f"  {file_state_label(each.state)} {each.name}")
            return change_set

        if write(approval, plan, extra):
            note(tr("Upload it in claude.ai or Claude Desktop, under Customize > Skills."))


def _package_of_skill(name: str | None, out: Path | None = None) -> Package:
    memory = Memory(current_workspace())
    return Package(memory, skill_named(memory, name), out)


def _with_hints(refusal: Refusal, package: Package, bundle: bool) -> Refusal:
    """Return the refusal with hints on how to get past it, if there are any."""
    hints = [tr(_RENAME)] if any(each.subject == UNSAFE_NAME for each in package.errors) else []
    if package.needs_bundling and not bundle:
        hints.append(tr("--bundle joins the references by folder."))
    return Refusal(refusal.message, refusal.notices, hint=" ".join(hints)) if hints else refusal
