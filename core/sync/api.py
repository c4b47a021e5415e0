"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.sync.address import checked_address, redact_url
from lamina.core.sync.apply import SyncOutcome, carry_out, set_remote, summary
from lamina.core.sync.commit_memory import (
    MemoryCommit,
    commit_memory,
    commits_by_habit,
    commits_its_memory,
    plan_commit,
    set_habit,
)
from lamina.core.sync.fetch import Fetched, fetch
from lamina.core.sync.merging.git_steps import git_steps
from lamina.core.sync.merging.merge_file import HERE, THERE
from lamina.core.sync.merging.unfinished import Leftover, leftover_at, plan_merge
from lamina.core.sync.mirror import Unreachable
from lamina.core.sync.plan import Decisions, plan_sync
from lamina.core.sync.plan_builder import SyncPlan
from lamina.core.sync.purge import leave_undone
from lamina.core.sync.state import load_state
