"""Work is wrapped up by branch or session, and nothing is closed that was not included."""

import pytest

from lamina.core.errors import UserError
from lamina.core.review.api import propose_wrap_up
from tests.support import SESSION, Folder, tagged
from tests.transcripts import Talk


@pytest.fixture
def two(project, now):
    """A session and a commit on each of two branches. The second was never made to work."""
    project.commit("Build the frame")
    now.passes(days=2)
    project.main = Talk(project).user("Price the posts").claude("The posts are priced.")
    project.commit("Price the posts", "posts.py")
    now.passes(hours=1)
    project.git("checkout", "--quiet", "-b", "fix/relay")
    project.relay = Talk(project).user("Stop the chatter").edit("relay.py").claude("That did not work.")
    project.commit("Log the relay", "log.py")
    project.write("relay.py")
    now.passes(hours=1)
    return project


def waiting(project):
    return [
        (each["branch"], each["sessions"]) for each in project.json("wrap", "--dry-run")["work"] if each["sessions"]
    ]


def test_each_branch_gets_its_own_entry_in_one_change(two):
    before = two.state()
    two.run("wrap", "--yes")

    main, relay = map(two.read, two.names("journal/*"))
    assert "- Price the posts" in main and "Log the relay" not in main and f"for {two.main.id[:8]} on main" in main
    assert "- Log the relay" in relay and "posts" not in relay and "relay.py" not in relay
    assert "Not committed (2026-03-06, fix/relay): relay.py" in two.read("STATUS.md")
    assert "The posts are priced." in two.read("STATUS.md") and waiting(two) == []
    two.run("undo", "--yes")
    assert two.state() == before


@pytest.mark.parametrize(("wrapped", "left"), [("main", "Log the relay"), ("fix/relay", "Price the posts")])
def test_wrapping_one_branch_leaves_the_other_waiting_with_its_commit(two, now, wrapped, left):
    two.wrap(SESSION, "--branch", wrapped)
    now.passes(hours=1)
    assert two.json("wrap", "--dry-run")["draft"]["shipped"] == [left]
    assert sorted(each["journalled"] for each in two.json("sessions")) == [False, True]


def test_given_text_closes_only_the_checked_out_branch(two):
    two.wrap()
    assert waiting(two) == [("main", [two.main.id])]


def test_a_merged_and_deleted_branch_keeps_its_commits_and_they_are_told_once(two, now):
    two.git("checkout", "--quiet", "main")
    two.git("merge", "--quiet", "fix/relay")
    two.git("branch", "--delete", "fix/relay")
    assert two.json("wrap", "--dry-run", "--branch", "fix/relay")["draft"]["shipped"] == ["Log the relay"]

    two.wrap(SESSION, "--branch", "fix/relay")

    assert two.json("wrap", "--dry-run")["draft"]["shipped"] == ["Price the posts"]


def test_one_session_is_wrapped_alone(two, now):
    later = Talk(two).user("Try a snubber").claude("The snubber helps.")
    now.passes(minutes=1)
    two.commit("Add a snubber", "snubber.py")
    now.passes(hours=1)
    assert two.json("wrap", "--session", later.id[:8], "--dry-run")["draft"]["shipped"] == ["Add a snubber"]

    two.wrap(SESSION, "--session", later.id[:8])

    assert waiting(two) == [("fix/relay", [two.relay.id]), ("main", [two.main.id])]
    assert two.json("wrap", "--dry-run", "--branch", "fix/relay")["draft"]["shipped"] == ["Log the relay"]


def test_a_branch_that_does_not_exist_is_named(two):
    assert "There is no branch glaze" in two.run("wrap", "--branch", "glaze", code=1).stderr


def test_many_commits_and_a_pull_request_give_the_outcome_and_the_link(project, now):
    talk = Talk(project).user("Ship the timer")
    for number in range(11):
        project.commit(f"Step {number}", f"step{number}.py")
    talk.tool("Bash", "https://github.com/potter/kiln/pull/17", command="gh pr create").claude(
        "The timer is in review."
    )
    now.passes(hours=1)

    draft = project.json("wrap", "--dry-run")["draft"]

    assert draft["state"] == ["Last words (2026-03-04, main): “The timer is in review.”"]
    assert draft["shipped"][-1] == "Pull request: https://github.com/potter/kiln/pull/17"


