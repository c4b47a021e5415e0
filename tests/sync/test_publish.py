import json
import subprocess

import pytest

from tests.machines import all_objects
from tests.support import KEY, Folder, tagged

GUIDE = "memory/knowledge/glazes.md"


@pytest.fixture
def public(project):
    return Folder(project.root.with_name("public"))


@pytest.fixture
def publish(project, public):
    project.write(GUIDE, tagged("PUBLIC", "Fire slowly.", "Glazes"))
    return lambda *options, code=0: project.json("publish", public.root, "--yes", *options, code=code)


@pytest.fixture
def push(publish, public, remote):
    publish()
    public.git("remote", "add", "origin", str(remote.root))
    command = ["git", "push", "--follow-tags", "origin", "HEAD"]
    return lambda: subprocess.run(command, cwd=public.root, capture_output=True, text=True)


def commit(folder, name, text, message="By hand"):
    folder.write(name, text)
    folder.git("add", "--force", name)
    folder.git("commit", "--quiet", "--message", message)


def test_only_public_files_are_published_in_the_same_shape(project, public, publish):
    project.write("facts/stack.md", tagged("public # for the blog", "- Python\n").replace("\n", "\r\n"))
    for level in ("INTERNAL", "SENSITIVE", "PRIVATE", "SECRET", "PUBLIK"):
        project.write(f"memory/project/zebra/{level}.md", tagged(level, "zebra", f"Zebra {level}"))
    project.write("memory/untagged.md", "zebra")
    for name in ("CLAUDE.local.md", "README.md", "memory/knowledge/glazes (conflicted copy 2026-03-01).md"):
        project.write(name, tagged("PUBLIC", "zebra"))
    before = project.state()

    result = publish()

    assert public.git("ls-files").split() == ["facts/stack.md", GUIDE]
    assert [public.read(name) == project.read(name) for name in ("facts/stack.md", GUIDE)] == [True, True]
    assert [change["path"] for change in result["changes"]] == [
        str(public.root / name) for name in ("facts/stack.md", GUIDE)
    ]
    assert b"zebra" not in all_objects(public.root).lower()
    assert project.state() == before
    assert not project.json("publish")["applied"]


def test_nothing_is_created_unapproved(project, public, publish):
    assert project.json("publish", public.root, "--dry-run")["changes"]
    project.run("publish", public.root, code=1)
    project.run("publish", code=2)
    assert not public.root.exists()


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("See [[zebra-deal]] and [[glazes]].", "See (unpublished) and [[glazes]]."),
        ("See [[user/zebra-deal#terms|the okapi]], ![[okapi-to-do]].", "See (unpublished), (unpublished)."),
        ("See [the okapi](../user/zebra-deal.md#terms) or [this](glazes.md).", "See (unpublished) or [this](glazes.md)."),
        ("See [the\nokapi](<../user/okapi plan.md> 'x') too.", "See (unpublished)\n(unpublished) too."),
        ("See [the okapi][1].\n\n[1]: ../user/zebra-deal.md", "See (unpublished).\n"),
        ('See <a href="../user/zebra-deal.md">okapi</a>, @memory/user/zebra-deal.md', "See (unpublished), (unpublished)"),
        ("- [Okapi](../user/zebra-deal.md) — okapi\n  more okapi\n- [Glazes](glazes.md)", "- [Glazes](glazes.md)"),
        ("| a | b |\n|---|---|\n| **[[zebra-deal]]** | okapi |", "| a | b |\n|---|---|"),
        ("As in the zebra  takeover, and `memory/user/zebra-deal.md`.", "As in the (unpublished), and `(unpublished)`."),
        ("It is under memory/project/quagga/ now. <!-- Quagga -->", "It is under (unpublished) now. <!-- (unpublished) -->"),
        ("Ver la operacio\u0301n ñu y 斑马计划的事。", "Ver la (unpublished) y (unpublished)的事。"),
        ("```\n[[ -f x ]] && a[[0]] f[0](x) [[zebra-deal]]\n```", "```\n[[ -f x ]] && a[[0]] f[0](x) (unpublished)\n```"),
        ("The status of `xs[[1]]`, [a site](https://example.com/a_(b)), [up](#top), CLAUDE.md, a zebra. Deal!", None),
    ],
)  # fmt: skip
def test_a_public_note_names_no_other(project, public, publish, written, published):
    project.write("memory/user/zebra-deal.md", tagged("PRIVATE", "x", "Zebra Takeover"))
    project.write("memory/project/quagga/goals.md", tagged("SECRET", "x", "Operación Ñu"))
    project.write("memory/plan.md", "# 斑马计划\n")
    project.write("memory/user/glazes.md", "# Mine\n")
    project.write("STATUS.md", "# Status\n")
    project.write("CLAUDE.md", "# Rules\n")
    project.write("memory/knowledge/more.md", tagged("PUBLIC", written, "More"))

    warnings = publish()["warnings"]

    assert public.read("memory/knowledge/more.md") == tagged("PUBLIC", published or written, "More")
    assert [each["check"] for each in warnings] == ["link"] * bool(published)


