"""Asking the doctor, as a user does."""

DESCRIBED = "---\ndescription: Glazes\n---\n"


def findings(project, *checks):
    return [each for each in project.json("doctor", code=(0, 1)) if not checks or each["check"] in checks]


def places(project, check):
    return [(each["path"], each["line"]) for each in findings(project, check)]


def mend(project, check, *number):
    project.run("doctor", "fix", findings(project, check)[0]["id"], *number, "--yes")


def numbered(count, width=1):
    return "".join(f"- item{number} {'x' * width}\n" for number in range(count))


def table(rows):
    """About 14 tokens a row."""
    return "| Cone | Heat |\n|---|---|\n" + "".join(
        f"| cone {n:04} | bends at {n:04} degrees in the kiln |\n" for n in range(rows)
    )


def orders(count):
    """About 14 tokens each."""
    return "".join(f"- Never open vent {number:04} while the kiln is glowing\n" for number in range(count))
