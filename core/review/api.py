"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.review.candidates.instinct_clusters import (
    CLUSTER,
    CONFIDENT,
    Cluster,
    candidate_from_instincts,
    cluster_of,
    clusters,
    instincts_named,
    is_ready,
    may_be_shared,
    plan_dismiss,
    plan_evolve,
    plan_keep,
    review_state_of,
)
from lamina.core.review.candidates.model import Candidate
from lamina.core.review.find import candidate_named, find_candidates
from lamina.core.review.judging.answer import ReviewAnswer, keep_answers, read_review_answer
from lamina.core.review.judging.request import Requests, requests_for_the_drafter, review_requests
from lamina.core.review.note_form import NoteFields, clashes_of_form, form_for, plan_form, wanted_form
from lamina.core.review.promote import (
    USER,
    Verdict,
    plan_review,
    possible_targets,
    proposed_section,
    target_of,
    weightiest_clashes,
)
from lamina.core.review.proposals import Receipt, propose, propose_note, propose_review, propose_wrap_up
from lamina.core.review.remember import (
    DESTINATIONS,
    Thought,
    as_a_rule_for_all_projects,
    choose_layer,
    clashes_of,
    destination_of,
    plan_remember,
)
