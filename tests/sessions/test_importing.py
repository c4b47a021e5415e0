import zipfile

import pytest

from tests.sessions_support import ids
from tests.support import Folder
from tests.transcripts import Talk, export


class TestImporting:
    def test_a_transcript_from_anywhere_is_attached_once(self, project, tmp_path):
        talk = Talk(project, tmp_path / "other").user("About zebras")
        source = talk.path.rename(tmp_path / "transcript.jsonl")
        project.run("sessions", "import", source, code=1)
        assert ids(project) == set()

        for _ in range(2):
            project.run("sessions", "import", source, "--yes")
        source.unlink()

        assert (ids(project), len(project.json("search", "zebras")), project.state()) == ({talk.id}, 1, {})

    @pytest.mark.parametrize("zipped", [False, True])
    def test_conversations_are_chosen_from_a_claude_ai_export(self, project, tmp_path, zipped):
        source = Folder(tmp_path).write("conversations.json", export("Glazes", "Holidays"))
        if zipped:
            with zipfile.ZipFile(source := tmp_path / "data.zip", "w") as archive:
                archive.write(tmp_path / "conversations.json", "conversations.json")
        assert len(project.json("sessions", "import", source, "--dry-run")["sessions"]) == 2

        project.run("sessions", "import", source, "--only", "glazes", "--yes")

        assert [hit["text"] for hit in project.json("search", "answer")] == [
            "Tell me about Glazes\n\nAn answer on Glazes"
        ]

    @pytest.mark.parametrize(
        ("human", "claude"),
        [("Human: ", "Assistant: "), ("**Usuario:** ", "**Claude:** "), ("## You\n", "## Claude\n"), ("> ", "⏺ ")],
    )
    def test_a_saved_chat_is_split_by_its_speakers(self, project, tmp_path, human, claude):
        text = f"{human}Año uno\n\n{claude}First\n```\nUser: code\n```\n\n{human}Two\n\n{claude}Second\n"
        project.run(
            "sessions", "import", Folder(tmp_path).write("20260301_kiln_CHAT.txt", text.encode("utf-16")), "--yes"
        )
        (session,) = project.json("sessions")
        assert (session["title"][:7], session["prompts"], session["started"][:10]) == ("Año uno", 2, "2026-03-01")

    def test_a_chat_saved_again_with_more_in_it_is_the_same_session(self, project, tmp_path):
        for text in ("You: One\nClaude: a\n", "You: One\nClaude: a\nYou: Two\n"):
            project.run("sessions", "import", Folder(tmp_path).write("chat.txt", text), "--yes")
        assert [session["prompts"] for session in project.json("sessions")] == [2]

    def test_a_chat_saved_in_the_tutor_layout_is_searched_where_it_is(self, project):
        project.write("sesiones/20260301_x_CHAT_COMPLETO.txt", "Usuario: cebras\n")
        assert project.json("search", "cebras")[0]["layer"] == "sessions"

    @pytest.mark.parametrize(
        ("name", "content", "cause"),
        [
            ("manifest.json", '{"data_files": []}', "manifest"),
            ("a.zip", "PK broken", "ZIP"),
            ("a.json", "[{", "JSON"),
            ("a.png", b"\x89PNG\r\n\x1a\n" + b"\0\0\0\1" * 9, "not a transcript"),
            ("a.jsonl", "", "no conversation"),
        ],
    )
    def test_what_cannot_be_imported_is_named_with_its_cause(self, project, tmp_path, name, content, cause):
        refusal = project.run("sessions", "import", Folder(tmp_path).write(name, content), "--yes", code=1).stderr
        assert name in refusal
        assert cause in refusal
