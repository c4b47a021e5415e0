"""The status becomes true: what is closed leaves it, and is not passed on."""

import pytest

from tests.transcripts import Talk

ARCHIVE = ".lamina/archive/retired/2026-03-status.md"


def items(project):
    return {each["text"]: each for each in project.json("wrap", "--dry-run")["open_items"]}


def close(project, *texts, draft="## Shipped\n- Some work\n"):
    return project.wrap(draft, *(word for text in texts for word in ("--done", items(project)[text]["id"])))


def test_a_step_that_a_commit_reports_in_other_words_is_suggested_and_waits_for_the_user(project):
    project.write("STATUS.md", "## Next\n\n- Finish the invoices pagination\n- Export the invoices\n")
    project.commit("Add pagination to the invoices API")

    assert [(each["verdict"], each["closes"]) for each in items(project).values()] == [("done", False), ("open", False)]
    step = items(project)["Finish the invoices pagination"]["id"]
    assert f"--done {step} closes it" in project.run("wrap", "--dry-run").stderr

    project.run("wrap", "--done", step, "--yes")

    assert project.read("STATUS.md") == "## Next\n\n- Export the invoices\n"
    assert "Finish the invoices pagination" in project.read(ARCHIVE)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (
            "## TODO\r\n\r\n* [ ] Fit it\r\n  with care\r\n* [ ] Fire\r\n",
            "Fit it\nwith care",
            "## TODO\r\n\r\n* [ ] Fire\r\n",
        ),
        ("## Next steps\n1. Fit it\n2. Fire, after 1\n", "Fit it", "## Next steps\n2. Fire, after 1\n"),
        (
            "## Known issues\n\nThe door sticks.\n\nThe fan hums.\n",
            "The door sticks.",
            "## Known issues\n\nThe fan hums.\n",
        ),
        ("## Next\n\n### Door\n\n- Fit it\n\n### Fan\n\n- Oil it\n", "Fit it", "## Next\n\n### Fan\n\n- Oil it\n"),
        ("## Next\n\n| Step |\n|---|\n| Fit it |\n| Fire |\n", "Fit it", "## Next\n\n| Step |\n|---|\n| Fire |\n"),
        ("## Next\n\n- Door\n  - [ ] Fit it\n  - [ ] Oil it\n", "Fit it", "## Next\n\n- Door\n  - [ ] Oil it\n"),
        ("## Style\n\n- Test\n\n## Next\n\n- Test\n- Fire\n", "Test", "## Style\n\n- Test\n\n## Next\n\n- Fire\n"),
        ("## 下一步\n\n- 安装门\n- 点火\n", "安装门", "## 下一步\n\n- 点火\n"),
    ],
)
def test_a_closed_item_leaves_someone_elses_status_and_nothing_else_changes(project, before, text, after):
    project.write("STATUS.md", before)
    close(project, text)
    assert project.read("STATUS.md") == after and (text in after or text.partition("\n")[0] in project.read(ARCHIVE))
    project.run("undo", "--yes")
    assert project.read("STATUS.md") == before


def test_so_it_does_from_a_section_of_the_rules(project):
    rules = "# Kiln\n\n## Style\n\n- Be brief\n\n## Current status\n\n- [ ] Fit it\n- [ ] Oil it\n- [ ] Fire\n"
    project.write("CLAUDE.md", rules)
    close(project, "Fit it")
    assert project.read("CLAUDE.md") == rules.replace("- [ ] Fit it\n", "")

    close(project, "Oil it")

    assert list(items(project)) == ["Fire"]
    project.wrap("## Next\n- Glaze\n")
    assert "Glaze" in project.read("CLAUDE.md") and project.names("STATUS.md") == []


def test_the_state_goes_to_the_journal_when_the_status_cannot_take_it(project):
    project.write(
        "CLAUDE.md", "## Style\n\n" + "- Rule\n" * 5_000 + "\n## Current status\n\n- [ ] Fit it\n- [ ] Fire\n"
    )
    project.wrap("## State\n- Broken\n## Shipped\n- A try\n")
    assert "Broken" in project.read(project.names("journal/*")[0])


def test_a_log_keeps_its_past_and_closed_steps_are_no_longer_passed_on(project, now):
    log = "# Log\n\n## 2026-03-01\n\n### Next\n\n- Build it\n\n## 2026-03-02\n\n### Next\n\n- Fit the door\n- Oil the fan\n"
    project.write("STATUS.md", log)

    close(project, "Fit the door")
    context = project.json("context")["text"]
    assert project.read("STATUS.md").startswith(log) and "Oil the fan" in context and "Fit the door" not in context

    now.passes(days=1)
    close(project, "Oil the fan")
    assert items(project) == {} and "Oil the fan" not in project.json("context")["text"]


def test_closing_alone_is_a_wrap_up_and_the_last_entry_no_longer_has_the_step_as_next(project):
    project.wrap("## Next\n- Fit the door\n")
    project.run("wrap", "--done", items(project)["Fit the door"]["id"], "--yes")
    assert "## Next" not in project.json("context")["text"]


def test_an_overturned_statement_leaves_the_state_of_someone_elses_status(project, now):
    project.write("STATUS.md", "## Current state\n\n- The kiln is electric\n- The door is on\n")
    Talk(project).user("We have moved to a gas kiln").claude("Noted.")
    now.passes(hours=1)
    electric = project.piped("wrap", "--request").stdout.partition(" (state): The kiln")[0][-8:]

    project.wrap(
        f'## State\n- It burns gas\n## Verdicts\n- {electric}: overturned\n  Evidence: "moved to a gas kiln"\n'
    )

    assert project.read("STATUS.md") == "## Current state\n\n- The door is on\n- It burns gas\n"


def test_so_does_an_overturned_decision(project, now):
    project.wrap("## Decisions\n- Log to CSV\n")
    old = project.piped("wrap", "--request").stdout.partition(" (decisions): Log")[0][-8:]
    project.wrap(f'## Decisions\n- Log to SQLite\n## Verdicts\n- {old}: overturned\n  Evidence: "use SQLite"\n')
    assert "CSV" not in project.read("STATUS.md")


def test_the_facts_of_a_session_do_not_displace_a_state_that_someone_wrote(project, now):
    project.wrap("## State\n- Firing weekly\n## Shipped\n- The door\n")
    now.passes(hours=1)
    Talk(project).user("Look at the fan").claude("The fan hums.")
    now.passes(hours=1)
    project.run("wrap", "--yes")
    assert "- Firing weekly\n- Last words (2026-03-04): “The fan hums.”\n" in project.read("STATUS.md")


def test_an_unknown_id_is_refused(project):
    assert "No open item is called" in project.run("wrap", "--done", "beef", "--yes", code=1).stderr
