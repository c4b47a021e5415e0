"""Two weeks in a made-up pottery, in which Lamina gets to write everything that it can store."""

import asyncio
import json
import shutil
import subprocess
import sys
from unittest.mock import patch

from mcp import Client

from lamina.agent.server import build_server, http
from lamina.core import clock
from lamina.core.connect import capture_lessons
from lamina.core.sync import commit_memory
from tests.machines import Bare
from tests.material import pdf
from tests.release.kept import git
from tests.support import Folder
from tests.transcripts import Talk, export
from tests.tui.driver import opened

BY_HAND = {
    "CLAUDE.md": "# Rules\r\n\r\n- Keep lines to at most 100 characters.\r\n- Wear gloves at the kiln.\r\n",
    "facts/conventions.md": "\ufeff# Conventions\n\n- Lines are at most 79 characters long.\n- Glaze jars are labelled in 漢字.\n",
    "facts/stack.md": "# Stack\n\n- The kiln fires to cone 6.\n- The wiring is in [the manual](../manual.md).\n",
}
USER_CONFIG = """\
version = 1
theme = "dusk"

[keys]
home.search = ["/", "ctrl+f"]

[drafter]
command = ["cat"]
timeout = 45

[search]
keyword_weight = 0.7
semantic_weight = 0.3
"""
THEME = 'about = "Warm and dim"\ndark = true\nbackground = "#1c1917"\nprimary = "#f0b27a"\n'
HARMLESS = "The toy controller's password = " + "x7Kq2mZp9Lw4"
_KILLED_AT_THE_SECOND_FILE = """
import os, sys
from datetime import datetime
import lamina
from lamina.core import clock
moment, root, written = datetime.fromisoformat(sys.argv[1]), os.getcwd(), []
clock.now = lambda: moment
def die(event, arguments):
    if event == "os.rename" and str(arguments[1]).startswith(root):
        if written:
            os._exit(9)
        written.append(arguments[1])
project = lamina.open_workspace()
sys.addaudithook(die)
project.apply(project.plan_wrap_up(sys.argv[2]))
"""


def session(shipped, *learned):
    lessons = "".join(f"- {each}\n" for each in learned)
    return f"## State\n- {shipped}, so far\n## Shipped\n- {shipped}\n## Decisions\n- Log each firing\n## Learned\n{lessons}## Next\n- Order cones\n"


