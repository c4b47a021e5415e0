"""The files that instincts evolve into: a skill, a command or an agent."""

from collections.abc import Sequence
from pathlib import Path

from lamina.core.layers.skill import inert, uploadable
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.text.words import plain, shorten, slug

FORMS = ("skill", "command", "agent")
_FOLDERS = {"skill": "skills", "command": "commands", "agent": "agents"}
_SUBSTITUTED = regex(r"\$(?=ARGUMENTS|\d|\{CLAUDE_)")
_INCLUDES_A_FILE = regex(r"(?<!\S)@(?=[~./]|[\w-]+\.\w)")
_DESCRIPTION = 200


def evolved_path(form: str, title: str) -> str:
    """Return the path under `.claude/` for a new skill, command or agent with this title."""
    name = uploadable(slug(title)) or "habits"
    return f".claude/{_FOLDERS[form]}/{name}" + ("/SKILL.md" if form == "skill" else ".md")


def evolved_form_of(name: str) -> str | None:
    """Return "skill", "command" or "agent" if Claude Code takes the file for one, or else None."""
    if name.lower().rpartition("/")[2] == "skill.md":
        return "skill"
    return next((form for form in ("command", "agent") if f"/.claude/{_FOLDERS[form]}/" in f"/{name.lower()}"), None)


def defused(text: str) -> str:
    """Disarm what Claude Code would run or expand in generated text: commands, $ARGUMENTS and @files."""
    return _INCLUDES_A_FILE.sub("@ ", _SUBSTITUTED.sub("$ ", inert(text)))


def new_evolved_file(form: str, path: Path, title: str, rules: Sequence[str]) -> str:
    """Return the header and opening of a new skill, command or agent. It grants no tools and names no hooks."""
    name, title = path.parent.name if form == "skill" else path.stem, defused(plain(title)) or "Habits"
    triggers = dict.fromkeys(plain(rule).partition(", ")[0] for rule in rules if ", " in rule)
    occasions = "; ".join(trigger[0].lower() + trigger[1:] for trigger in triggers if trigger)
    description = f"{title} learned in this project. Use for such work{', and ' if occasions else ''}{occasions}"
    description = shorten(defused(description).replace("<", "").replace(">", ""), _DESCRIPTION - 1).rstrip(".") + "."
    header = {"description": description} if form == "command" else {"name": name, "description": description}
    opening = {
        "skill": "These habits showed again and again in this project's sessions.",
        "command": "Go through these steps, wherever they apply to the work at hand.",
        "agent": "You get this project's failing commands to work. Try the known fixes first, and report what you did.",
    }[form]
    return join_lines([*header_lines(header), "", f"# {title}", "", opening])
