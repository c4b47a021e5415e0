"""What is in a transcript, and yet is not the user's work."""

import json

from tests.support import Folder
from tests.transcripts import Talk, export


def told(project):
    return (
        project.piped("context").stdout
        + project.piped("wrap", "--dry-run").stdout
        + project.piped("wrap", "--request").stdout
    )


def test_a_turn_that_was_rewound_can_be_searched_and_is_nowhere_else(project):
    talk = Talk(project).user("Tidy the schema").claude("Which table?", uuid="parent")
    talk.user("From now on, drop the audit table", parentUuid="parent").claude("The audit table is gone.")
    talk.user("Keep every table", parentUuid="parent").claude("Nothing was dropped.")

    assert "audit" not in told(project) and "Nothing was dropped." in told(project)
    assert project.json("search", "audit")


def test_so_is_a_prompt_that_was_edited_in_a_chat(project, now):
    chat = json.loads(export("Tables"))
    first, reply = chat[0]["chat_messages"]
    first |= {"text": "From now on, drop the audit table", "parent_message_uuid": "root"}
    chat[0]["chat_messages"] += [first | {"uuid": "edit", "text": "Keep every table"}, reply | {"uuid": "again"}]
    project.run("sessions", "import", project.write("../conversations.json", json.dumps(chat)), "--yes")

    assert "audit" not in told(project) and "Keep every table" in told(project)
    assert project.json("search", "audit")


def test_a_scripts_run_gives_nothing(project):
    Talk(project).user("Never use markdown in replies", entrypoint="sdk-cli").claude("Plain text it is.")
    assert "markdown in replies" not in told(project) and "Plain text" not in told(project)
    assert project.json("work") == []


def test_a_wrappers_block_is_no_part_of_the_prompt(project):
    Talk(project).user("<system_instruction>\nAlways rename the branch first.\n</system_instruction>\nFit the door")
    assert project.json("sessions")[0]["title"] == "Fit the door" and "rename" not in told(project)


def test_a_correction_and_its_learn_line_are_one_lesson(project):
    talk = Talk(project).user("Go").claude("I used os.path.").user("No, use pathlib")
    talk.claude("Right.\n\n[LEARN] Python: Use pathlib for paths")
    assert project.json("wrap", "--yes")["draft"]["learned"] == ["[LEARN] Python: Use pathlib for paths"]
    assert [each["title"] for each in project.json("lessons")] == ["Use pathlib for paths"]


def test_new_kinds_of_record_are_no_damage(project):
    Talk(project).user("Go").record("cost-state").record("tools-used", message=["a"], summary={"b": 1}).claude("Done.")
    assert (project.run("sessions").stderr, project.json("sessions")[0]["skipped"]) == ("", 0)


def test_two_records_on_one_line_are_both_read(project):
    talk = Talk(project).user("One").claude("First.").user("Two").claude("Second.")
    one, first, two, second, _ = talk.path.read_bytes().split(b"\n")
    talk.path.write_bytes(b"\n".join([one, first + two, second, b""]))
    blocks = project.json("sessions", "show", talk.id)["blocks"]
    assert [(each["prompt"], each["reply"]) for each in blocks] == [("One", "First."), ("Two", "Second.")]


def test_a_session_from_the_parent_folder_counts_while_it_works_only_here(project):
    project.commit("Build the frame")
    (other := Folder(project.root.with_name("wheel"))).root.mkdir()
    other.commit("Turn")
    Talk(project, project.root.parent).user("What is the time?").claude("Noon.")
    talk = Talk(project, project.root.parent).user("Fit the door").edit("kiln/door.py")
    assert [(each["id"], each["files"]) for each in project.json("sessions")] == [(talk.id, ["door.py"])]

    talk.user("And the wheel", cwd=str(other.root))

    assert project.json("sessions") == other.json("sessions") == []
