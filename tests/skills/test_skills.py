import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from lamina.core.privacy.personal_data import find_personal_data
from tests.material import pdf, word
from tests.support import KEY, Folder, tagged

HEADER = "---\nname: glaze\ndescription: Use for glazes\n---\n"
HOME, ZIP = ".claude/skills/glaze", "skill_desktop/glaze.zip"
SKILL = f"{HOME}/SKILL.md"


@pytest.fixture
def potter(project):
    project.write(SKILL, f"{HEADER}\n# Glaze\n\n## Core Knowledge\n\n- Sieve twice\n\n## Resources\n")
    project.write(f"{HOME}/references/cones.md", "Cone 6\n")
    return project


@pytest.fixture
def copy(home):
    return Folder(home / "claude" / "skills" / "glaze")


def packed(project, name=ZIP):
    with zipfile.ZipFile(project.root / name) as archive:
        return {each: archive.read(each).decode() for each in archive.namelist()}


def validate(project, tmp_path, name="glaze"):
    with zipfile.ZipFile(project.root / f"skill_desktop/{name}.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    command = [Path(sys.executable).with_name("agentskills"), "validate", tmp_path / "unpacked" / name]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def states(project):
    return [each["state"] for each in project.json("skill", "show").values()]


class TestAuthoring:
    @pytest.mark.parametrize(
        "setup", [(), ("--preset", "tutor"), ("--language", "es"), ("--preset", "tutor", "--language", "es")]
    )
    def test_a_new_skill_passes_the_reference_validator(self, project, tmp_path, setup):
        project.run("init", *setup, "--yes")
        project.run("skill", "new", "glaze", "--yes")
        assert project.json("skill", "check", "glaze") == []
        project.run("skill", "pack", "glaze", "--yes")
        validate(project, tmp_path)

    @pytest.mark.parametrize("name", ["My Skill", "claude-helper", "../up", "a--b", "x" * 65, "glaze"])
    def test_a_name_that_would_fail_or_is_taken_is_refused(self, potter, name):
        before = potter.state()
        potter.run("skill", "new", name, "--yes", code=1)
        assert potter.state() == before

    def test_references_are_converted_named_in_the_skill_and_never_added_twice(self, potter, tmp_path):
        course = Folder(tmp_path / "Química")
        course.write("tema 1.pdf", pdf("Silica"))
        potter.run("skill", "add", "glaze", course.root, "--yes")
        assert potter.read(f"{HOME}/references/Quimica/tema_1.md") == "## Page 1\n\nSilica\n"
        assert potter.read(SKILL).endswith("- `references/Quimica/`\n")
        assert potter.json("skill", "add", "glaze", course.root, "--yes")["changes"] == []

    def test_safe_names_keep_every_file_and_every_link(self, potter):
        potter.write(
            SKILL, f"{HEADER}[a](references/año%201.md#x) [b](references/Más (v2)/¿qué?.md) `references/año 1.md`\r\n"
        )
        potter.write(f"{HOME}/references/año 1.md", "[b](<Más (v2)/¿qué?.md>)\n")
        potter.write(f"{HOME}/references/ano_1.md", "The other one\n")
        potter.write(f"{HOME}/references/Más (v2)/¿qué?.md", "[back](../año 1.md)\n")
        potter.write("STATUS.md", f"Read {HOME}/references/año 1.md next.\n")
        before = potter.state()

        potter.run("skill", "fix-names", "--yes")

        assert potter.read(SKILL).endswith(
            "[a](references/ano_1-2.md#x) [b](references/Mas_v2/que.md) `references/ano_1-2.md`\r\n"
        )
        assert potter.read(f"{HOME}/references/ano_1-2.md") == "[b](<Mas_v2/que.md>)\n"
        assert potter.read(f"{HOME}/references/Mas_v2/que.md") == "[back](../ano_1-2.md)\n"
        assert "references/ano_1-2.md next" in potter.read("STATUS.md")
        assert potter.json("skill", "check") == []
        potter.run("undo", "--yes")
        assert potter.state() == before


class TestCheck:
    def test_every_problem_is_named_at_once(self, project):
        project.write(
            ".claude/skills/claude-tutor/SKILL.md",
            f"---\nname: claude-tutor\nversion: 2\ndescription: <T>{'x' * 1022}\n---\n",
        )
        project.write(".claude/skills/claude-tutor/old/SKILL.md", HEADER)
        said = project.run("skill", "check", "claude-tutor", code=1).stdout
        assert [word for word in ("reserved", "version", "1025", "angle brackets", "nested") if word not in said] == []

    @pytest.mark.parametrize(
        ("text", "severity", "word"),
        [
            (f"Hello\n{HEADER}", "error", "before the opening"),
            ("# No header\n", "error", "no frontmatter"),
            ("---\nname: glaze\n", "error", "never closed"),
            ("---\nname: glaze\ndescription: Use when: asked\n---\n", "error", "not valid YAML"),
            ("---\nname: glaze\n---\n", "error", "no description"),
            (HEADER.replace("name: glaze", "name: other"), "error", "folder"),
            (HEADER.replace("glazes", "glazes\nallowed-tools: [Read]"), "error", "plain text"),
            (HEADER.replace("glazes", "glazes\nmetadata:\n  a: [1]"), "error", "metadata"),
            (HEADER.replace("glazes", "glazes\nname: glaze"), "error", "twice"),
            (HEADER.replace("glazes", "esmaltes cerámicos"), "warning", "non-ASCII"),
            (HEADER.replace("glazes", "bug #12"), "warning", "comment"),
            (HEADER.replace("glazes", "g" * 300), "warning", "200"),
            (f"{HEADER}[a](references/gone.md)", "warning", "gone.md"),
        ],
    )
    def test_each_fault_has_its_own_message(self, potter, text, severity, word):
        potter.write(SKILL, text)
        (finding,) = potter.json("skill", "check", "glaze", code=int(severity == "error"))
        assert (finding["severity"], word in finding["message"]) == (severity, True)
        potter.run("skill", "pack", "glaze", "--yes", code=int(severity == "error"))


class TestSync:
    def test_a_skill_at_the_root_is_named_by_its_header_and_takes_only_its_resources(self, project, copy):
        project.write("SKILL.md", f"{HEADER}See notes.md and origin/\n")
        for name in (
            "referencias/a.md",
            "origin/SKILL.md",
            "origen/b.md",
            "notes.md",
            "bitacora.md",
            "referencias/.DS_Store",
        ):
            project.write(name)
        project.write("referencias/pay.md", tagged("PRIVATE", "Salaries"))
        project.write("referencias/sueldos.md", "---\nsensibilidad: privado\n---\n# Sueldos\n")
        project.write("scripts/run.sh").chmod(0o755)
        (project.root / "referencias" / "link.md").symlink_to("/etc/passwd")

        project.run("skill", "sync", "glaze", "--yes")
        project.run("skill", "pack", "glaze", "--yes")

        assert copy.names() == ["SKILL.md", "referencias/a.md", "scripts/run.sh"]
        assert list(packed(project)) == [f"glaze/{name}" for name in copy.names()]
        assert os.access(copy.root / "scripts/run.sh", os.X_OK)
        assert [each["path"] for each in project.json("ls") if each["path"].endswith("SKILL.md")] == ["SKILL.md"]

    def test_each_copy_says_whether_it_is_current(self, potter, copy):
        assert states(potter) == ["current", "none", "none"]
        for command in ("sync", "pack"):
            potter.run("skill", command, "--yes")
        assert states(potter) == ["current"] * 3
        (potter.root / HOME / "references/cones.md").unlink()
        assert states(potter) == ["current", "behind", "behind"]
        potter.run("skill", "sync", "--yes")
        assert copy.names() == ["SKILL.md"]
        potter.run("undo", "--yes")
        assert states(potter)[1] == "behind"

    def test_an_edit_to_claude_codes_copy_is_never_overwritten_unasked(self, potter, copy):
        potter.run("skill", "sync", "--yes")
        copy.write("SKILL.md", copy.read("SKILL.md") + "- Added there\n")
        copy.write("references/new.md")
        potter.write(SKILL, potter.read(SKILL).replace("twice", "thrice"))

        assert states(potter)[:2] == ["behind", "edited"]
        assert "--bring-back" in potter.run("skill", "sync", "--yes", code=1).stderr
        potter.run("skill", "sync", "--bring-back", "--yes")

        assert Folder(potter.root / HOME).state() == copy.state()
        assert "Added there" in potter.read(SKILL) and "twice" not in potter.read(SKILL)

    def test_a_copy_that_lamina_did_not_make_is_kept_until_told_and_undo_restores_it(self, potter, copy):
        copy.write("SKILL.md", f"{HEADER}Months of notes\n")
        before = copy.state()
        potter.run("skill", "sync", "--yes", code=1)
        potter.run("skill", "sync", "--overwrite", "--yes")
        assert copy.read("SKILL.md") == potter.read(SKILL)
        potter.run("undo", "--yes")
        assert copy.state() == before

    def test_a_header_cannot_steer_the_copy_elsewhere(self, project, home):
        project.write("SKILL.md", HEADER.replace("name: glaze", "name: ../../x"))
        project.run("skill", "sync", "--yes", code=1)
        assert not (home / "claude").exists()

    def test_no_other_write_reaches_claudes_folder(self, potter, copy):
        potter.write("journal/2026-03-03-session-1.md", "## Corrections\n- Use pathlib, not os.path\n")
        potter.run("review", "accept", potter.json("review")[0]["id"], "--to", copy.root / "SKILL.md", "--yes", code=1)


class TestPack:
    def test_the_same_files_give_the_same_bytes_wherever_they_go(self, potter, tmp_path):
        potter.run("skill", "pack", "--yes")
        potter.write(SKILL, b"\xef\xbb\xbf" + potter.read(SKILL).replace("\n", "\r\n").encode())
        os.utime(potter.root / SKILL, (1, 1))
        potter.run("skill", "pack", "--out", tmp_path / "other.zip", "--yes")
        assert (tmp_path / "other.zip").read_bytes() == (potter.root / ZIP).read_bytes()
        validate(potter, tmp_path)

    def test_it_lists_what_changed_since_last_time(self, potter):
        potter.run("skill", "pack", "--yes")
        (potter.root / HOME / "references/cones.md").rename(potter.root / HOME / "references/kilns.md")
        listed = {each["name"]: each["state"] for each in potter.json("skill", "pack", "--dry-run")["files"]}
        assert listed == {"SKILL.md": "same", "references/kilns.md": "new", "references/cones.md": "removed"}

    @pytest.mark.slow
    @pytest.mark.parametrize("folders", [1, 3, 260])
    def test_over_200_files_it_offers_to_bundle_and_loses_no_text(self, potter, tmp_path, folders):
        for number in range(260):
            potter.write(f"{HOME}/references/unit{number % folders}/note{number}.md", f"Fact {number}.\n")
        potter.write(SKILL, f"{HEADER}[first](references/unit0/note0.md)\n")
        assert "--bundle" in potter.run("skill", "pack", "--yes", code=1).stderr

        potter.run("skill", "pack", "--bundle", "--yes")

        files = packed(potter)
        assert len(files) <= 200 and all(f"Fact {n}." in "".join(files.values()) for n in range(260))
        assert "Fact 0." in files["glaze/" + files["glaze/SKILL.md"].partition("](")[2].partition(")")[0]]
        assert states(potter)[2] == "current"
        validate(potter, tmp_path)


class TestFirewall:
    NOTES = f"Ask ana@example.org\nor Iñigo Ruiz\nkey {KEY}\nin /Users/ana/clay\nana@example.org again\n"

    @pytest.fixture
    def flagged(self, potter, home):
        Folder(home).write("lamina/names.txt", "inigo ruiz\n")
        potter.write(f"{HOME}/references/people.md", self.NOTES)
        return potter

    def test_yes_refuses_and_names_each_file_and_line(self, flagged):
        result = flagged.run("skill", "pack", "--yes", code=1)
        assert all(f"references/people.md:{line}:" in result.stderr for line in range(1, 6))
        assert KEY not in result.output and not (flagged.root / ZIP).exists()

    def test_only_the_outgoing_copy_is_redacted_and_the_choice_is_remembered(self, flagged):
        ids = [
            each["message"].rpartition(" ")[2] for each in flagged.json("skill", "pack", "--yes", code=1)["warnings"]
        ]
        assert "not allowed" in flagged.run("skill", "pack", "--allow", ids[2], "--yes", code=1).stderr

        flagged.run("skill", "pack", "--allow", ids[1], "--redact", "all", "--yes")

        assert (
            packed(flagged)["glaze/references/people.md"]
            == "Ask [redacted]\nor Iñigo Ruiz\nkey [redacted]\nin ~/clay\n[redacted] again\n"
        )
        assert flagged.read(f"{HOME}/references/people.md") == self.NOTES
        assert flagged.json("skill", "pack", "--yes")["changes"] == []

    def test_allowing_everything_lets_no_credential_go_and_a_dry_run_remembers_nothing(self, flagged):
        flagged.run("skill", "pack", "--redact", "all", "--dry-run")
        report = flagged.json("skill", "pack", "--allow", "all", "--yes", code=1)
        assert [(each["check"], each["line"]) for each in report["warnings"]] == [("secret", 3)]

    def test_an_exercises_files_get_the_same_review(self, project, tmp_path):
        original = Folder(tmp_path).write("brief.md", "Send it to prof@example.edu\n")
        project.run("exercise", "load", original, "--yes")
        assert "rag/brief.md:1" in project.run("exercise", "review", "--yes", code=1).stderr
        project.run("exercise", "review", "--redact", "all", "--yes")
        assert (project.read("rag/brief.md"), "prof" in original.read_text()) == ("Send it to [redacted]\n", True)

    @pytest.mark.parametrize(
        ("kind", "values"),
        [
            (
                "phone number",
                ["+34 612 345 678", "(415) 555-0132", "415-555-0132", "612 345 678", "020 7946 0958", "+14155550132"],
            ),
            ("ID number", ["12345678Z", "X1234567L", "078-05-1120", "12.345.678-Z"]),
            (
                "bank number",
                ["ES91 2100 0418 4502 0005 1332", "GB82WEST12345698765432", "4111 1111 1111 1111", "4111111111111111"],
            ),
            ("home path", ["/home/ana", "C:\\Users\\Ana", "/Users/ana.ruiz"]),
            ("e-mail address", ["ana.ruiz+uni@mail.example.es"]),
        ],
    )
    def test_personal_data_is_found_whole(self, kind, values):
        for text in (f"It is {value}." for value in values):
            assert [(each.kind, each.start, each.stop) for each in find_personal_data(text)] == [
                (kind, 6, len(text) - 1)
            ]

    @pytest.mark.parametrize("text", ["Teléfono: 912345678", "Passport no. AB1234567", "account number 00123456789"])
    def test_a_label_makes_a_plain_number_personal(self, text):
        assert [each.stop for each in find_personal_data(text)] == [len(text)]

    @pytest.mark.parametrize(
        "text",
        [
            "2026-03-04 12:30, v1.20.300 and 192.168.100.200",
            "pi is 3.14159265358979, and 2**31 is 2147483648",
            "git@github.com:a/b.git, react@18.2.0, logo@2x.png, @decorator.name",
            "/home/user/project and /Users/you/code",
            "ISBN 978-3-16-148410-0, row 600 700 800 900, x = +100",
            "Call fib 1000000 times; the account balance 100000000; A@B.transpose",
            "Call it on 2026-03-04. Banana is no name.",
        ],
    )
    def test_ordinary_numbers_and_names_are_left_alone(self, text):
        assert find_personal_data(text, ["Ana"]) == []


def test_the_firewall_reads_tables_documents_and_file_names(potter, home, tmp_path):
    Folder(home).write("lamina/names.txt", "Ana García\n")
    potter.write(SKILL, HEADER.replace("Use for", "García, Ana on") + "[notes](references/Ana_Garcia.md)\n")
    potter.write(f"{HOME}/references/Ana_Garcia.md", "Cone 6\n")
    potter.write(f"{HOME}/references/class.csv", "Luis,+34 612 345 672,87654321X,4111111111111111,id=078-05-1121\n")
    potter.write(f"{HOME}/references/setup.pdf", pdf(KEY))
    potter.write(f"{HOME}/references/list.docx", word("_carla@example.org_"))
    potter.run("skill", "pack", "--yes", code=1)

    said = potter.run("skill", "pack", "--redact", "all", "--yes").stderr

    files = packed(potter)
    assert sorted(name.rpartition("/")[2] for name in files) == ["SKILL.md", "class.csv", "cones.md", "redacted.md"]
    assert files["glaze/references/class.csv"] == "Luis,[redacted],[redacted],[redacted],id=[redacted]\n"
    assert files["glaze/SKILL.md"].endswith("[notes](references/redacted.md)\n") and said.count("is left out") == 2
    validate(potter, tmp_path)


def test_a_copy_takes_what_its_files_name_and_says_what_stays(potter, copy):
    potter.write(SKILL, f"{HEADER}See FORMS.md, and run.py\n")
    for name, text in {
        "FORMS.md": "[more](MORE.md)",
        "MORE.md": "",
        "run.py": "import helper",
        "helper.py": "",
        "diary.md": "x",
    }.items():
        potter.write(f"{HOME}/{name}", text)
    assert [each["path"] for each in potter.json("skill", "sync", "--yes")["warnings"]] == [f"{HOME}/diary.md"]
    copy.write("SKILL.md", copy.read("SKILL.md") + "And NEW.md\n")
    copy.write("NEW.md")
    potter.run("skill", "sync", "--bring-back", "--yes")
    assert copy.names("*") == ["FORMS.md", "MORE.md", "NEW.md", "SKILL.md", "helper.py", "run.py"]
    assert states(potter)[:2] == ["current", "current"]


def test_a_header_that_changed_on_both_sides_is_not_merged_into_a_broken_one(potter, copy):
    potter.run("skill", "sync", "--yes")
    copy.write("SKILL.md", potter.read(SKILL).replace("for glazes", "for slips"))
    potter.write(SKILL, potter.read(SKILL).replace("for glazes", "for kilns"))
    assert "frontmatter" in potter.run("skill", "sync", "--bring-back", "--yes", code=1).stderr


def test_safe_names_reach_folders_and_the_readme_and_name_the_code_that_they_cannot_mend(potter):
    potter.write(SKILL, f"{HEADER}[all](<references/Tema 1/>) `references/Tema 1/`\n")
    potter.write(f"{HOME}/references/Tema 1/a.md")
    potter.write(f"{HOME}/scripts/run.sh", "ls 'references/Tema 1'\n")
    potter.write("README.md", f"[a]({HOME}/references/Tema%201/a.md)\n")
    (warning,) = potter.json("skill", "fix-names", "--yes")["warnings"]
    assert potter.read(SKILL).endswith("[all](<references/Tema_1/>) `references/Tema_1/`\n")
    assert "Tema_1/a.md" in potter.read("README.md") and warning["path"].endswith("run.sh")


def test_a_picture_cannot_be_checked_so_it_is_packed_only_once_allowed(project):
    project.write(
        ".claude/skills/glazes/SKILL.md", "---\nname: glazes\ndescription: Use when glazing.\n---\n# Glazes\n"
    )
    project.write(".claude/skills/glazes/assets/card.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "card.png" in project.run("skill", "pack", "--yes", code=1).stderr

    packed = project.json("skill", "pack", "--allow", "all", "--yes")["files"]

    assert "assets/card.png" in [each["name"] for each in packed]
