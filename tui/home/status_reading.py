"""A status as the Status pane shows it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lamina.tui.widgets.blocks import Block
from lamina.tui.widgets.document_view import Reading

if TYPE_CHECKING:
    from lamina.core.wrapup.open_items import OpenItem


class StatusReading(Reading):
    led: list[Block] | None = None
    """Its blocks with the open items first, if it has any."""
    items: "Mapping[int, OpenItem]" = {}
    """The open item that each line is a part of."""
