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
