"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.context.charges import Charge, by_kind, charges_at_start
from lamina.core.doctor.budgets import RULES_AT_START
from lamina.core.doctor.costs import Sample, memory_cost_trend
from lamina.core.doctor.dismissals import dismissed
from lamina.core.doctor.held_back import redact_finding
from lamina.core.doctor.run import (
    automatic_fixes,
    examine,
    finding_named,
    plan_automatic_fixes,
    plan_dismissal,
    plan_fixes,
)
from lamina.core.doctor.unattached_data import ORPHAN