def test_an_index_loses_its_other_lines_and_their_headings(project, public, publish):
    project.write("memory/user/zebra.md", tagged("INTERNAL", "x", "Stripes"))
    kept = "# Index\n\n## Open\n\n- [Glazes](knowledge/glazes.md) — how\n"
    project.write("memory/MEMORY.md", tagged("PUBLIC", f"{kept}- About okapi: [[zebra]]\n\n## Okapi\n\n- [Stripes](user/zebra.md)\n\n## [[zebra]]\n\nAbout okapi."))  # fmt: skip
    project.write(
        "memory/new.md", "---\nsensitivity: PUBLIC\nsupersedes: zebra\nrelated:\n  - glazes\n  - zebra\n---\n"
    )

    publish()

    assert public.read("memory/MEMORY.md") == tagged("PUBLIC", kept)
    assert "zebra" not in public.read("memory/new.md")
    assert "  - glazes\n" in public.read("memory/new.md")


def test_a_note_that_stops_being_public_is_removed_with_a_warning(project, public, publish):
    project.write("facts/more.md", tagged("PUBLIC", "See [[glazes]].", "More"))
    publish()
    commit(public, "README.md", "Mine\n")
    public.write("LICENSE")
    public.git("add", "LICENSE")
    project.write(GUIDE, tagged("INTERNAL", "Fire slowly.", "Glazes"))

    warnings = publish()["warnings"]

    assert [each["path"] for each in warnings if "history still has it" in each["message"]] == [GUIDE]
    assert sorted(path.name for path in public.root.iterdir()) == [".git", "LICENSE", "README.md", "facts"]
    assert "glazes" not in public.read("facts/more.md")
    assert public.git("status", "--porcelain") == "A  LICENSE\n"


def test_a_credential_holds_back_only_its_file(project, public, publish):
    project.write("facts/deploy.md", tagged("PUBLIC", f"Use {KEY}"))

    refused = publish(code=1)

    assert [(each["check"], each["path"], each["line"]) for each in refused["warnings"]] == [
        ("secret", "facts/deploy.md", 6)
    ]
    assert KEY not in json.dumps(refused)
    assert public.git("ls-files").split() == [GUIDE]


def test_a_publication_that_was_not_committed_is_finished_by_the_next(public, publish):
    public.root.mkdir()
    public.git("init", "--quiet")
    lock = public.write(".git/index.lock")
    assert "could not commit" in publish(code=1)["error"]
    lock.unlink()

    publish()

    assert public.git("ls-tree", "-r", "--name-only", "HEAD").split() == [GUIDE]


def test_the_public_repository_must_be_a_separate_folder(project, public, publish, remote, tmp_path):
    project.commit("Start")
    project.git("worktree", "add", "--quiet", str(tmp_path / "worktree"))
    (tmp_path / "link").symlink_to(project.root)
    (tmp_path / "file").write_text("")
    for folder in (project.root, project.root / "public", tmp_path, remote.root, tmp_path / "worktree", tmp_path / "link/x", tmp_path / "file/x"):  # fmt: skip
        assert (
            "Name a folder" in (refusal := project.run("publish", folder, "--yes", code=1).stderr) or "bare" in refusal
        )
    public.root.mkdir()
    (public.root / "memory").symlink_to(project.root / "memory")
    assert "through a link" in publish(code=1)["error"]


