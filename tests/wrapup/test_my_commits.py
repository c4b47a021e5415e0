"""A draft holds the user's own work, once, and only if it lasted."""

import pytest

from lamina.core.convert.collect import title_from_name
from lamina.core.wrapup.prefill import adoptable_entry, prefills
from tests.support import Folder
from tests.transcripts import Talk


class Member(Folder):
    """A clone, and the person who works in it."""

    def git(self, *arguments):
        name = self.root.name
        return super().git("-c", f"user.name={name}", "-c", f"user.email={name}@example.com", *arguments)

    def share(self):
        self.git("add", "--all")
        if self.git("status", "--porcelain"):
            self.git("commit", "--quiet", "--message", "Keep the memory")
        self.git("pull", "--quiet", "--rebase")
        self.git("push", "--quiet")


@pytest.fixture
def team(project, now):
    project.commit("Start the kiln")
    project.git("clone", "--quiet", "--bare", ".", "../origin.git")
    members = [Member(project.root.parent / name) for name in ("tess", "raj")]
    for member in members:
        project.git("clone", "--quiet", "../origin.git", str(member.root))
        member.git("config", "user.email", f"{member.root.name}@example.com")
    members[0].wrap("## Shipped\n- Read the code\n")
    members[0].share()
    members[1].git("pull", "--quiet")
    now.passes(days=1)
    return members


@pytest.fixture
def started(project, now):
    project.commit("Start the kiln")
    project.wrap()
    now.passes(days=1)
    return project


def shipped(project):
    return prefills(project.memory)[0].draft.shipped


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_pull_brings_no_team_mates_commit_into_the_draft(team, how):
    tess, raj = team
    raj.commit("Rewire the relay", "src/relay.py")
    raj.share()
    tess.commit("Add the timer", "src/timer.py")
    tess.git("pull", "--quiet", "--no-edit", how)

    assert shipped(tess) == ["Add the timer"]


def test_a_commit_is_ones_own_under_any_address_used_here_or_as_a_co_author(team):
    tess, raj = team
    raj.commit("Pair on the relay\n\nCo-authored-by: Tess <TESS@example.com>", "src/relay.py")
    raj.share()
    Folder(tess.root).commit("Add the timer", "src/timer.py")
    tess.git("pull", "--quiet", "--rebase")

    assert shipped(tess) == ["Pair on the relay", "Add the timer"]


@pytest.mark.parametrize("journal", ["journal/2026-03-05-session-2.md", "JOURNAL.md"])
def test_a_team_mates_entry_of_today_is_not_adopted(team, journal):
    tess, raj = team
    raj.write(journal, "# Journal\n\n## 2026-03-05\n\n### Shipped\n- Rewired the relay\n")
    raj.share()
    tess.git("pull", "--quiet")

    assert adoptable_entry(raj.memory) is not None
    assert adoptable_entry(tess.memory) is None


def test_a_team_mates_later_wrap_up_hides_none_of_ones_own_work(team, now):
    tess, raj = team
    Talk(tess).user("Let's use SQLite for the firing logs").claude("[LEARN] Sensors: Read the probe twice")
    tess.commit("Add the timer", "src/timer.py")
    tess.share()
    now.passes(hours=1)
    raj.git("pull", "--quiet")
    raj.wrap("## Shipped\n- Rewire the relay\n")
    raj.share()
    tess.git("pull", "--quiet")

    draft = prefills(tess.memory)[0].draft
    assert draft.shipped == ["Add the timer"]
    assert "Read the probe twice" in draft.learned[0]


def test_a_rebase_does_not_bring_back_what_was_wrapped_up(team, now):
    tess, raj = team
    tess.commit("Add the timer", "src/timer.py")
    now.passes(minutes=5)
    tess.wrap("## Shipped\n- Firings can be timed\n")
    now.passes(days=1)
    raj.commit("Rewire the relay", "src/relay.py")
    raj.share()
    tess.commit("Add the alarm", "src/alarm.py")
    tess.share()

    assert shipped(tess) == ["Add the alarm"]


def test_a_merge_does_not_bring_back_what_was_wrapped_up_but_a_subject_may_recur(started, now):
    started.git("switch", "--quiet", "--create", "timer")
    started.commit("Fix the timer", "src/timer.py")
    started.run("wrap", "--yes")
    started.git("switch", "--quiet", "-")
    now.passes(days=1)
    started.wrap()
    now.passes(days=1)
    started.git("merge", "--quiet", "timer")
    assert shipped(started) == []

    started.commit("Fix the timer", "src/clock.py")
    assert shipped(started) == ["Fix the timer"]


