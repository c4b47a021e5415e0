"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.connect.codex import WHAT_CODEX_GETS, codex_problem, plan_connect_codex, plan_disconnect_codex
from lamina.core.connect.health import (
    WiringPart,
    check_wiring,
    last_fired,
    recent_hook_faults,
    switched_off,
    wiring_to_write,
)
from lamina.core.connect.plan import plan_connect, plan_disconnect
from lamina.core.connect.project_wiring import has_its_own_server
from lamina.core.connect.queued_work import catch_up
from lamina.core.connect.recording import record
from lamina.core.connect.state import connection, current_choices
from lamina.core.connect.status_line import has_status_line
from lamina.core.connect.wiring import Choices, desktop_entry
