"""Sets both examples up in a folder that is thrown away, apart from everything of the user's."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lamina.core.setup import demo, demo_developer
from lamina.core.setup.demo_sessions import write_demo_sessions, write_developer_sessions
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.recent import note_opened
from lamina.core.workspace.workspace import Workspace

COURSE, DEVELOPER = "course", "developer"


def write_example(example: str, folder: Path | None) -> Path:
    """Write an example's files, but no sessions, into this folder or a new temporary one. They are kept."""
    name = demo.NAME if example == COURSE else demo_developer.NAME
    folder = (folder or Path(tempfile.mkdtemp(prefix="lamina-demo-")) / name).absolute()
    return demo.write_demo(folder) if example == COURSE else demo_developer.write_developer_demo(folder)


@contextmanager
def scratch_demo(example: str) -> Iterator[Workspace]:
    """Yield one example's workspace. The other is on its board."""
    with tempfile.TemporaryDirectory(prefix="lamina-demo-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        with _homes_in(scratch):
            course = Workspace.at(demo.write_demo(scratch / demo.NAME))
            write_demo_sessions(course)
            note_opened(course)
            project = Workspace.at(demo_developer.write_developer_demo(scratch / demo_developer.NAME))
            write_developer_sessions(project)
            note_opened(project)
            yield course if example == COURSE else project


@contextmanager
def _homes_in(scratch: Path) -> Iterator[None]:
    """Move Lamina's, Claude Code's and Codex's folders, for this process and for all that it starts.

    The user's settings and themes are copied, so that the keys and colours are their own.
    """
    settings, home, before = Homes.from_environment().config_file, scratch / "lamina", dict(os.environ)
    home.mkdir()
    with suppress(OSError):
        shutil.copyfile(settings, home / settings.name)
        shutil.copytree(settings.with_name("themes"), home / "themes")
    homes = {"LAMINA_HOME": home, "CLAUDE_CONFIG_DIR": scratch / "claude", "CODEX_HOME": scratch / "codex"}
    os.environ.update({variable: str(folder) for variable, folder in homes.items()})
    os.environ.pop("CLAUDE_CODE_PROJECT_DIR_NAME", None)  # which would give both examples one folder of sessions
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