@pytest.mark.parametrize("reverts", range(5))
def test_a_commit_is_listed_only_if_it_stands_after_every_revert(started, reverts):
    started.commit("Add the alarm", "src/alarm.py")
    started.commit("Add the timer", "src/timer.py")
    for _ in range(reverts):
        started.git("revert", "--no-edit", "HEAD")

    assert shipped(started) == ["Add the alarm", *["Add the timer"] * (reverts % 2 == 0)]


@pytest.mark.parametrize("message", ['Revert "Add the timer" (#12)', "Back that out\n\nThis reverts commit {}."])
def test_a_revert_is_known_by_its_subject_or_by_its_body(started, message):
    started.commit("Add the timer", "src/timer.py")
    started.commit(message.format(started.git("rev-parse", "HEAD").strip()), "src/timer.py")

    assert shipped(started) == []


def test_claudes_to_do_for_reverted_work_goes_too(started):
    talk = Talk(started).user("Add a cooling timer").edit("src/timer.py")
    talk.todos(done=["Add a cooling timer to the controller"]).claude("Added.")
    assert "cooling timer" in shipped(started)[0]

    started.commit("Add a cooling timer to the kiln controller", "src/timer.py")
    started.git("revert", "--no-edit", "HEAD")
    assert shipped(started) == []


def test_reverting_what_the_journal_tells_of_is_news(started, now):
    started.commit("Add the timer", "src/timer.py")
    started.run("wrap", "--yes")
    now.passes(days=1)
    started.git("revert", "--no-edit", "HEAD")

    assert shipped(started) == ['Revert "Add the timer"']


def test_a_step_leaves_the_status_when_its_to_do_is_done_whatever_the_commit_calls_it(started):
    Talk(started).user("Go on").todos(done=["Calibrate the second thermocouple"]).claude("Done.")
    started.commit("Calibrate the second probe")
    started.run("wrap", "--yes")

    assert "thermocouple" not in started.read("STATUS.md")


def test_a_fixup_is_part_of_its_commit(started):
    started.commit("Add the timer", "src/timer.py")
    started.commit("fixup! Add the timer", "src/timer.py")

    assert shipped(started) == ["Add the timer"]


def test_a_first_wrap_up_takes_the_last_sitting_and_not_the_whole_history(project, now):
    for subject, hours in (("Start the kiln", 200), ("Add the timer", 1), ("Add the alarm", 1)):
        project.commit(subject)
        now.passes(hours=hours)

    assert shipped(project) == ["Add the timer", "Add the alarm"]


def test_a_rebuilt_journal_credits_team_mates_and_leaves_out_what_was_reverted(team, now):
    tess, raj = team
    raj.commit("Rewire the relay", "src/relay.py")
    raj.share()
    tess.git("pull", "--quiet")
    tess.commit("Add the alarm", "src/alarm.py")
    tess.commit("Add the timer", "src/timer.py")
    now.passes(days=1)
    tess.git("revert", "--no-edit", "HEAD")
    tess.run("journal", "rebuild", "--yes")

    rebuilt = "".join(map(tess.read, tess.names("journal/2026-03-0[56]*")))
    assert "- Rewire the relay (raj)\n- Add the alarm\n" in rebuilt
    assert "timer" not in rebuilt


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_latest_work_of_a_rebuilt_status_follows_each_wrap_up(project, now, language):
    project.commit("Start the kiln")
    project.run("init", "--language", language, "--yes")
    project.run("journal", "rebuild", "--yes")
    project.run("status", "rebuild", "--yes")
    assert "(2026-03-04): Start the kiln\n" in project.read("STATUS.md")

    now.passes(days=1)
    project.wrap("## Shipped\n- Add the timer\n- Add the alarm\n")
    assert "(2026-03-05): Add the timer; Add the alarm\n" in project.read("STATUS.md")
    assert "Start the kiln" not in project.read("STATUS.md")

    project.wrap("## State\n- The kiln fires\n## Shipped\n- Close the lid\n")
    project.wrap("## Shipped\n- Sweep the floor\n")
    assert "2026-03-05):" not in project.read("STATUS.md")


@pytest.mark.parametrize(
    ("name", "title"),
    [("Tema 2 - Guía.pdf", "Tema 2 - Guía"), ("week_3--linked-lists.pdf", "Week 3 linked lists"), ("_.md", "Exercise")],
)
def test_a_title_made_from_a_file_name_has_single_spaces(tmp_path, name, title):
    assert title_from_name(tmp_path / name) == title
