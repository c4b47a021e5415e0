"""With the real model. The tests that need it skip where it cannot be downloaded, except in CI."""

import os
import socket
import sqlite3
from contextlib import closing

import pytest
from mcp import Client

from lamina import open_workspace
from lamina.agent.server import build_server
from lamina.core.search import model_files, semantic
from lamina.core.search.index import Index
from lamina.core.search.meaning import SemanticRanker
from tests.claude_code import ask
from tests.support import tagged
from tests.transcripts import Talk
from tests.tui.driver import in_the_app as asynchronous

ON = "[search]\nsemantic = true\n"
NOTES = {
    "car": "The automobile would not start, so a mechanic replaced its battery.",
    "soup": "Simmer the lentils with garlic and onion for dinner.",
    "tax": "Send the quarterly invoices to the accountant.",
}


@pytest.fixture
def notes(project):
    for name, text in NOTES.items():
        project.write(f"memory/{name}.md", text)
    return project


def paths(project, *query):
    return [hit["path"] for hit in project.json("search", *query)]


def stored(project, shard="files"):
    files = list(project.workspace.cache.glob(f"vectors-{shard}-*.db"))
    if not files:
        return 0
    with closing(sqlite3.connect(files[0])) as db:
        return db.execute("SELECT count(*) FROM passages").fetchone()[0]


def test_a_paraphrase_with_no_word_in_common_is_found(notes, model):
    assert paths(notes, "vehicle repair") == []
    assert paths(notes, "vehicle repair", "--semantic") == ["memory/car.md"]
    assert open_workspace(notes.root).search("cooking a meal", semantic=True)[0].path == "memory/soup.md"
    assert NOTES["soup"] in notes.json("context", "--about", "cooking a meal", "--semantic", "--budget", 70)["text"]


