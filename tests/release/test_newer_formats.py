"""What a later release stored is left as it is, and the user is told why."""

import gzip
import json
import re
from fnmatch import fnmatch

import pytest

from lamina.agent.server import http
from lamina.core.changes.apply import finish_interrupted_write
from lamina.core.connect.queued_work import catch_up
from lamina.core.errors import UserError
from lamina.core.layers.saved_typing import discard_unsent, keep_unsent
from lamina.core.sync.commit_memory import set_commits_after_wrap_up
from tests.release.kept import RELEASES
from tests.support import Folder

DATA = "lamina/data/workspaces/*"
SESSION = "00000001-0000-0000-0000-000000000000"
_VERSION = re.compile(rb'("version": ?|version = |version: ["\']?|, format )1\b')


def hook(event, **fields):
    def fire(kiln):
        transcript = kiln.write("transcript.txt", "{}\n")
        given = {
            "hook_event_name": event,
            "cwd": str(kiln.root),
            "session_id": SESSION,
            "transcript_path": str(transcript),
        }
        kiln.run("hook", input=json.dumps(given | fields))

    return fire


def caught_up(kiln):
    catch_up(kiln.workspace)


# Each stored format, and what would read it and then write it. The last step, and any that fails, says why.
FORMATS = {
    "workspace/.lamina/config.toml": ["wrap --from ~/session.md --status add"],
    "workspace/.lamina/exercise.json": [
        "exercise load ~/course/4",
        "exercise restore",
        "exercise show",
        "exercise clear",
    ],
    "workspace/.lamina/reviewed.json": ["review accept {}"],
    "workspace/.lamina/dismissed.json": ["doctor dismiss {}"],
    "workspace/.lamina/inbox/*.md": ["wrap", "doctor"],
    "workspace/memory/MEMORY.md": ["note rename reduction Reducing"],
    "workspace/memory.jsonl": ["note rename reduction Reducing", "export graph"],
    "lamina/config.toml": ["doctor"],
    f"{DATA}/workspace.json": ["remember Preheat"],
    f"{DATA}/pending.json": ["remember Preheat"],
    f"{DATA}/intent.json": ["remember Preheat"],
    f"{DATA}/news/*.json": ["history"],
    f"{DATA}/last-pruning.json": ["remember Preheat", "doctor"],
    f"{DATA}/history/[0-9]*.json": ["remember Preheat", "undo 5"],
    f"{DATA}/history/prepared.json": ["remember Preheat"],
    f"{DATA}/history/counts.json": ["remember Preheat"],
    f"{DATA}/history/tagged.json": ["wrap --from ~/session.md", "doctor"],
    f"{DATA}/history/pruned.json": ["wrap --from ~/session.md", "doctor"],
    f"{DATA}/removals.json": ["note forget reduction --purge", "doctor"],
    f"{DATA}/past-tags.json": ["note retag reduction PRIVATE", "doctor"],
    f"{DATA}/drafts/*.json": [
        lambda kiln: keep_unsent(kiln.memory, "remember", {}),
        lambda kiln: discard_unsent(kiln.workspace, "wrap-up"),
        "doctor",
    ],
    f"{DATA}/sessions/*.jsonl.gz": ["sessions import ~/conversations.json", "sessions"],
    f"{DATA}/sessions/forgotten.json": ["sessions forget conversation-1"],
    f"{DATA}/trend.json": ["doctor overview"],
    f"{DATA}/harmless.json": ["remember Preheat --not-a-credential 0123abcd"],
    f"{DATA}/firewall.json": ["skill pack glazing --redact all"],
    f"{DATA}/sync/state.json": ["sync"],
    f"{DATA}/publish.json": ["publish ~/elsewhere"],
    f"{DATA}/committing.json": [lambda kiln: set_commits_after_wrap_up(kiln.workspace, False), "doctor"],
    f"{DATA}/exercise-queue.json": ["exercise queue ~/course/4"],
    f"{DATA}/connection.json": [hook("SessionStart"), "disconnect"],
    f"{DATA}/mcp-token.json": [lambda kiln: http.token_for(kiln.workspace, renew=True), "doctor"],
    f"{DATA}/captured.json": [caught_up, "doctor"],
    f"{DATA}/queue/*/*.json": [caught_up, "doctor"],
    f"{DATA}/bookmarks/*.json": [hook("SessionStart"), hook("Stop"), "doctor"],
    f"{DATA}/hook-errors/*.json": [hook("SessionStart"), hook(""), "doctor"],
}
# These are passed over without a word: a log's newer lines, and two lists that are made again as they are needed.
PASSED_OVER = [f"{DATA}/observations.jsonl", "lamina/data/opened/*.json", "lamina/data/connected/*.json"]
# Markdown and the like, the bytes that a history record points to, and files in other programs' formats.
NOT_A_FORMAT_OF_ITS_OWN = [
    "*.md",
    "*/.gitkeep",
    "*/dot-gitignore",
    "*.lamina-tmp",
    f"{DATA}/history/contents/*",
    "lamina/themes/*",
    "workspace/.mcp.json",
    "workspace/.claude/settings.json",
    "workspace/skill_desktop/*",
    "outside/*",
]


