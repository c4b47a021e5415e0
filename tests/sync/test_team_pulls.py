"""Two people wrap up on the same day, commit the memory with the code, and one of them pulls."""

import subprocess

import pytest

from lamina.core.flows.doctor import conflicts
from lamina.core.flows.merging.leftovers import leftovers, plan_merge
from lamina.core.layers.journal import entries
from lamina.core.layers.learnings import lessons
from lamina.core.sessions.library import Library
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.tui.next_step import next_steps
from tests.support import Folder

WORK = {
    "tess": ("Add the timer", "Use a monotonic clock", "Timers drift when the lid is open", "Ring an alarm"),
    "raj": ("Rewire the relay", "Buy solid-state relays", "Copper terminals oxidise quickly", "Label every wire"),
}


def wrap_up(member, shipped, decided, learned, planned):
    member.wrap(f"## Shipped\n- {shipped}\n## Decisions\n- {decided}\n## Learned\n- {learned}\n## Next\n- {planned}\n")
    member.git("add", "--all")
    member.git("commit", "--quiet", "--message", shipped)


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
    assert all(len(finding.fixes) == 1 for finding in conflicts.audit(tess.memory))

    while leftover := next(leftovers(tess.memory), None):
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
