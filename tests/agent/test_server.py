import re
import sys

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from lamina.agent.server import build_server
from lamina.core.connect.plugin import READING_TOOLS
from lamina.core.text.tokens import estimate
from tests.claude_code import ask, mcp_client
from tests.support import KEY, SESSION, Folder, tagged
from tests.transcripts import Talk
from tests.tui.driver import in_the_app as asynchronous


def in_process(project):
    return Client(build_server(project.workspace))


def memory_of(project):
    return {name: content for name, content in project.state().items() if not name.startswith(".lamina")}


@pytest.mark.slow
@asynchronous
async def test_the_official_client_drives_every_tool_through_the_entry_that_connect_wrote(kiln):
    kiln.write("facts/stack.md", "# Stack\n\n- The database listens on port 5432\n")
    before = memory_of(kiln)

    async with mcp_client(kiln, LC_ALL="C", PYTHONIOENCODING="cp1252") as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {
            "search",
            "read",
            "context",
            "propose",
            "propose_note",
            "wrap_up_request",
            "propose_wrap_up",
            "review_request",
            "propose_review",
        }
        assert "### facts/stack.md:3" in await ask(client, "search", query="database port")
        assert "port 5432" in await ask(client, "read", path="facts/stack.md:3")
        assert "Calibrate the thermocouple" in await ask(client, "context")
        clash = await ask(client, "propose", text="The database listens on port 5433")
        place = await ask(client, "propose", text="We ship to Đà Nẵng ★")
        assert "Đà Nẵng ★" in await ask(client, "read", path=place["path"])
        assert "Calibrate the thermocouple" in await ask(client, "wrap_up_request")
        draft = await ask(client, "propose_wrap_up", text=SESSION)

    assert [(each["check"], each["path"], each["line"]) for each in clash["conflicts"]] == [
        ("contradiction", "facts/stack.md", 3)
    ]
    assert "We ship to Đà Nẵng ★" in kiln.read(place["path"]) and "Kiln timer" in kiln.read(draft["path"])
    assert memory_of(kiln) == before
    assert ".lamina" not in kiln.git("status", "--porcelain")


@pytest.mark.slow
def test_the_server_ends_when_its_input_closes(kiln):
    with kiln.spawn("mcp") as process:
        assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == 0


@asynchronous
async def test_no_tool_hands_over_what_claude_may_not_have(kiln, tmp_path):
    hidden = {
        "facts/pay.md": "SENSITIVE",
        "facts/health.md": "PRIVATE",
        "facts/vault.md": "SECRET",
        "facts/odd.md": "whatever",
    }
    for name, level in hidden.items():
        kiln.write(name, tagged(level, "The glaze budget is zanzibar", title="zanzibar"))
    kiln.write("CLAUDE.local.md", "- The glaze budget is zanzibar\n")
    kiln.write(".env", "zanzibar\n")
    (tmp_path / "outside.md").write_text("The glaze budget is zanzibar\n")
    (kiln.root / "facts" / "link.md").symlink_to(tmp_path / "outside.md")
    kiln.write("facts/open.md", f"- The glaze supplier's key is {KEY}\n")
    talk = (
        Talk(kiln)
        .user("Which glaze crazes?")
        .claude("The celadon.")
        .user("What is the glaze budget?")
        .tool("Read", file_path=str(kiln.root / "facts/pay.md"))
        .claude("It is zanzibar.")
    )

    async with in_process(kiln) as client:
        replies = [
            await ask(client, "search", query="glaze budget"),
            await ask(client, "search", query="zanzibaar"),
            await ask(client, "search", query="glaze", layer="personal"),
            await ask(client, "context", about="glaze budget"),
            await ask(client, "read", path="facts/open.md"),
            await ask(client, "read", path=f"session:{talk.id[:8]}#1"),
            await ask(client, "read", path=f"session:{talk.id[:8]}#2", fails=True),
            str(await ask(client, "propose", text="The glaze budget is unknown", to="personal")),
        ]
        for path in (
            *hidden,
            "CLAUDE.local.md",
            ".env",
            "facts/link.md",
            "../outside.md",
            str(tmp_path / "outside.md"),
            "a\0b",
        ):
            replies.append(await ask(client, "read", path=path, fails=True))

    assert f"session:{talk.id[:8]}#1" in replies[0] and "celadon" in replies[5] and "[masked]" in replies[4]
    assert not any("zanzibar" in reply or KEY in reply for reply in replies)


@asynchronous
async def test_replies_are_bounded_and_a_long_file_is_read_in_pages(kiln):
    kiln.write("facts/log.md", "".join(f"- Firing {number} went well\n" for number in range(3_000)) + "釉" * 50_000)
    for number in range(30):
        kiln.write(f"facts/glaze-{number}.md", f"glaze {number} " + "釉 firing " * 900)

    async with in_process(kiln) as client:
        pages = [await ask(client, "read", path="facts/log.md")]
        while more := re.search(r"line=(\d+)", pages[-1]):
            pages.append(await ask(client, "read", path="facts/log.md", line=int(more[1])))
        others = [await ask(client, "search", query="firing", limit=999), await ask(client, "context", budget=10**9)]
        assert "no layer called" in await ask(client, "search", query="x", layer="nope", fails=True)
        assert "Nothing" in await ask(client, "search", query='("')

    assert "".join(pages).count("went well") == 3_000 and "more characters" in pages[-1]
    assert max(map(estimate, [*pages, *others])) <= 8_000


