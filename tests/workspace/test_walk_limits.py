from lamina.core.layers.memory import Memory
from lamina.core.limits import CONFIG_BYTES, MEMORY_FOLDER_DEPTH


def test_a_memory_folder_that_is_too_deep_is_named(project):
    deepest = "memory/" + "a/" * (MEMORY_FOLDER_DEPTH - 1)
    project.write(f"{deepest}read.md")
    project.write(f"{deepest}b/unread.md")
    memory = Memory(project.workspace)
    assert [file.name for file in memory.files()] == [f"{deepest}read.md"]
    assert [(notice.path, "folders deep" in notice.message) for notice in memory.notices()] == [(f"{deepest}b", True)]


def test_an_enormous_gitignore_counts_as_it_does_for_git(project):
    project.write(".gitignore", "api\n" * (CONFIG_BYTES // 4 + 1))
    project.write("api/CLAUDE.md")
    project.write("web/CLAUDE.md")
    assert project.layers() == {"web/CLAUDE.md": "rules"}
