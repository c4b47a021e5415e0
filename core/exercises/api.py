"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.exercises.asked_summary import summary_of, summary_request
from lamina.core.exercises.checklist import checklist, plan_tick, wording_of
from lamina.core.exercises.course import MOST_IN_ONE_EXERCISE, Course, Unit, book_at, first_to_do, read_course, to_load
from lamina.core.exercises.draft_summary import Drafted, draft_summary
from lamina.core.exercises.finding import Finder
from lamina.core.exercises.finish import LessonChoice, LessonProposal, is_near_its_budget, plan_finish, proposals_for
from lamina.core.exercises.history import STAGES, Worked, stage_of, worked
from lamina.core.exercises.load_clear import Loading, plan_clear, plan_load, plan_restore
from lamina.core.exercises.move_on import Finishing, package_once_finished, plan_moving_on
from lamina.core.exercises.originals import pages_to_copy, tokens_of
from lamina.core.exercises.outline import documents_under
from lamina.core.exercises.pick import Pick, pages_that_fit
from lamina.core.exercises.queue import (
    Queued,
    add_to_course,
    as_queued,
    course_places,
    dequeue,
    enqueue,
    follow_books,
    queue,
    queued_from,
    remove_from_course,
    shift,
)
