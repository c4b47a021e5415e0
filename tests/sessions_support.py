"""Looking at stored sessions, as the command line shows them."""

import gzip


def blocks(project, talk):
    return project.json("sessions", "show", talk.id[:8])["blocks"]


def prompts(project, talk):
    return [block["prompt"] for block in blocks(project, talk) if block["is_prompt"]]


def ids(project):
    return {session["id"] for session in project.json("sessions")}


def stored_bytes(home):
    files = [path for path in (home / "lamina").rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files)
