import pytest

from tests.machines import settle
from tests.transcripts import Talk


@pytest.mark.parametrize("same_number", [False, True])
def test_another_machines_wrap_up_does_not_close_this_machines_sessions(laptop, desktop, now, same_number):
    Talk(laptop).user("Fix the timer").claude("[LEARN] timers: Count zebra seconds")
    now.passes(hours=1)
    laptop.run("wrap", "--yes")
    if not same_number:
        settle(laptop, desktop)
    now.passes(hours=1)
    Talk(laptop).user("Fix the relay").claude("[LEARN] relays: Warm the okapi relay first")
    now.passes(hours=1)
    desktop.wrap()
    settle(desktop, laptop)

    learned = " ".join(laptop.json("wrap", "--dry-run")["draft"]["learned"])

    assert "okapi" in learned
    assert "zebra" not in learned
