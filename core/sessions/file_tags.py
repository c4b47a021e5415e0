"""The tag that a file which a session read has now, or had last if it is gone."""

from contextlib import suppress

from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.markdown import Markdown
from lamina.core.workspace.decode_cache import decode_cached
from lamina.core.workspace.past_tags import last_tag
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

_HEADER_BYTES = 65_536


def tag_of_file(workspace: Workspace, name: str) -> Sensitivity:
    """Return the sensitivity of the file with this name, or the last one known if the file is gone."""
    with suppress(OSError, ValueError):
        if name.lower().endswith(MARKDOWN_SUFFIXES):
            if not (path := workspace.locate(name)).exists() and path.is_relative_to(workspace.root):
                path = workspace.private_notes / path.relative_to(workspace.root)  # where tagging a note moves it
            if (workspace.holds(path) or path.is_relative_to(workspace.private_notes)) and path.is_file():
                with path.open("rb") as file:
                    return sensitivity_of(Markdown(decode_cached(file.read(_HEADER_BYTES)).text))
            return last_tag(workspace, workspace.locate(name))
    return Sensitivity.INTERNAL
