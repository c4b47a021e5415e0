"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.wrapup.last_session import has_a_past
from lamina.core.wrapup.plan import (
    WrapUp,
    default_wrap_up,
    not_yet_offered,
    plan_journal_entry,
    plan_wrap_up,
    session_candidates,
)
from lamina.core.wrapup.prefill import JOURNAL_TAG, Prefill, adoptable_entry, prefill
from lamina.core.wrapup.rebuild import plan_rebuild
from lamina.core.wrapup.sent_drafts import plan_discard_drafts
from lamina.core.wrapup.status import StatusUpdate, proposed_status, status_update
