"""Trimming the rules: what is offered first, where it goes, and what stays behind."""

import pytest

from lamina.core.changes.apply import apply
from lamina.core.checks.rules_cost import rules_at_start
from lamina.core.checks.trimming.moves import Move, Place, plan_trimming, usual_move
from lamina.core.checks.trimming.pieces import pieces_of_the_rules
from lamina.core.checks.trimming.shape import shape_of
from lamina.core.errors import UserError
from lamina.core.text.markdown import Markdown
from tests.doctor_support import findings, mend, orders, table
from tests.support import KEY, tagged
from tests.tui.driver import NARROW, in_the_app, opened


def lines(template, count=12):
    return "".join(template.format(number) + "\n" for number in range(1, count + 1))


def moves(project):
    memory = project.memory
    return {piece.title: usual_move(memory, piece) for piece in pieces_of_the_rules(memory)}


def trim(project, *chosen):
    apply(project.workspace, plan_trimming(project.memory, chosen))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (table(9), "table"),
        (f"```\nkiln/\n{lines('├── probe{}.py')}```\n", "file tree"),
        (f"```python\n{lines('always_fire({})')}```\n", "code"),
        (f"```bash\n{lines('make fire{}')}```\n", "commands"),
        (lines("- `kiln/probe{}.py` Reads one probe"), "catalogue"),
        (lines("- **Программа {}**: обжиг по расписанию"), "catalogue"),
        (lines("- ✅ Schedule {} with a ramp"), "catalogue"),
        (lines("{}. Stack the next shelf"), "steps"),
        (lines("- **Vent {}**: never open it hot"), "rules"),
        (lines("| Vent {} | must stay shut |"), "rules"),
        (lines("- 禁止打开 {} 号通风口"), "rules"),
        (lines("- **Probe {} drifts when the lid is left ajar.** It cost us a firing"), "list"),
    ],
)
def test_a_text_is_known_by_its_shape(text, name):
    page = Markdown(text)
    assert shape_of(page, 0, len(page.lines)).name == name


def test_reference_text_comes_first_and_standing_rules_last_whatever_their_size(project):
    features, story = lines("- **Ramp {}**: heats by degrees", 40), lines("The kiln was rebuilt in year {}.", 60)
    project.write("CLAUDE.md", f"## A\n{orders(90)}## B\n{table(10)}## C\n{story}## D\n{features}## E\n- Be brief\n")
    assert list(moves(project)) == ["D", "B", "C", "A"]


def test_a_large_section_of_both_kinds_is_offered_as_its_subsections(project):
    project.write("CLAUDE.md", f"## Kiln\n\n### Vents\n{orders(60)}\n### Cones\n{table(60)}")
    assert list(moves(project)) == ["Cones", "Vents"]


def test_each_place_gets_its_text_in_one_change_and_the_total_falls_as_promised(project):
    probes, steps = lines("- `kiln/probes/p{}.py` — reads a probe"), lines("{}. Stack the next shelf, then !`fire`")
    project.write("kiln/probes/p1.py")
    text = f"# Kiln\n\n## Cones\n\n{table(30)}\n## Probes\n\n{probes}\n## Loading\n\n{steps}\n## Vents\n\n{orders(9)}"
    project.write("CLAUDE.md", text.replace("\n", "\r\n"))
    before, cost = project.state(), rules_at_start(project.memory).used
    chosen = [move for title, move in moves(project).items() if title != "Vents"]

    trim(project, *chosen)

    assert project.read("CLAUDE.md") == (
        "# Kiln\n\n## Cones\n\nRead [cones.md](docs/agent/cones.md) when you need this.\n\n"
        "## Probes\n\nIn [probes.md](.claude/rules/probes.md), which loads with `kiln/probes/**`.\n\n"
        f"## Loading\n\nIn the skill [loading](.claude/skills/loading/SKILL.md).\n\n## Vents\n\n{orders(9)}"
    ).replace("\n", "\r\n")
    assert project.read("docs/agent/cones.md") == f"# Cones\n\n{table(30)}"
    assert project.read(".claude/rules/probes.md") == f'---\npaths:\n  - "kiln/probes/**"\n---\n\n# Probes\n\n{probes}'
    assert project.read(".claude/skills/loading/SKILL.md").endswith(steps.replace("!`", "! `"))
    assert 0 <= cost - rules_at_start(project.memory).used - sum(move.saving for move in chosen) < 25
    assert findings(project, "link", "frontmatter") == []
    project.run("undo", "--yes")
    assert project.state() == before


def test_an_import_becomes_a_link_even_in_a_file_that_is_over_its_budget(project):
    project.write(".claude/CLAUDE.md", f"{orders(800)}\n## More\n\nSee @../docs/cones.md, and `@../docs/cones.md`.\n")
    project.write("docs/cones.md", f"@heat.md\n{table(100)}")
    project.write("docs/heat.md", table(100))
    move, cost = moves(project)["@docs/cones.md"], rules_at_start(project.memory).used

    trim(project, move)

    assert project.read(".claude/CLAUDE.md").endswith(
        "[../docs/cones.md](../docs/cones.md), and `@../docs/cones.md`.\n"
    )
    assert cost - rules_at_start(project.memory).used == pytest.approx(move.saving, abs=10)


