"""One tool chosen over another that does the same job."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lamina.core.instincts.model import MinedInstinct, SessionStep, SessionTrail, count_confirming_sessions, sighting_at
from lamina.core.instincts.moves import as_inline_code
from lamina.core.instincts.shell import ShellCommand, commands_in

_TIMES, _SHARE = 4, 0.75
_LATELY = 40
# The first of each is what Claude reaches for anyway, so using that one is no instinct.
# Test frameworks, linters and formatters are left out: the project's own files tell Claude which it uses.
_RIVALS = {
    "managing JavaScript packages and scripts": "npm, pnpm, yarn, bun",
    "installing Python packages": "pip install, uv add, uv pip install, uv sync, poetry add, poetry install, "
    "pipenv install, conda install, mamba install, pdm add, pixi add",
    "running Python code": "python, uv run, poetry run, pipenv run, pdm run, hatch run, pixi run",
    "running Rust tests": "cargo test, cargo nextest",
    "searching in files from the shell": "grep, rg, ag, ack",
    "finding files from the shell": "find, fd",
    "listing files": "ls, eza, exa, lsd",
    "showing a file in the shell": "cat, bat",
    "deleting files": "rm, trash",
    "running the project's tasks": "make, just, task, invoke, mise run",
    "running containers": "docker, podman, nerdctl",
    "making HTTP requests": "curl, http, xh, wget",
    "building Java": "mvn, gradle, gradlew, mvnw",
    "changing infrastructure": "terraform, tofu, pulumi",
    "changing branch": "git checkout, git switch",
    "using version control": "git, jj, hg",
}
_WRAPPERS = ("run", "exec", "dlx", "npx", "bunx", "uvx", "sudo", "-m", "pnpm", "yarn")


def mine_preferences(trails: Sequence[SessionTrail]) -> Iterator[MinedInstinct]:
    """Yield an instinct for each job where recent sessions mostly use a tool other than Claude's default."""
    jobs = {job: listed.split(", ") for job, listed in _RIVALS.items()}
    uses: dict[str, list[tuple[str, SessionTrail, SessionStep, ShellCommand]]] = {job: [] for job in jobs}
    known: dict[str, list[tuple[str, str]]] = {}
    for trail in trails:
        for step in (step for step in trail.steps if step.tool == "Bash" and step.error is None):
            for command in commands_in(step.subject):
                if command.name not in known:
                    known[command.name] = [(job, tool) for job in jobs if (tool := _tool_in(command.name, jobs[job]))]
                for job, tool in known[command.name]:
                    uses[job].append((tool, trail, step, command))
    for job, used in uses.items():
        used.sort(key=lambda use: use[2].time)
        # By the program, so that `uv add` and `uv sync` are not each other's rivals.
        lately = Counter(_family(tool, jobs[job]) for tool, *_ in used[-_LATELY:])
        chosen, times = lately.most_common(1)[0] if lately else ("", 0)
        if times < _TIMES or times < _SHARE * lately.total() or chosen == _family(jobs[job][0], jobs[job]):
            continue
        sightings = [
            sighting_at(trail, step, f"ran {as_inline_code(command.text)}", _family(tool, jobs[job]) == chosen)
            for tool, trail, step, command in used
        ]
        favourite = Counter(tool for tool, *_ in used if _family(tool, jobs[job]) == chosen).most_common(1)[0][0]
        rivals = Counter(tool for tool, *_ in used if _family(tool, jobs[job]) != chosen)
        rival = rivals.most_common(1)[0][0] if rivals else jobs[job][0]
        if count_confirming_sessions(sightings) > 1:
            action = f"Use {as_inline_code(favourite)}, not {as_inline_code(rival)}"
            yield MinedInstinct("preference", f"{chosen} for {job}", f"when {job}", action, sightings)


def _tool_in(name: str, tools: Sequence[str]) -> str:
    """Return which of the tools a command uses, or "". It may be behind a runner, as in `uv run pytest`."""
    words = [word.rpartition("/")[2].removesuffix("3") for word in name.split()]
    for at in range(len(words)):
        if at == 0 or words[at - 1] in _WRAPPERS:
            fitting = [tool for tool in tools if words[at : at + len(tool.split())] == tool.split()]
            if fitting:
                return max(fitting, key=len)
    return ""


def _family(tool: str, tools: Sequence[str]) -> str:
    """Return the name to count a tool under: its program, unless the default tool is of that program too."""
    program = tool.split()[0]
    return tool if program == tools[0].split()[0] else program
