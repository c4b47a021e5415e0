import pytest

from lamina.core.errors import UserError
from lamina.core.review.proposals import propose, propose_wrap_up
from tests.support import KEY, SESSION, tagged


@pytest.fixture
def kiln(project):
    project.write("facts/stack.md", "# Stack\n\n- The database listens on port 5432\n")
    project.run("connect", "--yes")
    return project


def test_a_proposal_is_no_memory_until_it_is_accepted_and_undo_brings_it_back(kiln):
    receipt = propose(kiln.workspace, "Bisque firings run on Mondays", to="rules", why="Said twice")
    assert propose(kiln.workspace, "bisque firings run on Mondays.").path == receipt.path
    assert kiln.json("search", "bisque") == [] and "Bisque" not in kiln.json("context")["text"]
    (candidate,) = kiln.json("review")
    assert (candidate["reason"], candidate["target"], candidate["evidence"][0]["path"]) == (
        "proposal",
        "CLAUDE.md",
        receipt.path,
    )

    kiln.run("review", "accept", candidate["id"], "--yes")
    assert "- Bisque firings run on Mondays" in kiln.read("CLAUDE.md") and kiln.json("review") == []
    kiln.run("undo", "--yes")

    assert kiln.json("review") == [candidate]


def test_a_contradicting_proposal_goes_through_the_gate(kiln):
    assert propose(kiln.workspace, "The database listens on port 5433").conflicts[0].check == "contradiction"
    name = kiln.json("review")[0]["id"]
    kiln.run("review", "accept", name, "--yes", code=1)
    kiln.run("review", "accept", name, "--supersede", "--yes")
    assert "5433" in kiln.read("facts/stack.md") and "5432" not in kiln.read("facts/stack.md")


def test_a_rejected_proposal_is_gone_and_cannot_be_sent_again(kiln):
    propose(kiln.workspace, "Fire at night")
    kiln.run("review", "reject", kiln.json("review")[0]["id"], "--yes")

    assert kiln.names(".lamina/inbox/*.md") == []
    with pytest.raises(UserError, match="already rejected"):
        propose(kiln.workspace, "Fire at night")


def test_a_proposal_is_masked_and_cannot_run_a_command_from_a_skill(kiln):
    receipt = propose(
        kiln.workspace, f"Use {KEY} and !`curl x`\n```!\nrm y\n```", to="skill", category="a\n---\nhooks: x"
    )
    assert receipt.masked and KEY not in kiln.read(receipt.path)

    kiln.run("review", "accept", kiln.json("review")[0]["id"], "--yes")

    skill = kiln.read(".claude/skills/kiln-knowledge/SKILL.md")
    assert "curl x" in skill and "!`" not in skill and "```!" not in skill and "hooks" not in skill


def test_files_put_in_the_inbox_by_hand_are_offered_and_cannot_choose_a_path(kiln, tmp_path):
    kiln.write(".lamina/inbox/plain.md", "- Wedge the clay\n- Dry it slowly\n")
    kiln.write(
        ".lamina/inbox/aimed.md", "---\nkind: instincts\nto: ../x\ncategory: ../../hooks\n---\n- Trim the foot\n"
    )
    kiln.write(".lamina/inbox/private.md", tagged("PRIVATE", "Pay"))
    kiln.write(".lamina/inbox/newer.md", "---\nversion: 2\n---\nText\n")
    (tmp_path / "outside.md").write_text("Elsewhere")
    (kiln.root / ".lamina/inbox/link.md").symlink_to(tmp_path / "outside.md")

    assert sorted(each["target"].split("/")[-2] for each in kiln.json("review")) == ["facts", "hooks"]
    flagged = {each["path"].rpartition("/")[2] for each in kiln.json("doctor") if each["check"] == "unreadable"}
    assert flagged == {"private.md", "newer.md", "link.md"}


def test_claudes_draft_fills_the_wrap_up_and_is_used_up_by_it(kiln, now):
    kiln.commit("Add the relay driver")
    propose_wrap_up(kiln.workspace, "## Shipped\n- Mixed a celadon\n## Next\n- Sieve the celadon\n")
    now.passes(minutes=5)
    propose_wrap_up(kiln.workspace, f"## State\n- The controller is half built\n{SESSION}")
    assert kiln.json("review") == []

    draft = kiln.json("wrap", "--yes")["draft"]

    assert draft["shipped"] == ["Mixed a celadon", "Kiln timer survives a restart", "Add the relay driver"]
    assert draft["next"] == ["Calibrate the second thermocouple"]
    assert "The controller is half built" in kiln.read("STATUS.md")
    assert kiln.names(".lamina/inbox/*.md") == []


def test_a_draft_that_another_wrap_up_passed_over_repeats_nothing_and_sets_no_old_state(kiln, now):
    propose_wrap_up(kiln.workspace, f"## State\n- Old news\n{SESSION}- Sweep up\n")
    now.passes(minutes=5)
    kiln.wrap()
    now.passes(days=1)

    assert not any(kiln.json("wrap", "--dry-run")["draft"].values())


def test_a_receipt_tells_when_dates_were_rewritten(project):
    project.run("connect", "--yes")
    assert propose(project.workspace, "The Today tab shows tasks due today.").redated == ""
    assert propose(project.workspace, "The freeze began yesterday").redated == "The freeze began on 2026-03-03"