def test_the_models_runtime_makes_no_device_id(notes, model, home, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    with notes.spawn("search", "--semantic", "vehicle repair", text=True) as process:
        assert process.communicate()[0]
    assert [path.name for path in home.iterdir()] == ["lamina"]


def test_the_setting_switches_it_on_and_the_flag_off(notes, model, user_config):
    user_config(ON)
    assert (paths(notes, "vehicle repair"), paths(notes, "vehicle repair", "--no-semantic")) == (["memory/car.md"], [])


@asynchronous
async def test_the_setting_holds_for_claude_too_who_still_gets_nothing_private(notes, model, user_config):
    notes.write("memory/van.md", tagged("PRIVATE", "The garage mended the van's engine."))
    user_config(ON)
    async with Client(build_server(notes.workspace)) as client:
        found = await ask(client, "search", query="vehicle repair")
        context = await ask(client, "context", about="cooking a meal", budget=70)
    assert NOTES["car"] in found and "garage" not in found and NOTES["soup"] in context


def test_the_weights_decide_between_the_word_and_the_meaning(notes, model, user_config):
    notes.write("memory/word.md", "Git is the vehicle for our release notes.")
    firsts = []
    for keyword, meaning in ((1, 0.1), (0, 1)):
        user_config(f"{ON}keyword_weight = {keyword}\nsemantic_weight = {meaning}\n")
        firsts.append(paths(notes, "vehicle breakdown garage engine")[0])
    assert firsts == ["memory/word.md", "memory/car.md"]


def test_filters_layers_and_secrets_hold_for_what_is_found_by_meaning(notes, model):
    notes.write("facts/car.md", NOTES["car"])
    notes.write(".lamina/archive/car.md", NOTES["car"])
    notes.write("memory/safe.md", tagged("SECRET", NOTES["car"], title="Zq"))
    assert paths(notes, "vehicle repair", "--semantic") == ["facts/car.md", "memory/car.md", ".lamina/archive/car.md"]
    assert paths(notes, "vehicle repair layer:archive", "--semantic") == [".lamina/archive/car.md"]


def test_vectors_are_built_once_with_progress_and_only_for_new_text(notes, model):
    def built():
        steps = []
        (index := Index(notes.workspace)).current(notes.memory)
        assert SemanticRanker(notes.workspace).build([index], lambda *step: steps.append(step)) == 0
        return steps[-1:]

    assert (built(), built()) == ([(3, 3)], [])
    (notes.root / "memory/car.md").rename(notes.root / "memory/van.md")
    notes.write("memory/tax.md", "Other words")
    assert (built(), stored(notes)) == ([(1, 1)], 3)


def test_a_search_that_only_the_setting_asked_for_leaves_the_rest_for_later(project, model, user_config, monkeypatch):
    monkeypatch.setattr(semantic, "_SECONDS_UNASKED", 0)
    user_config(ON)
    for number in range(20):
        project.write(f"memory/{number}.md", f"Zebra number {number}")
    result = project.run("search", "zebra", "--limit", 30)
    assert (result.stdout.count("memory/"), "without vectors yet: 4" in result.stderr) == (20, True)


def test_vectors_go_with_their_text_even_when_semantic_search_is_off(notes, model):
    talk = Talk(notes).user("About zebras")
    notes.run("search", "x", "--semantic")
    assert (stored(notes), stored(notes, "talk")) == (3, 1)
    (notes.root / "memory/car.md").unlink()
    notes.run("search", "x")
    notes.run("sessions", "forget", talk.id, "--yes")
    assert (stored(notes), stored(notes, "talk")) == (2, 0)


def test_damaged_vectors_are_built_again(notes, model):
    notes.run("search", "x", "--semantic")
    next(notes.workspace.cache.glob("vectors-*.db")).write_bytes(b"junk" * 300)
    assert (paths(notes, "vehicle repair", "--semantic"), stored(notes)) == (["memory/car.md"], 3)


def test_the_model_may_be_in_a_folder_of_the_users_choice(notes, downloaded_model, user_config):
    user_config(f'[search]\nmodel_folder = "{next(downloaded_model.iterdir())}"\n')
    assert paths(notes, "vehicle repair", "--semantic") == ["memory/car.md"]
    assert not (notes.workspace.homes.cache / "models").exists()


def test_a_workspace_can_neither_switch_it_on_nor_name_a_model(notes):
    notes.write(".lamina/config.toml", f'{ON}model_folder = "model"\n')
    assert notes.workspace.user_config.search.model_folder is None
    assert notes.run("search", "lentils").stderr == ""
    assert "search is not a workspace setting" in str(notes.memory.notices())


def test_the_setting_alone_downloads_nothing_and_search_still_answers(notes, user_config):
    user_config(ON)
    result = notes.run("search", "lentils")
    assert ("memory/soup.md" in result.stdout, "by keyword only" in result.stderr) == (True, True)
    assert not (notes.workspace.homes.cache / "models").exists()


def test_without_the_extra_the_message_says_how_to_get_it(notes, monkeypatch):
    monkeypatch.setattr(model_files, "_LIBRARIES", ("a_library_that_is_not_installed",))
    complaint = notes.run("search", "x", "--semantic", code=1).stderr
    assert ("lamina[semantic]" in complaint, "pip install" in complaint) == (True, True)


@pytest.mark.skipif(not model_files.has_extra(), reason="needs lamina[semantic]")
class TestTrouble:
    def test_offline_the_message_names_the_way_round(self, notes):
        with socket.socket() as deaf:  # bound but not listening, so it refuses
            deaf.bind(("127.0.0.1", 0))
            offline = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
            process = notes.spawn("search", "x", "--semantic", env=offline, text=True)
            complaint = process.communicate()[1]
        assert (process.returncode, len(complaint.splitlines())) == (1, 2)
        assert ("could not be downloaded" in complaint, "model_folder" in complaint) == (True, True)

    @pytest.mark.parametrize(
        ("files", "message"), [([], "holds no model"), (["model.onnx", "tokenizer.json"], "cannot be loaded")]
    )
    def test_a_folder_without_a_working_model_is_named(self, notes, user_config, tmp_path, files, message):
        user_config(f'[search]\nmodel_folder = "{tmp_path}"\n')
        for name in files:
            (tmp_path / name).write_text("junk")
        assert message in notes.run("search", "x", "--semantic", code=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        'semantic = "yes"',
        "semantic_weight = 2",
        "keyword_weight = nan",
        'model = "../x"',
        "model_folder = 3",
        "nope = 1",
        "keyword_weight = 0\nsemantic_weight = 0",
    ],
)
def test_a_wrong_setting_is_a_warning_and_the_default_applies(project, user_config, line):
    defaults = project.workspace.user_config.search
    user_config(f"[search]\n{line}\n")
    (notice,) = project.workspace.user_config.notices
    assert (notice.message.startswith("search."), project.workspace.user_config.search) == (True, defaults)
