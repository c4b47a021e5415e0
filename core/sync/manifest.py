"""Reading and writing the remote's manifest, which lists the files that were withdrawn rather than deleted."""

from collections.abc import Collection, Mapping

from lamina.core.layers.shareable import MANIFEST
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.decoding import decode
from lamina.core.workspace.records import parse_record, record_text


def read_manifest(content: bytes | None) -> tuple[set[str], dict[str, str]]:
    """Return the withdrawn files, each `hashed`, and the tag of those that were withdrawn for their tag."""
    record = parse_record(decode(content or b"").text, tr("The remote's {manifest}", manifest=MANIFEST))
    listed, tags = record.get("withdrawn"), record.get("tags")
    restricted = [level.name for level in Sensitivity if level.is_restricted]
    return (
        {each for each in listed if isinstance(each, str)} if isinstance(listed, list) else set(),
        {key: tag for key, tag in tags.items() if tag in restricted} if isinstance(tags, dict) else {},
    )


def manifest_bytes(withdrawn: Collection[str], tags: Mapping[str, str]) -> bytes:
    return record_text({"withdrawn": sorted(withdrawn), "tags": dict(sorted(tags.items()))}).encode()
