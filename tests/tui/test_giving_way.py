import threading
import time

import pytest

from lamina.core.context.build import build_context
from lamina.core.doctor.run import examine
from lamina.core.layers.memory import Memory
from lamina.core.pace import checkpoint, paced_by
from lamina.core.review.find import find_candidates
from lamina.tui import background
from lamina.tui.background import Abandoned, in_background
from tests.tui.driver import in_the_app, opened


class Endless:
    def __init__(self):
        self.steps, self.ended = 0, threading.Event()

    def __call__(self):
        try:
            for _ in range(30_000):
                checkpoint()
                self.steps += 1
                time.sleep(0.001)
        except Abandoned:
            self.ended.set()
            raise


@in_the_app
async def test_replaced_work_ends_and_so_does_that_of_an_app_that_quits(demo):
    first, second = Endless(), Endless()
    async with opened(demo) as person:
        in_background(person.app.screen, first, replacing="long")
        await person.until(lambda: first.steps)
        in_background(person.app.screen, second, replacing="long")
        await person.until(lambda: first.ended.is_set() and second.steps)
    assert second.ended.wait(20)


@in_the_app
async def test_long_work_rests_after_a_key_and_then_goes_on(demo, monkeypatch):
    work, resting, may_go_on = Endless(), threading.Event(), threading.Event()
    monkeypatch.setattr(background, "_BRIEF_SECONDS", 0)
    monkeypatch.setattr(background, "_AFTER_A_KEY_SECONDS", 60)
    monkeypatch.setattr(background, "sleep", lambda seconds: (resting.set(), may_go_on.wait(20)))
    async with opened(demo) as person:
        await person.press("j")
        in_background(person.app.screen, work, replacing="long")
        await person.until(lambda: work.steps > 3)
        assert not resting.is_set()  # the key that started it is waiting for it
        await person.pilot.press("j")
        await person.until(resting.is_set)
        steps = work.steps
        await person.pilot.press("k")
        assert work.steps == steps
        monkeypatch.setattr(background, "_AFTER_A_KEY_SECONDS", 0)
        may_go_on.set()
        await person.until(lambda: work.steps > steps)


def _findings(memory):
    return [(each.check, each.path, each.line, each.message) for each in examine(memory)]


@pytest.mark.parametrize("work", [find_candidates, build_context, _findings])
def test_work_that_is_cut_short_anywhere_leaves_no_half_result_behind(demo, work):
    def ending_at(last):
        def pacer():
            passed.append(None)
            if len(passed) == last:
                raise Abandoned

        passed = []
        return pacer, passed

    whole = work(Memory(demo.workspace))
    memory, last = Memory(demo.workspace), 1
    while True:
        pacer, passed = ending_at(last)
        try:
            with paced_by(pacer):
                result = work(memory)
        except Abandoned:
            last += 1 + last // 3
        else:
            break
    assert last > len(passed) and last > 10 and result == whole
