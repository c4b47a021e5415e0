"""A superseded note is renewed, and what is outdated ranks below its successor."""

import pytest

from tests.doctor_support import findings

OLD, NEW = "The kiln controller uses port 8080", "The kiln controller uses port 9090"
SHELF = "memory/knowledge"


def note(title, body, day="2026-01-05", more=""):
    return f"---\ntitle: {title}\ntype: reference\ncreated: {day}\n{more}---\n\n{body}\n"


def paths(project, query):
    return [hit["path"].rpartition("/")[2] for hit in project.json("search", query)]


@pytest.mark.parametrize("to", [[], ["--to", "notes"]])
@pytest.mark.parametrize(
    ("stem", "title", "renewed"),
    [
        ("the-kiln-controller-uses-port-8080", OLD, "the-kiln-controller-uses-port-9090"),
        ("port-8080", "Port 8080", "the-kiln-controller-uses-port-9090"),
        ("2026-01-05-port", "Port", "the-kiln-controller-uses-port-9090"),
        ("controller-port", "Controller port", "controller-port"),
    ],
)
def test_the_dates_are_renewed_and_so_is_a_name_that_told_the_old_thing(project, to, stem, title, renewed):
    project.write(f"{SHELF}/{stem}.md", note(title, OLD, more="description: It is on 8080\n"))
    project.write(f"{SHELF}/app.md", note("App", f"It needs [[{stem}]]. See [this]({stem}.md)."))
    before = project.state()

    project.run("remember", NEW, *to, "--supersede", "--yes")

    page = project.memory.find(f"{SHELF}/{renewed}.md").page
    assert [page.meta[key] for key in ("created", "updated", "description")] == ["2026-03-04", "2026-03-04", NEW]
    assert "8080" not in page.meta["title"] and len(project.names(f"{SHELF}/*")) == 2
    assert f"[[{renewed}]]. See [this]({renewed}.md)" in project.read(f"{SHELF}/app.md")
    assert findings(project, "link") == []
    project.run("undo", "--yes")
    assert project.state() == before


def test_a_note_that_says_more_keeps_the_day_it_was_made(project):
    project.write(f"{SHELF}/wiring.md", note("Wiring", f"- The probe is type K\n- {OLD}"))
    project.run("remember", NEW, "--supersede", "--yes")
    meta = project.memory.find(f"{SHELF}/wiring.md").page.meta
    assert [meta[key] for key in ("title", "created", "updated")] == ["Wiring", "2026-01-05", "2026-03-04"]


def test_a_later_wording_ranks_first_unless_the_query_asks_for_the_earlier(project):
    project.write(f"{SHELF}/old.md", note("Snapshots hold three shelves", "Snapshots hold three shelves"))
    project.write(f"{SHELF}/new.md", note("Change", "Snapshots now hold five shelves", "2026-02-20"))
    project.write(f"{SHELF}/other.md", note("Wax", "Wax the shelves, and take snapshots of each crack", "2026-03-01"))
    assert paths(project, "snapshots hold shelves")[:2] == ["new.md", "old.md"]
    assert paths(project, "snapshots three shelves")[0] == "old.md"


@pytest.mark.parametrize("mark", ["status: superseded\n", "superseded_by: new\n"])
def test_a_superseded_note_follows_its_successor_however_well_it_matches(project, mark):
    project.write(f"{SHELF}/old.md", note("Gas burner schedule", "The gas burner schedule is weekly", more=mark))
    project.write(f"{SHELF}/new.md", note("Electric", "We went electric, so there is no burner any more."))
    hits = project.json("search", "gas burner schedule weekly")
    assert [hit["path"] for hit in hits] == [f"{SHELF}/new.md", f"{SHELF}/old.md"]
    assert hits[0]["score"] >= hits[1]["score"]


def test_the_record_of_a_superseded_fact_follows_the_fact_even_by_the_old_value(project):
    project.write("facts/stack.md", f"- {OLD}\n")
    project.run("remember", NEW, "--supersede", "--yes")
    assert paths(project, "port 8080") == ["stack.md", "superseded.md"]
