"""A pytest plugin that spares the tests the costs which check nothing: idle cores, the disk, compiling and collecting."""

import compileall
import gc
import os
import shutil
import sys
from pathlib import Path

import pytest

from lamina.core.workspace.creation_time import creation_time_ns

_CHECKOUT = Path(__file__).resolve().parents[1]
_IN_MEMORY, _ROOM = Path("/dev/shm"), 8_000_000_000


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test of the app waits for part of its time."""
    return (yield) + 1


def _memory_can_stand_in_for_a_disk():
    """Tests run scripts from their folders, and Lamina asks when a folder was made."""
    return (
        sys.platform == "linux"
        and os.access(_IN_MEMORY, os.W_OK)
        and shutil.disk_usage(_IN_MEMORY).free > _ROOM
        and not os.statvfs(_IN_MEMORY).f_flag & os.ST_NOEXEC
        and creation_time_ns(_IN_MEMORY) is not None
    )


def pytest_configure(config):
    """Keep bytecode even under PYTHONDONTWRITEBYTECODE, or each program that a test starts compiles Lamina again."""
    sys.dont_write_bytecode = False
    if not hasattr(config, "workerinput"):
        for package in ("lamina", "core", "agent", "cli", "tui"):
            compileall.compile_dir(_CHECKOUT / package, quiet=2)
        if _memory_can_stand_in_for_a_disk():
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(_IN_MEMORY))


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session, exitstatus):
    """Give the memory back, unless there is a failure to look into."""
    config = session.config
    if exitstatus == pytest.ExitCode.OK and not config.option.basetemp:
        shutil.rmtree(config._tmp_path_factory.getbasetemp(), ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The modules and tests stay to the end, so the garbage collector need never walk them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_runtest_setup():
    gc.set_threshold(50_000, 5, 5)  # for each test, since some commands set their own
