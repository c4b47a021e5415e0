"""What git does to the files on one machine is no edit, and changes nothing on the others."""

import pytest

from tests.machines import settle


def commit_all(machine):
    machine.git("add", "--all")
    machine.git("commit", "--quiet", "--message", "Memory")


@pytest.fixture
def shared(laptop, desktop, now):
    """Two wrap-ups that are committed on a branch of the laptop, and synced."""
    laptop.git("init", "--quiet", "--initial-branch=main")
    laptop.wrap("## Next\n- Order clay\n")
    commit_all(laptop)
    settle(laptop, desktop)
    laptop.git("checkout", "--quiet", "-b", "relay")
    for step in ("Test the relay", "Solder the probe"):
        now.passes(days=1)
        laptop.wrap(f"## Next\n- {step}\n")
        commit_all(laptop)
    settle(laptop, desktop)
    return desktop.contents()


@pytest.mark.parametrize("move", ["checkout main", "checkout --detach HEAD~1", "reset --hard main"])
def test_going_to_another_commit_deletes_nothing_elsewhere(laptop, desktop, shared, move):
    laptop.git(*move.split())

    for machine in (laptop, laptop, desktop):
        machine.sync()

    assert desktop.contents() == shared
    assert laptop.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_work_on_the_other_branch_is_added_and_going_back_loses_none_of_it(laptop, desktop, shared):
    laptop.git("checkout", "main")
    laptop.sync()
    laptop.wrap("## Next\n- Price the mugs\n")
    commit_all(laptop)
    laptop.sync()
    laptop.git("checkout", "relay")
    laptop.sync()
    desktop.sync()

    assert all(step in desktop.read("STATUS.md") for step in ("Solder the probe", "Price the mugs"))
    assert len(desktop.names("journal/*")) == 4


def test_the_shared_versions_can_be_brought_back(laptop, shared):
    laptop.git("checkout", "main")
    laptop.sync("--bring-back")
    assert laptop.contents() == shared


@pytest.mark.slow
def test_a_file_that_the_user_deletes_and_commits_is_deleted_elsewhere(laptop, desktop, shared):
    laptop.git("rm", "--quiet", name := laptop.names("journal/*")[0])
    commit_all(laptop)
    settle(laptop, desktop)
    assert name in shared and name not in desktop.contents()
