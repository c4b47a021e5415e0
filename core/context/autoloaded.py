"""The files that Claude Code loads by itself at the start of a session, which a context for it need not repeat."""

from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import MAIN_FILES, loaded_at_start, with_their_imports
from lamina.core.workspace.layer import Layer


@once
def loaded_by_claude_code(memory: Memory) -> frozenset[str]:
    """The main instructions, the rules that hold for every path, the personal ones, and what all those import."""
    files = [*memory.files(Layer.RULES), *memory.files(Layer.PERSONAL)]
    rule_folders = (".claude/rules/", f"{(memory.workspace.homes.claude / 'rules').as_posix()}/")
    # Any of the main files, even the personal one, switches AGENTS.md off unless it imports that.
    has_a_main_file = any(file.name.lower() in MAIN_FILES for file in files)
    found = [each for each in loaded_at_start(memory) if not has_a_main_file or each.name.lower() != "agents.md"]
    for file in files:
        is_own = file.outside and file.path.name.lower() in ("claude.md", "memory.md")
        is_unscoped_rule = file.name.startswith(rule_folders) and "paths" not in memory.read(file).page.meta
        if file.name.lower() in MAIN_FILES or is_own or is_unscoped_rule:
            found.append(memory.read(file))
    return frozenset(document.name for document in with_their_imports(memory, found))
