import json
from pathlib import Path

INDEX = "memory/MEMORY.md"


def note(body, title=None, level="INTERNAL", **keys):
    header = {"title": title, "sensitivity": level, **{key.replace("__", "-"): value for key, value in keys.items()}}
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in header.items() if value) + f"---\n\n{body}\n"


def remember(project, text, *options):
    """The path of the new note."""
    changes = project.json("remember", text, "--to", "notes", "--yes", *options)["changes"]
    return changes[0]["path"]


def edges(project, *arguments):
    return {(edge["from"], edge["kind"], edge["to"]) for edge in project.json("graph", *arguments)["edges"]}


def graph_lines(*records):
    """Entities as (name, type, observations), and relations as (from, kind, to). The server writes no final newline."""
    return "\n".join(
        json.dumps(
            {"type": "entity", "name": first, "entityType": second, "observations": third}
            if isinstance(third, list)
            else {"type": "relation", "from": first, "to": third, "relationType": second}
        )
        for first, second, third in records
    )


def holding(word, *folders):
    """The files that have a word in their name or their bytes, compressed or not."""
    import zlib

    def content(path):
        try:
            return zlib.decompress(path.read_bytes())
        except zlib.error:
            return path.read_bytes()

    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path for path in files if word.encode() in (path.name.encode() + content(path)).lower())


def entries(project, index=INDEX):
    return [line for line in project.read(index).splitlines() if line.startswith("- ")]
