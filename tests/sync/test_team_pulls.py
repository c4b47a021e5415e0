"""Two people wrap up on the same day, commit the memory with the code, and one of them pulls."""

import re
import shlex
import subprocess
from contextlib import suppress

import pytest

from lamina.core.doctor import merge_conflicts
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons
from lamina.core.sessions.library import Library
from lamina.core.sync.merging.unfinished import plan_merge, unfinished_merges
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.tui.home.next_step import next_steps
from tests.support import Folder

WORK = {
    "tess": ("Add the timer", "Use a monotonic clock", "Timers drift when the lid is open", "Ring an alarm"),
    "raj": ("Rewire the relay", "Buy solid-state relays", "Copper terminals oxidise quickly", "Label every wire"),
}


def wrap_up(member, shipped, decided, learned, planned):
    member.wrap(f"## Shipped\n- {shipped}\n## Decisions\n- {decided}\n## Learned\n- {learned}\n## Next\n- {planned}\n")
    member.git("add", "--all")
    member.git("commit", "--quiet", "--message", shipped)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("journal", [None, "JOURNAL.md"])
def test_every_item_keeps_its_heading_and_every_entry_stays_whole(project, now, how, style, journal):
    project.commit("Start the kiln")
    if journal:
        project.write(journal, "# Journal\n\n## 2026-03-01 — Start\n\nBought a kiln.\n")
    wrap_up(project, "Read the code", "Keep the old case", "Bricks crack in frost", "Order glaze")
    project.git("clone", "--quiet", ".", "../tess")
    tess, before = Folder(project.root.parent / "tess"), len(entries(project.memory))
    for member, work in ((project, WORK["raj"]), (tess, WORK["tess"])):
        now.passes(minutes=5)
        wrap_up(member, *work)
    with pytest.raises(subprocess.CalledProcessError):
        tess.git("-c", f"merge.conflictStyle={style}", "pull", how)
    assert next_steps(tess.memory, Library(tess.workspace), is_in_session=False)[0].action == "doctor"
    assert all(len(finding.fixes) == 1 for finding in merge_conflicts.audit(tess.memory))

    while leftover := next(unfinished_merges(tess.memory), None):
        tess.apply(plan_merge(tess.memory, leftover, ()))

    status = Markdown(tess.read("STATUS.md"))
    under = [(each.title, {item.text for item in status.items(each.body, each.stop)}) for each in status.main_sections]
    assert under == [
        ("State", set()),
        ("Decisions", {"Keep the old case", *(work[1] for work in WORK.values())}),
        ("Open questions", set()),
        ("Next", {"Order glaze", *(work[3] for work in WORK.values())}),
    ]
    topics = (Topic.SHIPPED, Topic.DECISIONS, Topic.LEARNED, Topic.NEXT)
    told = {
        tuple(item.text for topic in topics for item in entry.items[topic]) for entry in entries(tess.memory)[before:]
    }
    assert told == set(WORK.values())
    assert {lesson.text for lesson in lessons(tess.memory)} == {
        "Bricks crack in frost",
        *(work[2] for work in WORK.values()),
    }


def pulled_into_conflict(project, now, *options, code=None, commits=True):
    project.commit("Start the kiln")
    wrap_up(project, "Read the code", "Keep the old case", "Bricks crack in frost", "Order glaze")
    project.git("clone", "--quiet", ".", "../tess")
    tess = Folder(project.root.parent / "tess")
    for member, name in ((project, "raj"), (tess, "tess")):
        now.passes(minutes=5)
        if code:
            member.write(code, f"# {name}\n")
        wrap_up(member, *WORK[name])
    if not commits:
        tess.git("reset", "--soft", "HEAD~")
    with suppress(subprocess.CalledProcessError):
        tess.git("pull", *options)
    return tess


def commands_in(message):
    return [shlex.split(command) for command in re.findall(r"`git (.+?)`", message)]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--rebase", "--no-rebase", "--rebase --autostash"])
@pytest.mark.parametrize("one_by_one", [False, True])
def test_the_commands_that_lamina_names_finish_the_pull(project, now, monkeypatch, how, one_by_one):
    monkeypatch.setenv("GIT_EDITOR", "true")
    tess = pulled_into_conflict(project, now, *how.split(), commits="autostash" not in how)
    if one_by_one:
        found = list(merge_conflicts.audit(tess.memory))
        *early, said = (tess.run("doctor", "fix", each.id, "--yes").stderr for each in found)
        assert early
        assert "`git" not in "".join(early)
    else:
        said = tess.run("doctor", "--fix", "--yes").stdout
    assert "git commands" in next_steps(tess.memory, Library(tess.workspace), is_in_session=False)[0].effect

    for command in commands_in(said):
        tess.git(*command)

    left = {line[:2] for line in tess.git("status", "--porcelain").splitlines()}
    assert left == ({"A ", "M "} if "autostash" in how else set())
    assert tess.git("branch", "--show-current").strip()
    assert len(entries(tess.memory)) == 3
    assert list(merge_conflicts.audit(tess.memory)) == []


def test_a_conflict_in_the_code_is_counted_and_never_added(project, now):
    tess = pulled_into_conflict(project, now, "--no-rebase", code="src/kiln.py")
    tess.run("doctor", "--fix", "--yes")

    (finding,) = merge_conflicts.audit(tess.memory)

    assert "1 other conflict" in finding.message
    assert "kiln.py" not in finding.message
    assert commands_in(finding.message)[-1] == ["merge", "--continue"]
