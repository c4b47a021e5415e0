"""What Claude Code is given at every start, in tokens. The home screen and the doctor both show this figure."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from lamina.core.connect.state import connection
from lamina.core.context.by_the_client import ClientPart, Source, client_parts
from lamina.core.context.for_hook import RecentMemory, start_context
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate


class Charge(NamedTuple):
    """One thing that Claude is given at every start."""

    kind: str
    tokens: int
    name: str = ""
    """The file, for one of the project's rules or an import."""


def charges_at_start(memory: Memory) -> list[Charge]:
    """Return what Claude Code loads by itself, and what Lamina's hook sends it if the project is connected."""
    charges = [_charge_for(each) for each in client_parts(memory) if each.switched_on]
    if connection(memory.workspace):
        charges.append(
            Charge(to_translate("Lamina's context"), start_context(RecentMemory(memory.workspace, memory)).tokens)
        )
    named = [each for each in charges if each.name]
    summed = [Charge(*each) for each in by_kind(each for each in charges if not each.name)]
    return sorted((each for each in (*named, *summed) if each.tokens), key=lambda each: -each.tokens)


def by_kind(charges: Iterable[Charge]) -> list[tuple[str, int]]:
    """Add up the charges of each kind, the largest first."""
    totals: Counter[str] = Counter()
    for charge in charges:
        totals[charge.kind] += charge.tokens
    return totals.most_common()


def _charge_for(part: ClientPart) -> Charge:
    if part.source is Source.RULES:
        return Charge(to_translate("imports") if part.importer else "rules", part.tokens, part.document.name)
    return Charge(str(Source.PERSONAL if part.source is Source.AUTO_MEMORY else part.source), part.tokens)
