import os
import shutil
import signal
import tarfile
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lamina.cli.language import choose_language
from lamina.core import clock
from lamina.core.privacy.terminal import AGENT_VARIABLES
from lamina.core.setup.demo import write_demo
from lamina.core.workspace.programs import installed
from tests.support import SHARED, Folder

pytest_plugins = ["tests.economy"]

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

# Textual reads these when it is imported, and each would change the snapshots.
for name in [name for name in os.environ if name in ("TEXTUAL", "TEXTUAL_THEME", "NO_COLOR", "FORCE_COLOR")]:
    del os.environ[name]
for name in AGENT_VARIABLES:  # here too, for the fixtures that outlive a test
    os.environ.pop(name, None)
os.environ["TZ"] = "UTC"
if hasattr(time, "tzset"):  # Windows has none
    time.tzset()
# A shell's background job ignores Ctrl+C, and so would every program that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

_OF_THIS_MACHINE = ("TMUX", "SSH_", "DISPLAY", "WAYLAND_", "XDG_", "GIT_", "CLAUDE_", "CLV2_", "VISUAL", "EDITOR")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real user's folders, clipboard, tmux or editor."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in [name for name in os.environ if name.startswith((*_OF_THIS_MACHINE, "CODEX_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(folder / "codex"))
    monkeypatch.setenv("LAMINA_HOME", str(folder / "lamina"))
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))  # no OCR, whatever this machine has
    yield folder
    choose_language(for_a_program=True)
    log = folder / "lamina" / "data" / "last-error.txt"
    assert not log.exists(), log.read_text()


@pytest.fixture(autouse=True)
def no_system_clipboard(monkeypatch):
    """On a desktop, a test would overwrite what the developer has copied."""
    monkeypatch.setattr("lamina.core.desktop.clipboard._to_system", lambda _: False)


@pytest.fixture(autouse=True)
def no_agent_of_this_machine(monkeypatch, tmp_path_factory):
    """`wrap --drafter`, and resuming a session, find only a `claude` that a test has put in a scratch folder."""

    def only_a_tests_own(program):
        found = installed(program)
        return found if found and Path(found).is_relative_to(tmp_path_factory.getbasetemp()) else None

    monkeypatch.setattr("lamina.core.drafting.drafter.installed", only_a_tests_own)
    monkeypatch.setattr("lamina.core.work.reopening.installed", only_a_tests_own)


class Time:
    moment = datetime(2026, 3, 4, 20, 0, tzinfo=UTC)

    def passes(self, **span):
        self.moment += timedelta(**span)


@pytest.fixture(autouse=True)
def now(monkeypatch):
    frozen = Time()
    monkeypatch.setattr(clock, "now", lambda: frozen.moment)
    return frozen


@pytest.fixture
def project(tmp_path):
    (root := tmp_path.resolve() / "kiln").mkdir()
    return Folder(root)


@pytest.fixture(scope="session")
def demo_as_of(tmp_path_factory):
    """The demo as written at a moment, to copy from."""
    return cache(lambda moment: write_demo(tmp_path_factory.mktemp("demo")))


@pytest.fixture
def demo(tmp_path, demo_as_of):
    copy = Folder(shutil.copytree(demo_as_of(clock.now()), tmp_path.resolve() / "python-course"))
    copy.git("update-index", "--refresh")  # git knows an unchanged file by its inode
    return copy


@pytest.fixture(scope="session")
def downloaded_model(tmp_path_factory) -> Path:
    """The real embedding model, fetched as a user's first `--semantic` fetches it."""
    folder = tmp_path_factory.mktemp("model")
    homes = {name: str(folder / name) for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME")}
    with Folder(folder).spawn("search", "--semantic", "kiln", env=os.environ | homes, text=True) as process:
        _, complaint = process.communicate()
    if process.returncode:
        is_offline = "could not be downloaded" in complaint or "lamina[semantic]" in complaint
        (pytest.skip if is_offline and "LAMINA_TEST_NEEDS_MODEL" not in os.environ else pytest.fail)(complaint)
    return folder / "LAMINA_HOME" / "cache" / "models"


@pytest.fixture
def model(downloaded_model, home):
    """The model is in this test's cache."""
    (cache := home / "lamina" / "cache").mkdir(parents=True, exist_ok=True)
    (cache / "models").symlink_to(downloaded_model)
    return next((cache / "models").iterdir())


@pytest.fixture
def user_config(home):
    def write(text):
        (home / "lamina").mkdir(exist_ok=True)
        (home / "lamina" / "config.toml").write_text(text)

    return write


def _unpacked(name, tmp_path_factory) -> Path:
    archive = SHARED / "data" / f"{name}.tar.xz"
    if not archive.exists():
        pytest.skip(f"the sample {name} are not beside this checkout")
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / name


@pytest.fixture(scope="session")
def real_projects(tmp_path_factory):
    return _unpacked("workspaces", tmp_path_factory)


@pytest.fixture(scope="session")
def real_transcripts(tmp_path_factory):
    return _unpacked("transcripts", tmp_path_factory)


@pytest.fixture
def said(monkeypatch):
    """Every message so far. Those on the screen go away by the clock."""
    from lamina.tui.app import LaminaApp

    messages, notify = [], LaminaApp.notify

    def record(app, message, **options):
        messages.append(message)
        notify(app, message, **options)

    monkeypatch.setattr(LaminaApp, "notify", record)
    return messages
