import sqlite3
from contextlib import closing

import pytest

from tests.notes_support import holding
from tests.support import Folder
from tests.tui.driver import NARROW, in_the_app, opened

FIRST_COLUMNS = (
    "id INTEGER PRIMARY KEY AUTOINCREMENT, content_hash TEXT UNIQUE NOT NULL, content TEXT NOT NULL, tags TEXT, "
    "memory_type TEXT, metadata TEXT, created_at REAL, updated_at REAL, created_at_iso TEXT, updated_at_iso TEXT"
)


def insert(database, content, **fields):
    row = {"content": content, "content_hash": content, "created_at": 1767268800.0, **fields}
    database.execute(f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


@pytest.fixture
def path(home):
    (home / "my store #1").mkdir()
    return home / "my store #1" / "sqlite_vec.db"


@pytest.fixture
def service(path):
    """A store that is in use: all of it is still in the WAL, and its vector table needs a missing extension."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            CREATE TABLE memories ({FIRST_COLUMNS}, deleted_at REAL DEFAULT NULL, superseded_by TEXT);
            PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES ('table', 'memory_embeddings', 'memory_embeddings', 0,
                'CREATE VIRTUAL TABLE memory_embeddings USING vec0(content_embedding FLOAT[384])');
        """)
        insert(database, "Bisque runs on Mondays", tags="kiln,schedule", memory_type="project")
        yield database


def test_a_running_store_is_imported_and_left_as_it_was(project, home, service, path):
    insert(service, "The wheel is from zanzibar", deleted_at=1767268900.0)
    insert(service, "Glaze comes from Leeds", superseded_by="abc")
    insert(service, "My rent is overdue", metadata='{"sensitivity": "private"}')
    before = Folder(path.parent).state()

    project.run("remember", "--from", path, "--yes")

    note = project.read("memory/project/bisque-runs-on-mondays.md")
    assert "created: 2026-01-01" in note and "kiln, schedule" in note
    assert not holding("zanzibar", project.root, home / "lamina")
    assert [each.parent.name for each in holding("leeds", project.root)] == ["archive"]
    assert not holding("overdue", project.root) and holding("overdue", project.workspace.private_notes)
    assert Folder(path.parent).state() == before and "sqlite_vec.db-wal" in before


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_stopped_store_of_an_older_version_gains_no_file_beside_it(project, path, is_piped):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(f"PRAGMA journal_mode = WAL; CREATE TABLE memories ({FIRST_COLUMNS})")
        insert(database, "Bisque runs on Mondays")
    project.run("remember", "--from", "-" if is_piped else path, "--yes", input=path.read_bytes())
    assert "Mondays" in project.read("memory/knowledge/bisque-runs-on-mondays.md")
    assert Folder(path.parent).names() == ["sqlite_vec.db"]


@pytest.mark.parametrize(
    ("made_of", "cause"),
    [
        ("CREATE TABLE cookies (name)", "it has no `memories` table"),
        ("CREATE VIEW memories AS SELECT 'a' AS content, 'b' AS content_hash", "it has no `memories` table"),
        ("CREATE TABLE memories (photo)", "lacks `content`"),
        (f"CREATE TABLE memories ({FIRST_COLUMNS})", "holds no memories"),
        (b"SQLite format 3\0" + b"\xff" * 500, "not a database"),
        (b"\x89PNG" * 300, "not a database"),
    ],
    ids=["foreign", "a view", "other columns", "empty", "damaged", "a picture"],
)
def test_a_bad_database_is_named_with_the_cause(project, path, made_of, cause):
    if isinstance(made_of, bytes):
        path.write_bytes(made_of)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(made_of)
    said = project.run("remember", "--from", path, "--yes", code=1).output
    assert "sqlite_vec.db" in said and cause in said and not project.names()


@pytest.mark.slow
@in_the_app
async def test_the_app_imports_a_store(project, service, path):
    project.write("STATUS.md")
    async with opened(project, NARROW) as person:
        await person.press("N", "i")
        assert "JSON Lines or SQLite" in person.screen
        await person.type(str(path))
        await person.press("enter")
        assert "Bisque runs on Mondays" in person.screen
        await person.press("enter")
    assert "Mondays" in project.read("memory/project/bisque-runs-on-mondays.md")
