"""Each screen at both sizes. `make snapshots` accepts a change; look at the pictures first."""

from dataclasses import replace

import pytest

from lamina.core.workspace.config import Drafter, UserConfig
from lamina.tui.app import LaminaApp
from lamina.tui.widgets import paint, paths
from tests.doctor_support import orders, table
from tests.material import pdf
from tests.transcripts import Talk, export
from tests.tui.driver import NARROW, WIDE, Person
from tests.tui.tour import Stop, a_draft_arrives, go_to, go_to_confirm, open_the_status_step, to_step
from tests.tui.workspaces import add_demo_sessions

NEXT = "ctrl+s"
CLEAR = ["x", "j", "enter", "enter"]
SKILL = ".claude/skills/socratic-tutor"


def edit_the_status(app, demo):
    demo.write("STATUS.md", demo.read("STATUS.md").replace("Make `flatten()` handle", "First make `flatten()` handle"))


def work_on_another_branch(app, demo):
    Talk(demo, branch="week-8").user("Start on classes").claude("Shape now has an area.")


def save_an_export(app, demo):
    demo.write("conversations.json", export("Loops and lists", "A holiday"))


def set_a_drafter_up(app, demo):
    app.services.workspace = replace(
        app.services.workspace, user_config=UserConfig(drafter=Drafter(("llm", "-m", "small")))
    )


def save_a_course(app, demo):
    demo.write("course/Week 8 (classes).pdf", pdf(*["A class joins data with what it can do.\n" * 50] * 40))
    demo.write("course/scan.pdf", pdf(None))
    demo.write("course/shapes.py", "class Shape:\n    pass\n")


def spoil_the_skill(app, demo):
    demo.write(f"{SKILL}/references/¿Qué es una clase?.md")


def name_someone(app, demo):
    demo.write(f"{SKILL}/references/office.md", "Ask ruiz@example.edu, or call +34 612 345 678.\n")


def swell_the_skill(app, demo):
    items = "".join(f"- Warning W{number} means E{number}\n" for number in range(90))
    topics = "".join(f"### Week {week} (2026-01-1{week})\n\n{items}\n" for week in range(1, 10))
    demo.write(f"{SKILL}/SKILL.md", demo.read(f"{SKILL}/SKILL.md").replace("## Resources", f"{topics}## Resources"))


def swell_the_rules(app, demo):
    steps = "".join(f"{number}. Grade worksheet {number} against its key\n" for number in range(1, 30))
    sections = f"\n## Cones\n\n{table(300)}\n## Grading\n\n{steps}\n## Vents\n\n{orders(90)}"
    demo.write("CLAUDE.md", demo.read("CLAUDE.md") + sections)


SCREENS = {
    "home": [],
    "home_exercise": ["2", "j"],
    "home_skill": ["3", "j", "j", "enter", "j", "j", "j", "enter", "z"],
    "home_learnings": ["4"],
    "themes": ["T", "j"],
    "home_light": ["T", "j", "enter"],
    "source": ["v"],
    "help": ["question_mark"],
    "palette": ["ctrl+p", *"exer"],
    "set_up": ["i"],
    "search": ["slash", *"recusion"],
    "reader": ["slash", *"frames", "enter"],
    "browse": ["b"],
    "context": ["c", *["minus"] * 4],
    "remember": ["n", *"Draw"],
    "review": ["r", "a", "x"],
    "reword": ["r", "G", "e"],
    "wrap_up_journal": ["w"],
    "wrap_up_status": ["w", open_the_status_step],
    "wrap_up_consolidate": ["w", to_step("Review")],
    "wrap_up_exercise": ["w", to_step("Exercise")],
    "wrap_up_confirm": ["w", go_to_confirm],
    "wrap_up_done": ["w", go_to_confirm, NEXT],
    "which_work": [work_on_another_branch, "w"],
    "arrived_draft": [a_draft_arrives, "tab", "down"],
    "merge": ["w", go_to_confirm, edit_the_status, "enter", "m"],
    "clear": ["x"],
    "confirm": CLEAR[:-1],
    "checklist": [*CLEAR, "space"],
    "load": [*CLEAR, "escape", "l", "tab"],
    "material": [*CLEAR, "escape", save_a_course, "l", *"cour", NEXT, "j"],
    "exercises": ["E", "j"],
    "summary": ["F"],
    "lessons": ["F", *"The cause is on the last line of a traceback", NEXT, "j"],
    "skill": [spoil_the_skill, "K"],
    "firewall": [name_someone, "K", "p", "x"],
    "distil": [swell_the_skill, "K", "d"],
    "doctor": ["d"],
    "doctor_overview": ["d", "tab"],
    "trim": [swell_the_rules, "d", "o"],
    "settle": ["n", *"range(n) stops after n", NEXT],
    "sessions": ["S"],
    "session": ["S", "enter", "right_square_bracket"],
    "search_sessions": ["slash", *"shares"],
    "import": [save_an_export, "S", "i", *"conv", "enter", "space"],
    "drafter": [set_a_drafter_up, "w", "ctrl+l"],
    "rebuild": ["B"],
    "history": [*CLEAR, "escape", "h"],
}


EVERYDAY = ("home", "search", "context", "review", "wrap_up_journal", "doctor")


@pytest.mark.parametrize("size", [WIDE, NARROW], ids=["140x40", "80x24"])
@pytest.mark.parametrize(
    "screen", [name if name in EVERYDAY else pytest.param(name, marks=pytest.mark.slow) for name in SCREENS]
)
def test_screen(snap_compare, demo, home, monkeypatch, screen, size):
    # The temporary folder's name differs from run to run.
    printable = paint.printable
    for module, name in ((paint, "printable"), (paint, "one_line"), (paths, "one_line")):
        monkeypatch.setattr(
            module, name, lambda text: printable(text.replace(str(demo.root.parent), "~").replace(str(home), "~"))
        )

    monkeypatch.setattr(LaminaApp, "notify", lambda *_, **__: None)  # toasts come and go by the clock

    add_demo_sessions(demo)

    async def go_there(pilot):
        person = Person(pilot)
        await person.settle()
        await go_to(person, demo, Stop(screen, SCREENS[screen]))

    assert snap_compare(LaminaApp(demo.workspace), terminal_size=size, run_before=go_there)
