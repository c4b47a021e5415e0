"""Switching a part of Claude Code's start, or trimming it. Each is previewed, kept, and can be undone."""

from collections.abc import Callable

from lamina.core.context.api import ClientPart, ContextSection, Source, plan_client_switch, plan_start_part
from lamina.core.messages import tr, tr_count
from lamina.tui.context.rows import Part
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.trim import TrimScreen
from lamina.tui.services import Services

_LIMITS = (2_000, 1_500, 1_000, 700, 500, 300, 200, 100, 50)
_LIMITS_OFFERED = 4
_NO_LIMIT = -1


def switch(services: Services, part: Part, applied: Callable[[], object]) -> None:
    """Propose to switch a part off, or on again."""
    if isinstance(part, ClientPart):
        services.propose(lambda memory: plan_client_switch(memory, part), applied)
    else:
        tokens = 0 if part.switched_on else None
        services.propose(lambda memory: plan_start_part(memory, part.key, part.title, tokens), applied)


def trim(services: Services, part: Part, applied: Callable[[], object]) -> None:
    """Limit a part of the start text, move sections out of the rules, or else open the part's file to shorten it."""
    if isinstance(part, ContextSection):
        _ask_for_a_limit(services, part, applied)
    elif part.source is Source.RULES:
        services.push_screen(TrimScreen(), lambda is_applied: is_applied and applied())
    else:
        services.edit(part.document.path, 1)


def _ask_for_a_limit(services: Services, section: ContextSection, applied: Callable[[], object]) -> None:
    def propose_limit(tokens: int | None) -> None:
        if tokens is not None:
            limit = None if tokens == _NO_LIMIT else tokens
            services.propose(lambda memory: plan_start_part(memory, section.key, section.label, limit), applied)

    smaller = [each for each in _LIMITS if each < (section.tokens or section.wanted) * 0.9][:_LIMITS_OFFERED]
    options = [
        *(Option(tr("At most {each:,} tokens", each=each), each) for each in smaller),
        Option(tr("Switch it off"), 0),
    ]
    if services.memory and section.key in services.memory.workspace.config.start:
        options.append(Option(tr("No limit of its own"), _NO_LIMIT))
    intro = tr_count("It takes {count:,} token now. ", "It takes {count:,} tokens now. ", section.tokens)
    intro += (
        tr("What matters most stays, and its file is not changed.") if smaller else tr("That is too little to trim.")
    )
    services.push_screen(Picker(tr("Trim: {label}", label=section.label), options, intro=intro), propose_limit)
