"""Asking the doctor, as a user does."""

DESCRIBED = "---\ndescription: Glazes\n---\n"


def found(project, check=None):
    findings = project.json("doctor", code=(0, 1))
    return [each for each in findings if check in (None, each["check"])]


def places(project, check):
    return [(each["path"], each["line"]) for each in found(project, check)]


def mend(project, check, *number):
    project.run("doctor", "fix", found(project, check)[0]["id"], *number, "--yes")


def numbered(count, width=1):
    return "".join(f"- item{number} {'x' * width}\n" for number in range(count))
