"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.exercises.asked_summary import summary_of, summary_request
from lamina.core.exercises.draft_summary import Drafted, draft_summary
from lamina.core.exercises.finish import LessonChoice, LessonProposal, is_near_its_budget, plan_finish, proposals_for
from lamina.core.exercises.history import STAGES, Chapter, chapters, stage_of
from lamina.core.exercises.load_clear import plan_clear, plan_load, plan_restore, plan_tick
from lamina.core.exercises.next_pages import last_page_worked_on, pages_that_fit
from lamina.core.exercises.queue import Queued, as_queued, dequeue, enqueue, queue, shift
