import gzip

import pytest

from lamina.core.layers.sessions import quotable as quotable_of
from lamina.core.sessions.library import Library
from tests.agent.hook_results import learnings
from tests.agent.test_server import in_process
from tests.claude_code import ClaudeCode, ask
from tests.support import Folder, tagged
from tests.transcripts import Talk
from tests.tui.driver import in_the_app as asynchronous


@pytest.fixture
def kiln(kiln):
    kiln.write("CLAUDE.local.md", "I take zolpidem\n")
    kiln.write("memory/user/health.md", tagged("PRIVATE", "I take zolpidem"))
    return kiln


def is_quotable(project):
    library = Library(project.workspace)
    return quotable_of(project.memory, library.session(library.listing()[0]).blocks)[0]


@pytest.mark.parametrize(
    ("tool", "command", "output", "quotable"),
    [
        ("Grep", "", "memory/user/health.md:5:I take zolpidem", False),
        ("Grep", "", "memory/user/health.md-5-I take zolpidem", False),
        ("Grep", "", "CLAUDE.local.md:I take zolpidem", False),
        ("Task", "", "It says so in memory/user/health.md:5.", False),
        ("Bash", "cat CLAUDE.local.md", "", False),
        ("Bash", "echo 'port 1' >> CLAUDE.local.md", "", False),
        ("Bash", "cd memory/user && tail -1 'health.md'", "", False),
        ("Bash", "tail -qn1 memory/*/*", "", False),
        ("Bash", "cat *.md", "", False),
        ("Bash", "grep -rh take memory", "", False),
        ("Bash", "grep -r take .", "./CLAUDE.local.md:I take zolpidem", False),
        ("Bash", "rg --heading take", "CLAUDE.local.md\n1:I take zolpidem", False),
        ("Bash", f"echo {'x' * 2_000}; cat CLAUDE.local.md", "", False),
        ("PowerShell", "Get-Content memory\\user\\health.md -Tail 1", "", False),
        ("PowerShell", "Set-Location memory; gc user/* -Tail 1", "", False),
        ("PowerShell", "Get-Content STATUS.md,CLAUDE.local.md", "", False),
        ("Monitor", "tail -f memory/user/health.md", "", False),
        ("PowerShell", "Get-ChildItem *.md", "", True),
        ("Grep", "", "Found 2 files\nmemory/user/health.md\nCLAUDE.local.md", True),
        ("Grep", "", "STATUS.md:3:See CLAUDE.local.md", True),
        ("Bash", "cat > a.py <<'EOF'\nx = a ** b * c\nEOF\npython -c 'print(2\n* 3)'", "", True),
        ("Bash", "grep kiln *.md", "STATUS.md:The kiln fires", True),
        ("Bash", "git diff", "+++ b/memory/user/health.md\n@@ -5 +5 @@", False),
        ("Bash", "ls *.md", "CLAUDE.local.md\nSTATUS.md", True),
        ("Bash", "echo CLAUDE.local.md >> .gitignore", "", True),
        ("Bash", "cat STATUS.md docs/*.md; grep -rh take src", "", True),
        ("Bash", "rg -g '*.md' kiln", "STATUS.md:4:kiln", True),
    ],
)
def test_a_turn_is_held_back_if_it_showed_private_text_by_any_tool(kiln, tool, command, output, quotable):
    Talk(kiln).user("Look").tool(tool, output, command=command).claude("Seen.")
    assert is_quotable(kiln) is quotable


@asynchronous
async def test_what_claude_repeats_from_a_search_reaches_neither_claude_nor_the_team(kiln):
    session = ClaudeCode(kiln).user("Look").tool("Grep", "memory/user/health.md:5:I take zolpidem", pattern="take")
    session.stops("You take zolpidem.\n\n[LEARN] Health: The user takes zolpidem")

    async with in_process(kiln) as client:
        replies = await ask(client, "search", query="take") + await ask(client, "context", about="take")

    assert "zolpidem" not in replies + learnings(kiln) + session.starts()


def test_a_lesson_from_a_private_turn_becomes_a_private_note_once(kiln):
    before = kiln.state()
    session = ClaudeCode(kiln).user("Note my port").edit("CLAUDE.local.md").stops("[LEARN] Tests: Run pytest with -q")
    assert "private note" in session.notice

    session.user("Again").stops("[LEARN] Tests: Run pytest with -q")

    (note,) = [path.read_text() for path in kiln.workspace.private_notes.rglob("*pytest*.md")]
    assert "sensitivity: PRIVATE" in note and "Run pytest with -q" in note
    assert kiln.state() == before and session.notice == ""


@pytest.mark.parametrize("output", ["---\nsensitivity: SECRET\n---\nxyzzy", "facts/vault.md:4:xyzzy"])
def test_no_cache_keeps_the_text_of_a_secret_turn(kiln, output):
    kiln.write("facts/vault.md", tagged("SECRET", "xyzzy"))
    Talk(kiln).user("Look").tool("Bash", output, command="./show").claude("It is xyzzy.")

    assert len(kiln.json("sessions")) == 1 and kiln.json("search", "xyzzy") == []
    assert not any(b"xyzzy" in content for content, _ in Folder(kiln.workspace.cache).state().values() if content)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["SENSITIVE", "PRIVATE", "SECRET"])
@asynchronous
async def test_a_tag_holds_for_the_later_exchanges_of_its_session(kiln, level):
    kiln.write("facts/vault.md", tagged(level, "The vault opens with xyzzy"))
    session = ClaudeCode(kiln).user("Start").stops("[LEARN] Kiln: Warm the plugh first")
    session.user("Look").tool("Bash", "The vault opens with xyzzy", command="tail -1 facts/vault.md").stops("Seen.")
    session.user("Wait").stops("Waiting.").user("Sum up").stops("[LEARN] Vault: Say xyzzy at the door")
    kiln.json("wrap", "--yes")

    async with in_process(kiln) as client:
        replies = await ask(client, "search", query="door") + await ask(client, "context", about="door")
    shared = "".join(kiln.read(name) for name in kiln.names("**/*.md") if name != "facts/vault.md")
    assert "xyzzy" not in replies + shared + session.starts() and "plugh" in shared
    (copy,) = kiln.workspace.data.glob("sessions/*")
    assert (b"xyzzy" in gzip.decompress(copy.read_bytes())) == (level != "SECRET")
    assert bool(kiln.json("search", "xyzzy")) == (level != "SECRET")


@pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
def test_a_line_that_a_program_printed_with_no_name_or_tag_is_recognised(kiln, level):
    kiln.write(
        "facts/vault.md", tagged(level, "- The vault opens with the word xyzzy\n- Keep the kiln door shut at night")
    )
    kiln.write("facts/kiln.md", "# Kiln\n\n- Keep the kiln door shut at night\n")
    talk = Talk(kiln).user("Go on").claude("Keep the kiln door shut at night.\n\n[LEARN] Logs: Use SQLite.")
    talk.user("Run it").tool("Bash", command="./show").claude("[LEARN] Vault: The **vault** opens with the word xyzzy.")

    wrapped = kiln.run("wrap", "--yes")

    assert "SQLite" in wrapped.stdout and "xyzzy" not in wrapped.stdout and "1 exchange" in wrapped.stderr
    assert "xyzzy" not in kiln.piped("search", "vault").stdout
    assert ("xyzzy" in kiln.run("search", "vault", "--layer", "sessions").stdout) == (level == "PRIVATE")
