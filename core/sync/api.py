"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.sync.address import checked_address, redact_url
from lamina.core.sync.apply import SyncOutcome, apply_sync, set_remote, sync_summary
from lamina.core.sync.commit_memory import (
    MemoryCommit,
    commit_memory,
    commits_after_wrap_up,
    commits_its_memory,
    plan_commit,
    set_commits_after_wrap_up,
)
from lamina.core.sync.fetch import Fetched, fetch
from lamina.core.sync.merging.git_steps import git_steps
from lamina.core.sync.merging.merge_file import HERE, THERE
from lamina.core.sync.merging.unfinished import UnfinishedMerge, plan_merge, unfinished_merge_at
from lamina.core.sync.mirror import Unreachable
from lamina.core.sync.plan import Decisions, plan_sync
from lamina.core.sync.plan_builder import SyncPlan
from lamina.core.sync.purge import discard_previewed_sync
from lamina.core.sync.state import load_state
