import sys
from dataclasses import asdict
from typing import Literal

import click

from lamina.cli.common import current_workspace, semantic_option, semantic_ranker_with_progress
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import reads
from lamina.cli.output import note, say, say_json
from lamina.cli.progress import working
from lamina.core.context.api import ABOUT, About, Audience, Context, RecentMemory, build_context, start_context
from lamina.core.desktop.clipboard import copy, osc52
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.display import printable


@click.command("context", cls=CliCommand)
@click.option(
    "--budget", type=click.IntRange(min=1), metavar="TOKENS", help="At most this many tokens.  [default: 8000]"
)
@click.option(
    "--for",
    "audience",
    type=click.Choice(["chat", "code", "codex", "start"]),
    default="chat",
    show_default=True,
    help="code and codex leave out what that agent loads by itself; start is exactly what Claude Code's hook sends.",
)
@click.option("--about", "topic", metavar="TOPIC", help="After the essentials, quote the best passages on this topic.")
@semantic_option
@click.option("--copy", "to_clipboard", is_flag=True, help="Copy it instead of printing it.")
@reads
def command(
    budget: int | None,
    audience: Audience | Literal["start"],
    topic: str | None,
    semantic: bool | None,
    to_clipboard: bool,
    as_json: bool,
) -> None:
    """Print the text that starts the next session.

    $ lamina context --copy
    $ lamina context --budget 2000 --for code
    $ lamina context --for start
    $ lamina context --about recursion > context.md
    """
    if semantic and not topic:
        raise click.UsageError(tr("--semantic needs a topic: --about TOPIC."))
    if audience == "start" and (budget or topic):
        raise click.UsageError(tr("--for start takes no --budget or --about."))
    with working(tr("Gathering")):
        if audience == "start":
            context = start_context(RecentMemory(current_workspace()))
        else:
            memory = Memory(current_workspace())
            about = _indexed_topic(memory, topic, semantic) if topic else None
            context = build_context(memory, budget, audience, about=about)
    terminal = _copy_through_terminal if sys.stderr.isatty() else None
    copied = copy(printable(context.text), terminal) if to_clipboard and context.text else None
    if as_json:
        omitted = [asdict(each) for each in context.omitted]
        say_json({"text": context.text, "tokens": context.tokens, "omitted": omitted})
    elif not (copied and copied.sent) and context.text:
        say(context.text.rstrip("\n"))
    if not as_json:
        note(_size_summary(context))
    if copied and not copied.sent:
        raise UserError(copied.message, hint=tr("`lamina context > context.md` saves it to a file."))
    if copied:
        fallback = "" if copied.confirmed else tr(" If it does not paste, `lamina context > context.md` saves it.")
        note(copied.message + fallback)


def _indexed_topic(memory: Memory, topic: str, semantic: bool | None) -> About:
    """Bring the index up to date, and return the topic to quote passages on."""
    from lamina.core.search.index import Index
    from lamina.core.search.scope import Scope

    scope = Scope(index := Index(memory.workspace))
    with working(tr("Indexing")) as progress:
        scope.refresh(memory, progress, beside=False)
    return About(topic, index, semantic_ranker_with_progress(scope, memory, semantic))


def _copy_through_terminal(text: str) -> None:
    sys.stderr.write(osc52(text))
    sys.stderr.flush()


def _size_summary(context: Context) -> str:
    """Return a line on the context's size, and on what was left out."""
    cut = sum(each.reason == "budget" for each in context.omitted)
    held = sum(each.reason == "sensitivity" for each in context.omitted)
    is_bare = any(each.key == ABOUT and not each.wanted for each in context.sections)
    return (
        tr("About {tokens:,} of {budget:,} tokens (an estimate).", tokens=context.tokens, budget=context.budget)
        + (tr(" Nothing more was found on that topic.") if is_bare else "")
        + (tr_count(" {count:,} file did not fit whole.", " {count:,} files did not fit whole.", cut) if cut else "")
        + (
            tr_count(" {count:,} file held back as sensitive.", " {count:,} files held back as sensitive.", held)
            if held
            else ""
        )
        + (tr(" The exercise's personal data is redacted; see `lamina exercise review`.") if context.redactions else "")
    )