@asynchronous
async def test_a_proposal_that_is_not_saved_says_so(kiln):
    async with in_process(kiln) as client:
        assert "empty" in await ask(client, "propose", text=" ", fails=True)
        assert "8,000" in await ask(client, "propose", text="x " * 9_000, fails=True)
        assert "PRIVATE" in await ask(client, "propose", text=tagged("PRIVATE", "Pay"), fails=True)
        assert "headings" in await ask(client, "propose_wrap_up", text="We did things.", fails=True)
        await ask(client, "propose", text="Fine", to="../../.bashrc", fails=True)
        kiln.run("disconnect", "--yes")
        assert "lamina connect" in await ask(client, "propose", text="Fire on Mondays", fails=True)
        assert "cone 6" in await ask(client, "search", query="cone")
    assert not (kiln.root / ".lamina").exists()


@pytest.mark.slow
@asynchronous
async def test_http_serves_only_requests_with_the_token_a_known_host_and_a_small_body(kiln):
    with kiln.spawn("mcp", "--http", "--port", "0", "--allow-host", "studio.example", text=True) as process:
        try:
            url, token = process.stderr.readline().split()[-1], process.stderr.readline().split()[-1]
            port, signed = re.search(r":(\d+)/", url)[1], {"Authorization": f"Bearer {token}"}
            url = f"http://127.0.0.1:{port}/mcp"
            async with httpx2.AsyncClient(headers=signed, trust_env=False, timeout=30) as http:
                async with Client(streamable_http_client(url, http_client=http)) as client:
                    assert "cone 6" in await ask(client, "search", query="cone")
                    saved = await ask(client, "propose", text="We ship to Đà Nẵng ★")

                async def status(headers, padding=""):
                    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"_meta": {"pad": padding}}}
                    return (
                        await http.post(url, json=ping, headers={"Accept": "application/json"} | headers)
                    ).status_code

                assert await status({"Host": f"studio.example:{port}"}) == 200
                assert [await status({"Authorization": each}) for each in ("", "Bearer", "Bearer wrong", token)] == [
                    401
                ] * 4
                assert await status({"Origin": "https://pages.example"}) == 403
                assert await status({"Host": "pages.example"}) == 421
                assert await status({}, "x" * 600_000) == 413
            assert f"port {port}" in kiln.run("mcp", "--http", "--port", port, code=1).stderr
        finally:
            process.terminate()
            process.wait(timeout=10)
    assert "Đà Nẵng ★" in kiln.read(saved["path"])
    assert (kiln.workspace.data / "mcp-token.json").stat().st_mode & 0o077 == 0


def test_the_token_lasts_until_it_is_renewed_and_a_weak_one_is_refused(kiln, monkeypatch):
    from lamina.agent.server.http import token_for

    assert token_for(kiln.workspace) == token_for(kiln.workspace) != token_for(kiln.workspace, renew=True)
    monkeypatch.setenv("LAMINA_MCP_TOKEN", "short")
    assert "at least 16" in kiln.run("mcp", "--http", "--port", "0", code=1).stderr


@asynchronous
async def test_search_says_when_it_ignored_a_filter(kiln):
    async with in_process(kiln) as client:
        assert "banana" in await ask(client, "search", query="since:banana thermocouple")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@asynchronous
async def test_a_conflict_with_a_file_whose_name_is_not_utf8_is_reported(kiln):
    kiln.write("facts/caf\udce9.md", "- The database listens on port 5432\n")
    async with in_process(kiln) as client:
        clash = await ask(client, "propose", text="The database listens on port 5433")
    assert [each["path"] for each in clash["conflicts"]] == ["facts/caf\ufffd.md"]


@pytest.mark.slow
@pytest.mark.parametrize("on_the_same_port", [True, False])
def test_a_new_token_locks_the_old_one_out_of_a_running_server(kiln, on_the_same_port):
    def status(token):
        headers = {"Accept": "application/json", "Authorization": f"Bearer {token}"}
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        return httpx2.post(url, json=ping, headers=headers, trust_env=False, timeout=30).status_code

    with kiln.spawn("mcp", "--http", "--port", "0", text=True) as first:
        try:
            url, old = first.stderr.readline().split()[-1], first.stderr.readline().split()[-1]
            assert status(old) == 200
            port = re.search(r":(\d+)/", url)[1] if on_the_same_port else "0"
            with kiln.spawn("mcp", "--http", "--new-token", "--port", port, text=True) as second:
                new = next(line for line in second.stderr if line.startswith("Token: ")).split()[-1]
                second.terminate()
            assert (status(old), status(new)) == (401, 200)
            (kiln.workspace.data / "mcp-token.json").unlink()
            assert (status(new), status("None")) == (401, 401)
        finally:
            first.terminate()


@asynchronous
async def test_the_plugins_server_has_tools_only_once_connected_and_those_that_read_are_allowed(kiln, tmp_path):
    (tmp_path / "studio").mkdir()
    async with mcp_client(Folder(tmp_path / "studio")) as client:
        assert (await client.list_tools()).tools == []

    async with in_process(kiln) as client:
        reading = {tool.name for tool in (await client.list_tools()).tools if tool.annotations.read_only_hint}
    assert reading == set(READING_TOOLS)