@pytest.fixture
def release():
    return RELEASES[-1]


def made_newer(home, pattern):
    found = {}
    for path in home.glob(
        pattern.replace("workspace/", "pottery/", 1) if pattern.startswith("workspace/") else pattern
    ):
        pack, unpack = (gzip.compress, gzip.decompress) if path.suffix == ".gz" else (bytes, bytes)
        content, count = _VERSION.subn(rb"\g<1>2", unpack(path.read_bytes()))
        assert count, f"{path} has no version"
        found[path] = pack(content)
        path.write_bytes(found[path])
    assert found
    return found


def test_every_stored_file_is_of_a_format_that_is_tried_here(release):
    known = [*FORMATS, *PASSED_OVER, *NOT_A_FORMAT_OF_ITS_OWN]
    assert [name for name in release.manifest["files"] if not any(fnmatch(name, each) for each in known)] == []


@pytest.mark.slow
@pytest.mark.parametrize("pattern", FORMATS)
def test_a_newer_format_is_named_and_left_alone(untouched, home, pattern):
    kiln, steps = untouched, FORMATS[pattern]
    if "intent" in pattern:  # it is read only where a write was killed before it had a pending record
        (kiln.workspace.data / "pending.json").unlink()
    elif "news" in pattern:
        finish_interrupted_write(kiln.workspace)
    elif not re.search("pending|prepared", pattern):
        kiln.run("history")
    if isinstance(last := steps[-1], str) and "{}" in last:
        steps = [*steps[:-1], last.format(kiln.json(last.split()[0], code=(0, 1))[-1]["id"])]
    newer = made_newer(home, pattern)

    for step in steps:
        before = kiln.state()
        try:
            words = step.replace("~", str(home / "outside")).split() if isinstance(step, str) else None
            result = kiln.run(*words, "--yes", code=(0, 1)) if words else step(kiln)
            assert not words or not result.exit_code or "newer Lamina" in result.output
        except UserError as refusal:
            assert "newer Lamina" in str(refusal)

    assert "newer Lamina" in result.output
    assert any(path.name in result.output for path in newer)
    assert {path: path.read_bytes() for path in newer} == newer
    assert result.exit_code == 0 or kiln.state() == before


@pytest.mark.parametrize("pattern", PASSED_OVER)
def test_a_newer_log_or_list_is_passed_over(kiln, home, pattern):
    hook("SessionStart")(kiln)
    newer = made_newer(home, pattern)
    hook("SessionStart")(kiln)
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"})(kiln)
    kiln.run("instincts")
    assert all(path.read_bytes().startswith(content) for path, content in newer.items())


def test_a_remote_of_a_newer_format_is_refused(kiln, home):
    remote = Folder(home / "outside" / "memory.git")
    remote.git("clone", "--quiet", ".", str(home / "by-hand"))
    made_newer(home, "by-hand/.lamina/sync.json")
    Folder(home / "by-hand").git("commit", "--quiet", "--all", "--message", "Upgraded")
    Folder(home / "by-hand").git("push", "--quiet")
    before = kiln.state(), remote.git("rev-parse", "HEAD")

    assert "newer Lamina" in kiln.run("sync", "--yes", code=1).stderr
    assert (kiln.state(), remote.git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize("changed", [{}, {"path": ["another", "shape"]}, {"witnesses": 7}])
def test_a_newer_card_refuses_only_its_own_workspace(project, changed):
    (other := Folder(project.root.with_name("glazes"))).write("CLAUDE.md")
    for each in (project, other):
        each.wrap()
    card = project.workspace.data / "workspace.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | changed | {"version": 2}))

    assert "newer Lamina" in project.run("undo", "--yes", code=1).stderr
    other.run("undo", "--yes")
    assert other.names() == ["CLAUDE.md"]
