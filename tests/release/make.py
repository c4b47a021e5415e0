"""`python -m tests.release.make` keeps what this version of Lamina stores, and what it promises to programs.

Run it once for each release. `--again` replaces the fixture, which is right only until that release is out.
"""

import os
import shutil
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from lamina.core import clock
from tests.release.kept import FIXTURES, Release, places

# Lamina stores absolute paths, so the place must say nothing of who ran this, or where.
_PLACE = Path("/tmp/lamina-release")


class _Time:
    moment = datetime(2026, 2, 16, 9, 0, tzinfo=UTC)

    def passes(self, **span):
        self.moment += timedelta(**span)


def _only_in(folder):
    anonymous = {"TZ": "UTC", "LANG": "C.UTF-8", "LOGNAME": "potter", "GIT_CONFIG_NOSYSTEM": "1"}
    return patch.dict(os.environ, places(folder) | anonymous, clear=True)


def _write_the_files(release, now):
    from tests.release.story import Story

    _PLACE.mkdir(mode=0o700)
    try:
        with _only_in(folder := _PLACE.resolve()):
            time.tzset()
            with patch("platform.node", lambda: "studio"), patch("time.gmtime", lambda: now.moment.timetuple()):
                Story(folder, now).tell()
        shutil.rmtree(release.folder, ignore_errors=True)
        release.keep(folder, now.moment)
    finally:
        shutil.rmtree(_PLACE)


def _write_the_contract(release):
    from tests.release import calls, contract

    def in_a_copy(work):
        with tempfile.TemporaryDirectory() as name, _only_in(folder := Path(name).resolve()):
            return work(release.copy_to(folder))

    recorded = {
        "python": contract.python_api(),
        "commands": contract.commands(),
        "tools": in_a_copy(contract.tools),
        "tool calls": in_a_copy(lambda copy: contract.tool_replies(copy, calls.TOOL_CALLS)),
        "json": {line: in_a_copy(lambda copy, line=line: contract.reply(copy, line)) for line in calls.COMMAND_LINES},
    }
    (release.folder / "contract.json").write_bytes(contract.as_text(recorded).encode())


def main():
    release, now = Release(FIXTURES / f"release-{'.'.join(version('lamina').split('.')[:2])}"), _Time()
    if release.folder.exists() and "--again" not in sys.argv:
        sys.exit(f"{release.folder} exists. Once a release is out, its fixture never changes.")
    with patch.object(clock, "now", lambda: now.moment):
        _write_the_files(release, now)
        _write_the_contract(release)
    print(f"Wrote {release.folder}. Add it with `git add --force`, past any ignore rules of your own.")


if __name__ == "__main__":
    main()
