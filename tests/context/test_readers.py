from tests.tui.driver import in_the_app, opened


@in_the_app
async def test_codex_is_among_the_readers_once_it_is_connected(project):
    project.write("STATUS.md", "# Status\n\n## Next\n- Fire the kiln\n")
    project.write("CLAUDE.md", "- Stack the shelves crosswise.\n")
    project.run("connect", "--codex", "--yes")
    async with opened(project) as person:
        await person.press("c")
        assert "Codex · about" in person.screen and "Stack the shelves crosswise" in person.screen
        await person.press("tab")
        assert "A chat · about" in person.screen
        await person.press("tab")
        assert "Claude Code · about" in person.screen and "For Codex" in person.screen


@in_the_app
async def test_a_file_that_two_parts_cut_is_listed_once(project):
    lessons = "".join(
        f"- Never open kiln {number} while {'it is very hot and ' * 30}glowing.\n" for number in range(80)
    )
    project.write("HANDOFF.md", f"# Kiln\n\n## State\n\n{lessons.replace('Never', 'We')}\n## Gotchas\n\n{lessons}")
    assert [each["path"] for each in project.json("context")["omitted"]].count("HANDOFF.md") == 2
    async with opened(project) as person:
        await person.press("c")
        assert person.screen.count("│   HANDOFF.md") == 1