class TestADraftFromInsideASession:
    DRAFT = '## Next\n- Order a new relay\n  Evidence: "That did not work"\n## Shipped\n- Logged it\n  Evidence: "Log the relay"\n'

    @pytest.fixture
    def sent(self, two, now):
        two.run("connect", "--yes")
        two.relay.user("Wrap up").sends_draft(self.DRAFT)
        propose_wrap_up(two.workspace, self.DRAFT)
        now.passes(minutes=30)
        return two

    def test_it_is_passed_on_as_unreviewed_on_its_own_branch(self, sent):
        told = sent.piped("context", "--for", "start").stdout
        assert "It is unreviewed" in told and "- Next: Order a new relay" in told and "Evidence" not in told
        sent.git("checkout", "--quiet", "main")
        assert "Order a new relay" not in sent.piped("context").stdout

    def test_a_line_without_support_is_not_passed_on(self, two):
        two.run("connect", "--yes")
        two.relay.user("Wrap up").sends_draft(text := f'{self.DRAFT}- It flies\n  Evidence: "it flew away"\n')
        propose_wrap_up(two.workspace, text)
        assert "Logged it" in (told := two.piped("context").stdout) and "flies" not in told

    def test_it_closes_its_own_session_and_no_other_on_that_branch(self, sent, now):
        other = Talk(sent).user("Unrelated").claude("Glazes are mixed.")
        now.passes(minutes=30)

        sent.run("wrap", "--session", sent.relay.id, "--yes")

        assert "Order a new relay" in sent.read("STATUS.md") and sent.names(".lamina/inbox/*.md") == []
        assert waiting(sent) == [("fix/relay", [other.id]), ("main", [sent.main.id])]

    def test_it_is_no_longer_passed_on_once_later_work_is_wrapped_up(self, sent, now):
        later = Talk(sent).user("Fit the new one").claude("Fitted.")
        now.passes(minutes=30)
        sent.wrap(SESSION, "--session", later.id)
        assert "Order a new relay" not in sent.piped("context").stdout

    def test_work_after_it_is_added(self, sent, now):
        sent.relay.user("Go on").claude("A new relay is fitted.")
        sent.commit("Fit a new relay")
        now.passes(minutes=30)
        draft = sent.json("wrap", "--dry-run", "--branch", "fix/relay")["draft"]
        assert draft["shipped"] == ["Logged it", "Fit a new relay"] and "A new relay is fitted." in draft["state"][0]

    def test_it_is_not_passed_on_once_its_session_has_read_something_private(self, sent):
        sent.write("docs/clients.md", tagged("PRIVATE", "Ana owes us money"))
        sent.relay.tool("Read", file_path=str(sent.root / "docs/clients.md"))
        assert "Order a new relay" not in sent.piped("context").stdout

    def test_one_that_no_transcript_claims_closes_no_session(self, two):
        two.run("connect", "--yes")
        propose_wrap_up(two.workspace, SESSION)
        assert [each["sessions"] for each in two.json("wrap", "--dry-run")["work"]] == [
            [],
            [two.relay.id],
            [two.main.id],
        ]


def test_a_worktrees_branch_is_wrapped_from_the_main_checkout(project, now):
    project.commit("Build the frame")
    project.git("worktree", "add", "--quiet", "-b", "glaze", str(tree := project.root.with_name("glaze")))
    now.passes(days=1)
    Talk(project, tree).user("Mix a celadon").claude("Mixed.")
    Folder(tree).commit("Add the celadon")
    now.passes(hours=1)
    assert project.json("wrap", "--dry-run", "--branch", "glaze")["draft"]["shipped"] == ["Add the celadon"]


def test_given_text_goes_to_the_checked_out_branch_though_it_has_only_commits(two):
    two.git("checkout", "--quiet", "-b", "typo", "main")
    two.commit("Fix a typo", "readme.py")
    two.wrap()
    assert [branch for branch, _ in waiting(two)] == ["fix/relay", "main"]


def test_one_branchs_state_outlasts_anothers_wrap_up(two, now):
    two.wrap("## State\n- Broken, do not merge\n", "--branch", "fix/relay")
    two.wrap("## State\n- Priced\n", "--branch", "main")
    assert "State (2026-03-06, fix/relay): Broken, do not merge" in two.read("STATUS.md")
    now.passes(hours=1)
    Talk(two).user("Again").claude("Fixed.")
    now.passes(hours=1)
    two.wrap("## State\n- Fixed\n")
    assert "Broken" not in two.read("STATUS.md")


@pytest.fixture
def forked(project, now):
    """Two branches with a commit each and no session, after a first wrap-up. `main` is checked out."""
    project.commit("Build the frame")
    project.wrap()
    for branch in ("glaze", "main"):
        now.passes(hours=1)
        project.git("checkout", "--quiet", "-B", branch, "main")
        project.commit("Fix lint", f"{branch}.py")
    now.passes(hours=1)
    return project


def test_a_branch_with_only_commits_is_not_closed_by_anothers_wrap_up(forked, now):
    forked.wrap()
    now.passes(hours=1)
    assert forked.json("wrap", "--dry-run", "--branch", "glaze")["draft"]["shipped"] == ["Fix lint"]


def test_commits_that_were_told_in_other_words_are_not_offered_again_after_a_merge(forked, now):
    for branch in ("glaze", "main"):
        forked.git("checkout", "--quiet", branch)
        forked.wrap(f"## Shipped\n- Tidied {branch}\n")
        now.passes(hours=1)
    forked.git("merge", "--quiet", "--no-edit", "glaze")
    assert forked.json("wrap", "--dry-run")["draft"]["shipped"] == []


def test_a_draft_from_a_session_that_read_something_private_is_refused_or_for_the_screen_alone(project, now):
    project.run("connect", "--yes")
    project.write("docs/pay.md", "Dana earns most\n")
    talk = Talk(project).user("Read it").tool("Read", file_path=str(project.root / "docs/pay.md"))
    talk.sends_draft(text := "## State\n- Dana is paid far above Ruth\n")
    propose_wrap_up(project.workspace, text)
    project.write("docs/pay.md", tagged("PRIVATE", "Dana earns most"))
    with pytest.raises(UserError, match="has read a restricted file"):
        propose_wrap_up(project.workspace, "## State\n- Ruth earns less\n")
    now.passes(hours=1)

    assert "Dana" not in project.piped("wrap", "--dry-run", "--json").output
    assert [each["supported"] for each in project.json("wrap", "--yes")["sources"]] == [False]

    assert "Left out as private: 1 exchange." in project.read(project.names("journal/*")[0])
    assert "Dana" not in project.piped("context").stdout and waiting(project) == []


def test_a_branch_still_waits_behind_many_later_sessions_on_another(two, now):
    for number in range(40):
        Talk(two, branch="glaze").user(f"Mix glaze {number}").claude("It is mixed.")
    now.passes(hours=1)
    assert {row["branch"]: row["state"] for row in two.json("work")}["main"] == "unwrapped"
    assert dict(waiting(two))["main"] == [two.main.id]
