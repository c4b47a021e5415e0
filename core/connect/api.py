"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.connect.health import WiringPart, check_wiring, recent_hook_faults, switched_off_in, wiring_to_write
from lamina.core.connect.plan import is_wired_for_the_team, plan_connect, plan_disconnect
from lamina.core.connect.queued_work import catch_up
from lamina.core.connect.state import connection, current_choices, record
from lamina.core.connect.wiring import Choices, desktop_entry