def test_the_public_repository_cannot_be_the_syncs_remote(project, push, remote):
    assert "public repository" in project.run("sync", "--remote", remote.root, "--yes", code=1).stderr


def test_the_check_lets_public_files_and_a_readme_through(public, push, remote):
    commit(public, "README.md", "Mine\n")
    commit(public, "site/style.css", "sensitivity: high\n")
    assert push().returncode == 0
    assert b"Fire slowly" in all_objects(remote.root)


def test_the_check_reads_every_outgoing_commit(project, public, push, remote):
    assert push().returncode == 0
    planted = {
        "keys.env": f"KEY={KEY}\n",
        "notes.txt": tagged("PRIVATE", "zebra").encode("utf-16"),
        "README.md": tagged("INTERNAL", "zebra"),
        "memory/untagged.md": "zebra",
        "stray.md": "zebra",
        "CLAUDE.local.md": tagged("PUBLIC", "zebra"),
    }
    for name, text in planted.items():
        commit(public, name, text)
    public.git("rm", "--quiet", *planted)
    public.git("commit", "--quiet", "--message", f"Take {KEY} out")
    public.git("tag", "--annotate", "v1", "--message", f"With {KEY}")

    refused = push()

    assert refused.returncode == 1
    assert [name for name in planted if f"  {name}: " not in refused.stderr] == []
    assert refused.stderr.count("its message has") == 2
    assert KEY not in refused.stderr
    assert b"zebra" not in all_objects(remote.root)


def test_the_check_stops_a_note_that_stopped_being_public_before_it_was_pushed(project, publish, push):
    project.write(GUIDE, tagged("PRIVATE", "Fire slowly.", "Glazes"))
    publish()
    assert "is not any more" in push().stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        (["retag price-is-zebra secret"], False),
        (["forget price-is-zebra --purge"], False),
        (["rename price-is-zebra Cost", "retag cost internal"], False),
        (["rename price-is-zebra Cost", "rename cost Fee", "forget fee"], False),
        (["rename price-is-zebra Cost"], True),
        (["rename price-is-zebra Cost", "update cost okapi", "rename cost Fee"], True),
        (["update price-is-zebra --shelf project"], True),
    ],
)
def test_the_check_follows_a_note_whose_name_changed(project, publish, push, remote, steps, passes):
    project.run("remember", "Price is zebra.", "--to", "notes", "--sensitivity", "public", "--yes")
    publish()
    for step in steps:
        project.run("note", *step.split(), "--yes")
        publish()

    result = push()

    assert (result.returncode == 0, b"zebra" in all_objects(remote.root)) == (passes, passes)
    assert ("is not any more" in result.stderr) is not passes


def test_a_file_renamed_by_hand_passes_but_a_namesake_does_not_vouch_for_a_deleted_one(project, publish, push):
    (project.root / GUIDE).rename(project.root / "memory/knowledge/firing.md")
    publish()
    assert push().returncode == 0

    twin = project.write("memory/project/firing.md", tagged("PUBLIC", "zebra"))
    publish()
    twin.unlink()
    publish()
    assert "memory/project/firing.md: was PUBLIC then" in push().stderr


def test_the_check_still_works_when_the_project_has_moved(project, public, push):
    project.root.rename(project.root.with_name("oven"))
    commit(public, "memory/x.md", tagged("SECRET", "zebra"))
    assert "tagged SECRET" in push().stderr


@pytest.mark.parametrize("hooks", [".git/hooks", "own-hooks"])
def test_an_earlier_hook_still_runs(public, publish, remote, hooks):
    public.root.mkdir()
    public.git("init", "--quiet")
    public.git("config", "core.hooksPath", hooks)
    public.write(f"{hooks}/pre-push", "#!/bin/sh\ncat >> ran\n").chmod(0o755)

    publish()
    assert not publish()["applied"]
    public.git("push", "--quiet", str(remote.root), "HEAD")

    assert public.read("ran").count("refs/heads/") == 1
    commit(public, "key.txt", KEY)
    with pytest.raises(subprocess.CalledProcessError):
        public.git("push", "--quiet", str(remote.root), "HEAD")
