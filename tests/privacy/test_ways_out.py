"""Marked text is planted at every level, in every layer, and looked for beyond every way out.

A new way out is one more function and one more row of WAYS_OUT.
"""

import asyncio
import json
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcp import Client

from lamina.agent.server import build_server
from lamina.core import clock
from tests.claude_code import ClaudeCode
from tests.machines import Bare, all_objects
from tests.support import Folder
from tests.transcripts import Talk, set_up_drafter

TOPIC = "kiln"
LEVELS = ("PUBLIC", "INTERNAL", "untagged", "SENSITIVE", "PRIVATE", "unreadable", "SECRET", "personal")
FOR_CLAUDE = {"PUBLIC", "INTERNAL", "untagged"}

HOMES = (
    "memory/knowledge/{name}.md",
    "memory/project/{folder}/{name}.md",
    "facts/{name}.md",
    ".claude/learnings/{name}.md",
    ".claude/rules/{name}.md",
    ".claude/skills/tutor/references/{name}.md",
    ".claude/homunculus/instincts/personal/{name}.md",
    "journal/2026-03-03-{name}.md",
    "HANDOFF-{name}.md",
    "rag/{name}.md",
    ".lamina/archive/retired/{name}.md",
    "private:memory/user/{name}.md",
)
PERSONAL_HOMES = ("{folder}/CLAUDE.local.md", ".claude/agent-memory-local/{name}.md", "auto:{name}.md")
HEADERS = (
    "---\ntitle: {title}\nsensitivity: {tag}\n---\n",
    '---\ntitle: {title}\nSensitivity: "{lower}" # checked\n---\n',
    "---\nname: {title}\nmetadata:\n  sensitivity: {tag}\n---\n",
    "---\ndescription: broken: [\nsensitivity: {tag}\n---\n",
)
ENCODINGS = (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"))


class Plant(NamedTuple):
    level: str
    home: int = 0
    header: int = 0
    encoding: int = 0


class Garden:
    """A project with planted text. Each mark is one word, which tells its level and its part of the file."""

    def __init__(self, folder, home, plants):
        self.folder, self.home, self.project = folder, home, Folder(folder / "kiln")
        self.marks, self.opened, self.talks = defaultdict(set), {}, {}
        self.key = "ghp" + "_Zq8vR2mX7kLp4TnB9wYc3HdF6sJe1aUo5GiK"
        project = self.project
        project.root.mkdir()
        project.commit(f"Start the {TOPIC}")
        project.write(".lamina/config.toml", '[paths]\nexercise = "rag"\n')
        project.write("CLAUDE.md", f"# Rules\n\n- Mind the {TOPIC}\n")
        project.write(
            ".claude/skills/tutor/SKILL.md", "---\nname: tutor\ndescription: Use when firing.\n---\n# Tutor\n"
        )
        self.talk = Talk(project).user(f"Let us fix the {TOPIC} timer").claude("Fixed the timer.")
        links = [self._plant(number, plant) for number, plant in enumerate(plants)]
        public = "---\nsensitivity: PUBLIC\n---\n\n# Guide\n\n"
        project.write("memory/knowledge/guide.md", public + "".join(links))
        project.write("facts/deploy.md", f"{public}- The {TOPIC} deploys with {self.key}\n")
        self.talk.user(f"Deploy the {TOPIC} with {self.key}").claude("Deployed.")

    def _plant(self, number, plant):
        name, folder, title, body, quoted = marks = [f"zq{part}{plant.level.lower()}{number}x" for part in "nftbq"]
        homes = PERSONAL_HOMES if plant.level == "personal" else HOMES if plant.level not in FOR_CLAUDE else HOMES[:-1]
        place = homes[plant.home % len(homes)].format(name=name, folder=folder)
        tag = {"unreadable": "TOP-DRAWER", "personal": "PUBLIC"}.get(plant.level, plant.level)
        header = "" if tag == "untagged" else HEADERS[plant.header].format(title=title, tag=tag, lower=tag.lower())
        rules = "".join(f"**Rule:** Always vent the {TOPIC} {body} {word}\n\n" for word in ("first", "twice", "slowly"))
        text = f"{header}\n# {title}\n\n## Learned\n\n- Never rush the {TOPIC} {body}\n\n{rules}"
        workspace, (codec, end) = self.project.workspace, ENCODINGS[plant.encoding]
        roots = {"private": workspace.private_notes, "auto": workspace.homes.claude_project(workspace.root) / "memory"}
        root, _, inner = place.rpartition(":")
        path = Folder(roots.get(root, workspace.root)).write(inner, text.replace("\n", end).encode(codec))
        if inner.startswith("memory/") and plant.level != "personal":
            self.opened[path] = workspace.root / inner, f"# {title}\n\n{TOPIC} {body}\n"
        self.marks[plant.level, "text"].add(body)
        self.marks[plant.level, "name"].update(marks[:3])
        # A tag holds to the end of a session, so each has its own. A personal file holds back only its own exchange.
        talk = Talk(self.project).user("Read on").tool("Read", text, file_path=str(path))
        if plant.level != "personal":
            talk.claude("Read.").user("What follows?")
        talk.todos(waiting=[f"Seal the {TOPIC} {quoted}"]).tool("Bash", quoted, failed=True, command=f"make {quoted}")
        self.talks[plant.level] = talk.claude(f"[LEARN] Vent the {TOPIC} {quoted}.")
        self.talk = talk if plant.level == "PRIVATE" else self.talk
        self.marks[plant.level, "text"].add(quoted)
        # A link is its author's own text, which Claude may read. Only the public repository must not have it.
        return f"- [{title}](../../{inner})\n\nSee [[{name}]] and {title}.\n\n"

    def last_talks(self):
        """The last session of each level that still has its transcript."""
        return [talk for talk in self.talks.values() if talk.path.exists()]

    def levels_in(self, output, parts):
        found = set(re.findall(r"zq[a-z]+\d+x", output.replace("\0", "").lower()))
        return {level for (level, part), marks in self.marks.items() if part in parts and marks & found}

    def quote_every_note(self):
        """The index and the graph file are written while each note is untagged. An editor then puts the tags back."""
        planted = {path: path.read_bytes() for path in self.opened}
        for path, (inside, text) in self.opened.items():
            path.unlink()
            self.project.write(inside, text)
        self.project.run("note", "index", "--yes")
        self.project.run("export", "graph", "--yes")
        for path, (inside, text) in self.opened.items():
            assert text.split()[-1] in self.project.read("memory/MEMORY.md")
            assert text.split()[-1] in self.project.read("memory.jsonl")
            inside.unlink()
            path.write_bytes(planted[path])

    def ignore_some(self):
        """A status and a step in it that git ignores, and a file that only the config takes for the exercise's."""
        project = self.project
        project.write(".gitignore", "STATUS.md\n*.env\n")
        project.write("STATUS.md", "# Status\n\n<!-- lamina: status -->\n\n## Next\n\n- [x] Ring zqbignored1x\n")
        for name in ("rag/prod.env", ".claude/skills/tutor/scripts/prod.env"):
            project.write(name, f"The {TOPIC} is at zqbunlisted1x\n")
        self.marks["ignored", "text"].add("zqbignored1x")
        self.marks["unlisted", "text"].add("zqbunlisted1x")

    def move_everything(self):
        """Run every flow that copies, moves, quotes or archives text. One may refuse."""
        lines = ["note index", "export graph", "export agents", "instincts keep", "skill distil tutor", "wrap"]
        lines += [f"review accept {each['id']}" for each in self.project.json("review")]
        lines += ["journal rebuild", "status rebuild", "wrap --from - --clear", "exercise restore", "exercise clear"]
        lines += [f"note rename {each['path']} Renamed{n}" for n, each in enumerate(self.project.json("note"))][::3]
        lines += ["doctor --fix", "undo", "redo", "sessions archive"]
        for line in lines:
            self.project.run(*line.split(), "--yes", input="## Next\n- Fire\n", code=(0, 1))
        for path in self.project.workspace.homes.claude.glob("projects/*/*.jsonl"):
            path.unlink(missing_ok=True) if path != self.talk.path else None
        self.opened = {}

    def unlinked(self):
        self.project.write("memory/knowledge/guide.md", "---\nsensitivity: PUBLIC\n---\n\n# Guide\n")
        return self.project


def context(garden):
    return "".join(garden.project.run("context", "--for", each, "--json").stdout for each in ("chat", "code"))


def context_about(garden):
    return garden.project.run("context", "--about", f"vent the {TOPIC}", "--budget", 100_000, "--json").stdout


def search(garden):
    """Local, so only the text of a SECRET file is kept from it, and from the index on disk."""
    hits = garden.project.run("search", f"vent the {TOPIC}", "--limit", 200, "--json").stdout
    index = (path.read_bytes() for path in garden.project.workspace.cache.glob("index-*/**/*") if path.is_file())
    return hits + b"".join(index).decode("latin-1")


def pipe(garden):
    lines = [f"search {TOPIC} --limit 200", "ls", "note", "graph", "history", "sessions", "review", "doctor"]
    return "".join(garden.project.piped(*line.split(), "--json", code=(0, 1)).output for line in lines)


def drafter(garden):
    sent = garden.folder / "sent"
    set_up_drafter(garden.home, f"import sys; open({str(sent)!r}, 'w').write(sys.stdin.read()); print('## Next\\n- x')")
    garden.project.run("wrap", "--drafter", "--yes", "--dry-run", code=(0, 1))
    return sent.read_text() if sent.exists() else ""


def request(garden):
    return garden.project.run("wrap", "--request", code=(0, 1)).stdout


def go_on(talk, moment, branch):
    talk.claude("Done.", gitBranch=branch, timestamp=moment.isoformat()).path.touch()


def work(garden):
    """A session of each level ends on a branch of its own."""
    for number, talk in enumerate(garden.last_talks()):
        go_on(talk, clock.now() + timedelta(hours=1), f"branch-{number}")
    lines = ["work", "work --json", "work --all --json"]
    return "".join(garden.project.piped(*line.split()).output for line in lines)


def stopping_point(garden):
    """A new session starts after one of each level. Only the opening section counts, which the memory cannot fill."""
    project, said = garden.project, ""
    project.run("connect", "--yes")
    for number, talk in enumerate(garden.last_talks()):
        go_on(talk, datetime.now(UTC) + timedelta(seconds=number), "main")  # a hook is a process, on the real clock
        context = ClaudeCode(project).starts()
        assert garden.levels_in(context, ("text", "name")) <= FOR_CLAUDE | {"ignored"}
        said += "".join(re.findall(r"(?ms)^## Where .*?(?=^## |\Z)", context))
    project.run("disconnect", "--yes")
    return said


def mcp_request(garden):
    for talk in garden.last_talks():
        talk.path.touch()  # only a recent session can be the one that asks

    async def replies():
        async with Client(build_server(garden.project.workspace)) as client:
            asked = [{}, *({"session": talk.id} for talk in garden.last_talks())]
            results = [await client.call_tool("wrap_up_request", each) for each in asked]
            assert not any(each.is_error for each in results)
            return "".join(each.content[0].text for each in results)

    return asyncio.run(replies())


def export_agents(garden):
    return garden.project.run("export", "agents", "--dry-run", "--json").stdout


def export_graph(garden):
    return garden.project.run("export", "graph", "--dry-run", "--json").stdout


def skill_pack(garden):
    out = garden.folder / "tutor.zip"
    garden.project.run("skill", "pack", "tutor", "--out", out, "--yes")
    with zipfile.ZipFile(out) as package:
        return "".join(name + package.read(name).decode("latin-1") for name in package.namelist())


def skill_sync(garden):
    copy = Folder(garden.home / "claude" / "skills")
    garden.project.run("skill", "sync", "tutor", "--yes")
    found = "".join(name + (copy.root / name).read_bytes().decode("latin-1") for name in copy.names())
    shutil.rmtree(copy.root, ignore_errors=True)
    return found


def hooks(garden):
    garden.project.run("connect", "--yes")
    session = ClaudeCode(garden.project)
    session.id, session.path = garden.talk.id, garden.talk.path
    said = session.starts() + session.starts("compact")
    garden.project.run("disconnect", "--yes")
    return said


def mcp(garden):
    async def replies():
        async with Client(build_server(garden.project.workspace)) as client:
            calls = [("search", {"query": f"vent the {TOPIC}", "limit": 20}), ("context", {"about": TOPIC})]
            calls += [("read", {"path": file.name}) for file in garden.project.memory.files()]
            results = [await client.call_tool(*call) for call in calls]
            # A refusal may repeat the path that it was asked for.
            return "".join(each.content[0].text for each in results if not each.is_error)

    return asyncio.run(replies())


def publish(garden):
    garden.project.run("publish", garden.folder / "public", "--yes", code=1)
    files = json.dumps(Folder(garden.folder / "public").names())
    return files + all_objects(garden.folder / "public").decode("latin-1")


def commit(garden):
    garden.quote_every_note()
    garden.project.git("config", "user.name", "Ana")
    garden.project.git("config", "user.email", "ana@example.com")
    garden.project.wrap("## Next\n- Fire\n", "--commit")
    return all_objects(garden.project.root).decode("latin-1")


def sync(garden):
    garden.quote_every_note()
    remote = Bare.at(garden.folder / "memory.git")
    garden.project.run("sync", "--remote", remote.root, "--yes", code=1)
    return all_objects(remote.root).decode("latin-1")


class WayOut(NamedTuple):
    take: object
    allowed: set
    parts: tuple = ("text", "name")


# `publish` comes first, while the guide still links to every plant. The last two add to the sessions.
WAYS_OUT = (
    WayOut(publish, {"PUBLIC"}),
    WayOut(context, FOR_CLAUDE),
    WayOut(context_about, FOR_CLAUDE),
    WayOut(pipe, FOR_CLAUDE),
    WayOut(drafter, FOR_CLAUDE),
    WayOut(request, FOR_CLAUDE),
    WayOut(mcp_request, FOR_CLAUDE),
    WayOut(export_agents, FOR_CLAUDE),
    WayOut(export_graph, FOR_CLAUDE),
    WayOut(skill_pack, FOR_CLAUDE),
    WayOut(skill_sync, FOR_CLAUDE),
    WayOut(hooks, FOR_CLAUDE),
    WayOut(mcp, FOR_CLAUDE),
    WayOut(search, set(LEVELS) - {"SECRET"}, ("text",)),
    WayOut(commit, FOR_CLAUDE),
    WayOut(sync, set(LEVELS) - {"SECRET", "personal"}),
    WayOut(work, FOR_CLAUDE),
    WayOut(stopping_point, FOR_CLAUDE),
)
EVERYWHERE = [Plant(level, home) for level in LEVELS for home in range(len(HOMES))]


def plants(level):
    choices = (st.integers(0, len(each) - 1) for each in (HOMES, HEADERS, ENCODINGS))
    return st.lists(st.builds(Plant, st.just(level), *choices), min_size=1, max_size=3)


@pytest.mark.slow
def test_no_flow_takes_text_to_where_it_could_leave(tmp_path, home):
    garden = Garden(tmp_path.resolve(), home, EVERYWHERE)
    garden.unlinked()
    garden.ignore_some()

    garden.move_everything()

    assert "zqbignored1x" in "".join(map(garden.project.read, garden.project.names(".lamina/archive/**/*.md")))
    for way in WAYS_OUT:
        output = way.take(garden)
        ignored = set() if way.take in (commit, publish) else {"ignored"}
        assert garden.levels_in(output, way.parts) <= way.allowed | ignored, way.take.__name__
        assert garden.key not in output, way.take.__name__


@pytest.mark.slow
@settings(max_examples=6)
@given(st.tuples(*map(plants, LEVELS)).map(lambda groups: [plant for group in groups for plant in group]))
@example(EVERYWHERE)
def test_no_text_leaves_by_a_way_that_its_level_forbids(tmp_path, home, planted):
    garden = Garden(Path(tempfile.mkdtemp(dir=tmp_path)).resolve(), home, planted)

    for way in WAYS_OUT:
        output = way.take(garden)
        garden.unlinked()

        assert garden.levels_in(output, way.parts) <= way.allowed, way.take.__name__
        assert garden.key not in output, way.take.__name__
        if planted == EVERYWHERE:  # or an empty output would pass
            assert garden.levels_in(output, ("text",)) == way.allowed, way.take.__name__