class Story:
    def __init__(self, folder, time):
        self.folder, self.time = folder, time
        self.kiln, self.outside = Folder(folder / "workspace"), Folder(folder / "outside")

    def tell(self):
        self.tried_it_years_ago()
        for chapter in (
            self.sets_up,
            self.wraps_up,
            self.keeps_notes,
            self.studies,
            self.works_with_claude,
            self.reviews,
            self.shares,
            self.changes_its_mind,
            self.leaves_typing,
            self.is_killed,
        ):
            self.time.passes(days=1)
            chapter()
        self.leaves_out_what_is_rebuilt()

    def do(self, *arguments, **options):
        self.time.passes(minutes=1)
        return self.kiln.json(*arguments, "--yes", **options)

    def tried_it_years_ago(self):
        """Its files are long gone, and its changes are old enough to be pruned."""
        self.kiln.root.mkdir()
        self.time.passes(days=-1_000)
        self.do("skill", "new", "raku", "--description", "Raku firing. Use when it is asked about.")
        self.do("skill", "pack", "raku")
        self.do("wrap", "--from", "-", input=session("Looked around", "Clay shrinks as it dries"))
        self.time.passes(days=1_000)
        for path in self.kiln.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def sets_up(self):
        Folder(self.folder).write("lamina/config.toml", USER_CONFIG)
        Folder(self.folder).write("lamina/themes/dusk.toml", THEME)
        for name, text in BY_HAND.items():
            self.kiln.write(name, text)
        self.do("init", "--preset", "tutor", "--language", "en")
        self.do("skill", "new", "glazing", "--description", "Mixing glazes. Use when a recipe is asked for.")

    def wraps_up(self):
        for shipped in ("Fitted the kiln door", "Calibrated the thermocouple", "Order cones"):
            draft = session(shipped, "Dry the pots for a week before a bisque firing", "Hum while throwing a tall vase")
            self.do("wrap", "--from", "-", "--status", "rewrite", input=draft)
            self.time.passes(days=1)
        self.do("remember", "The kiln fires to cone 10.", "--to", "facts", "--supersede")
        self.do("remember", "[LEARN:glaze] Sieve every glaze twice")
        self.do("remember", "[LEARN:clay] Wedge reclaimed clay fifty times")
        self.do("remember", "My wheel is the one by the window", "--to", "personal")
        (match,) = self.do("remember", HARMLESS, code=1)["warnings"]
        self.do("remember", HARMLESS, "--not-a-credential", match["message"].split("(")[-1].rstrip(")"))

    def keeps_notes(self):
        for title, text, tag in (
            ("Celadon", "A green glaze that needs [[reduction]] and [[wood-ash]].", "PUBLIC"),
            ("Reduction", "Starve the kiln of air above 900 °C.", "INTERNAL"),
            ("Rent", "The studio's rent goes up in añil season.", "PRIVATE"),
            ("Copper red", "Half a percent of tin makes the red hold.", "SECRET"),
            ("Old supplier", "They no longer sell feldspar.", "INTERNAL"),
        ):
            self.do("remember", text, "--title", title, "--sensitivity", tag, "--owner", "potter")
        self.do("note", "link", "celadon", "reduction", "--kind", "depends_on")
        self.do("note", "forget", "old-supplier", "--purge")

    def studies(self):
        course = self.outside.root / "course"
        self.outside.write("course/1/brief.md", "# Centring\n\nCentre a kilo of clay with closed eyes.\n")
        self.outside.write("course/1/lecture.pdf", pdf("Brace your elbows on your thighs."))
        self.outside.write("course/2/brief.md", "# Pulling walls\n\nPull a cylinder of twenty centimetres.\n")
        self.outside.write("course/3/brief.md", "# Trimming\n\nTrim a foot ring on a leather-hard bowl.\n")
        self.outside.write("course/4/brief.md", "# Handles\n\nPull a handle for a mug.\n")
        self.outside.write("suppliers.md", "# Suppliers\n\nOrders: orders@clayworks.test\n\nHome: ana.ruiz@mail.test\n")
        self.do("exercise", "load", course / "1")
        summary = "## Key concepts\n- A centred lump does not wobble\n## Errors found\n- Too much water weakens it\n"
        self.do("exercise", "finish", "--from", "-", "--clear", input=summary)
        self.outside.write("summary.md", "## Key concepts\n- Walls thin from the bottom up\n")
        self.do("exercise", "queue", course / "2")
        self.do("exercise", "queue", course / "3", "--title", "Trimming bowls")
        self.do("exercise", "next")
        self.do("skill", "add", "glazing", self.outside.root / "suppliers.md")
        first, _ = self.do("skill", "pack", "glazing", code=1)["warnings"]
        self.do("skill", "pack", "glazing", "--allow", first["message"].split()[-1], "--redact", "all")
        self.do("skill", "sync", "glazing")

    def fire(self, talk, event, **fields):
        common = {"session_id": talk.id, "transcript_path": str(talk.path), "cwd": str(self.kiln.root)}
        self.kiln.run("hook", input=json.dumps(common | {"hook_event_name": event} | fields))

    def works_with_claude(self):
        self.do("connect", "--shared")
        for question in ("Why did the tenmoku crawl?", "Why did the shino pinhole?", "Is the raku tong safe?"):
            self.time.passes(hours=9)
            talk = Talk(self.kiln).user(question).claude("The coat was too thick.")
            for command, error in (
                ("pytest -q", "ModuleNotFoundError: No module named 'firings'"),
                ("python -m pytest -q", ""),
            ):
                outcome = {"error": error} if error else {"tool_response": {"stdout": "ok"}}
                name = "PostToolUseFailure" if error else "PostToolUse"
                self.fire(talk, name, tool_name="Bash", tool_input={"command": command}, **outcome)
            talk.claude(said := "[LEARN:glaze] Wipe the dust off bisque before glazing")
            self.fire(talk, "Stop", last_assistant_message=said)
            self.fire(talk, "SessionEnd")
        Talk(self.kiln).user("Log the firings").edit("firings.py").tool("Bash", command="make").claude("Logged.")
        self.do("sessions", "archive")
        shutil.rmtree(self.outside.root / "claude" / "projects")  # as Claude Code does after 30 days
        self.do("sessions", "import", self.outside.write("conversations.json", export("Slip casting", "Gossip")))
        self.do("sessions", "forget", "conversation-2")
        asyncio.run(self._proposes())
        http.token_for(self.kiln.workspace, renew=False)

    async def _proposes(self):
        async with Client(build_server(self.kiln.workspace)) as client:
            await client.call_tool(
                "propose", {"text": "Kiln shelves get a new coat of wash each spring.", "why": "Said twice"}
            )
            await client.call_tool("propose_wrap_up", {"text": "## Shipped\n- Tested three ash glazes\n"})

    def reviews(self):
        ids = {each["text"]: each["id"] for each in self.kiln.json("review")}
        self.do("review", "accept", ids["Dry the pots for a week before a bisque firing"])
        self.do("review", "reject", ids["Hum while throwing a tall vase"])
        findings = self.kiln.json("doctor", code=(0, 1))
        self.do("doctor", "dismiss", next(each["id"] for each in findings if each["check"] == "contradiction"))
        self.do("instincts", "keep")
        self.do("export", "agents")
        self.do("export", "graph")

    def shares(self):
        remote = Bare.at(self.outside.root / "memory.git")
        self.do("sync", "--remote", remote.root)
        self.do("publish", self.outside.root / "public")
        commit_memory.set_habit(self.kiln.workspace, True)

    def changes_its_mind(self):
        self.do("remember", "Never open the kiln above 200 °C", "--to", "rules")
        self.do("undo")
        self.do("remember", "Cones are kept in the blue drawer", "--to", "facts")

    def leaves_typing(self):
        async def types():
            async with opened(self.kiln) as person:
                for keys, text, then in (
                    (["w"], "Typed into the wrap-up ", []),
                    (["n"], "Typed into remember", []),
                    (["F"], "Typed into the summary ", []),
                    (["N", "n"], "Typed into a note", ["escape"]),
                    (["slash"], "tenmoku", ["enter", "escape"]),
                    (["r", "x"], "", []),
                    (["P", "r"], "Typed into the folder", ["escape"]),
                    (["u", "m", "e"], "Typed into a merge", ["escape", "escape"]),
                ):
                    await person.press(*keys)
                    await person.type(text)
                    await person.press(*then, "escape")

        facts = self.kiln.read("facts/conventions.md")
        self.kiln.write("facts/conventions.md", facts.replace("blue", "red"))  # so that undoing it is a conflict
        asyncio.run(types())
        self.kiln.write("facts/conventions.md", facts)

    def is_killed(self):
        """With work queued by the hooks, an error of theirs, news of one killed write, and another half done."""
        talk = Talk(self.kiln).user("How thick is a mishima inlay?").claude("About a millimetre.")
        with patch("lamina.core.sessions.queue.archive_queued"):
            self.fire(talk, "SessionEnd")
        capture_lessons.queue_lessons(self.kiln.workspace, None, "[LEARN:kiln] Vacuum the elements after a blowout")
        self.kiln.run("hook", input="not JSON")
        self.outside.write("session.md", session("Stacked the shelves", "Leave a finger between pots"))
        for draft in (session("Swept up", "Mop rather than sweep"), session("Built the rack", "Slats must not touch")):
            command = [sys.executable, "-c", _KILLED_AT_THE_SECOND_FILE, clock.now().isoformat(), draft]
            assert subprocess.run(command, cwd=self.kiln.root).returncode == 9
            self.time.passes(minutes=1)

    def leaves_out_what_is_rebuilt(self):
        """The cache, the locks and the sync's mirror. Repositories are kept as bundles."""
        for name, bundle in (("memory.git", "memory.bundle"), ("public", "public.bundle")):
            git(self.outside.root / name, "bundle", "create", self.outside.root / bundle, "--all")
            shutil.rmtree(self.outside.root / name)
        for folder in (self.folder / "lamina" / "cache", self.kiln.workspace.data / "sync" / "git"):
            shutil.rmtree(folder)
        for lock in list((self.folder / "lamina").rglob("lock")):
            lock.unlink()