@pytest.mark.parametrize("is_ticked", [False, True])
def test_an_import_in_a_section_that_moves_goes_on_loading_unless_it_is_ticked_too(project, is_ticked):
    project.write("CLAUDE.md", f"## Cones\n\nBy @heat.md:\n\n{table(20)}")
    project.write("heat.md", table(20))
    offered = moves(project)
    trim(project, offered["Cones"], *[offered["@heat.md"]] * is_ticked)
    assert ("\n@heat.md\n" in project.read("CLAUDE.md")) is not is_ticked
    assert "By [heat.md](../../heat.md):" in project.read("docs/agent/cones.md")


def test_a_rule_file_scoped_by_a_key_that_claude_code_ignores_gains_paths(project):
    project.write(".claude/rules/web.md", f'---\nglobs: ["web/**", "**/*.{{ts,tsx}}"]\n---\n# Web\n{orders(400)}')
    project.write(".claude/rules/all.md", f'---\nglobs: "**/*"\n---\n# All\n{orders(20)}')
    mend(project, "budget")
    assert project.read(".claude/rules/web.md").endswith(
        f'paths:\n  - "web/**"\n  - "**/*.{{ts,tsx}}"\n---\n# Web\n{orders(400)}'
    )
    assert list(moves(project)) == ["All"]


def test_no_file_is_overwritten_in_any_letter_case_and_other_tools_markers_stay(project):
    project.write("CLAUDE.md", f"## Cones\n{table(9)}<!-- tool:begin -->\n## Cones\n{table(20)}<!-- tool:end -->\n")
    project.write("docs/agent/Cones.md", "Mine\n")
    trim(project, *(Move(piece, Place.DOC) for piece in pieces_of_the_rules(project.memory)))
    assert project.names("docs/agent/*") == [f"docs/agent/{stem}.md" for stem in ("Cones", "cones-2", "cones-3")]
    assert project.read("CLAUDE.md").count("<!-- tool:") == 2


def test_the_status_laminas_own_block_and_tagged_rules_are_not_offered(project):
    steps = lines("- [ ] Fit shelf {} in the kiln")
    project.write("CLAUDE.md", f"## Cones\n\n{table(9)}\n## Current status\n\n{steps}")
    project.write(".claude/rules/prices.md", tagged("PRIVATE", table(20)))
    project.write(".claude/rules/own.md", f"<!-- lamina:begin -->\n## Memory\n{orders(9)}<!-- lamina:end -->\n")
    assert list(moves(project)) == ["Cones"]


def test_it_warns_when_the_team_would_lose_the_text_and_refuses_a_file_that_changed(project):
    project.git("init", "--quiet")
    project.write(".gitignore", ".claude/\n")
    project.write("CLAUDE.md", f"## Cones\n\n{table(9)}")
    move = moves(project)["Cones"]
    (warning,) = project.json("doctor", "make-room", "CLAUDE.md", "--to", "skill", "--dry-run")["warnings"]
    assert "ignored by git" in warning["message"]
    assert "needs the paths" in project.run("doctor", "make-room", "CLAUDE.md", "--to", "rule", "-y", code=1).stderr

    project.write("CLAUDE.md", f"- Be brief\n## Cones\n\n{table(9)}")
    with pytest.raises(UserError, match="has changed"):
        trim(project, move)


@pytest.mark.slow
@in_the_app
async def test_the_finding_opens_one_screen_with_a_running_total_and_one_undo(project):
    project.write("CLAUDE.md", f"## Vents\n\n{orders(100)}\n## Cones\n\n{table(700)}")
    before = project.state()
    async with opened(project, NARROW) as person:
        await person.press("d")
        assert f"Claude pays {rules_at_start(project.memory).used:,} tokens at every start" in person.screen
        await person.press("f")
        assert person.screen.index("☑ Cones") < person.screen.index("☐ Vents")
        assert f"saves {moves(project)['Cones'].saving:,}" in person.screen

        await person.press("a", "ctrl+s")
        assert ("saves" in person.screen, person.told) == (False, "Nothing is ticked.")
        await person.press("a", "j", "t", "j", "enter")
        await person.type("vents/**\n")
        await person.press("ctrl+s", "enter")
        assert (person.at, "Nothing found" in person.screen) == ("DoctorScreen", True)
        assert orders(100) in project.read(".claude/rules/vents.md")
        assert table(700) in project.read("docs/agent/cones.md")

        await person.press("u")
    assert project.state() == before


@in_the_app
async def test_ticks_outlast_an_edit_and_a_credential_is_masked(project):
    text = f"## Cones\n\nThe key is {KEY}\n\n{table(20)}"
    project.write("CLAUDE.md", text)
    async with opened(project) as person:
        await person.press("d", "o", "space")
        project.write("CLAUDE.md", f"## Vents\n\n{orders(9)}\n{text}")
        person.app.services.reload()
        await person.sees("☐ Vents")
        assert "☑ Cones" in person.screen and "[masked]" in person.screen and KEY not in person.screen
