"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.wrapup.known import Prefill
from lamina.core.wrapup.last_session import has_a_past
from lamina.core.wrapup.model_answer import with_answer
from lamina.core.wrapup.open_items import OpenItem
from lamina.core.wrapup.plan import (
    WrapUp,
    default_wrap_up,
    not_yet_offered,
    plan_discard_drafts,
    plan_journal_entry,
    plan_lessons,
    plan_wrap_up,
    session_candidates,
)
from lamina.core.wrapup.prefill import JOURNAL_TAG, adoptable_entry, likeliest, prefills
from lamina.core.wrapup.rebuild import PastDay, missing_days, plan_rebuild
from lamina.core.wrapup.request import request_for
from lamina.core.wrapup.status import StatusUpdate, proposed_status, status_update
