"""Changing the workspace's config, with its comments and order kept."""

from collections.abc import Mapping

from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.text.splice import carry_over, join_lines, split_lines
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.storage import FORMAT_VERSION, require_known_version


def stage_settings(staging: Staging, settings: Mapping[str, str]) -> None:
    """Keys are plain, as `preset`, or name a table, as `status.mode`."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    path = staging.workspace.root / CONFIG_FILE
    original = staging.text(path)
    try:
        document = tomlkit.parse(join_lines(split_lines(original)) or f"version = {FORMAT_VERSION}\n")
        require_known_version(document.unwrap(), CONFIG_FILE)
        for name, value in settings.items():
            table, _, key = name.rpartition(".")
            (document.setdefault(table, tomlkit.table()) if table else document)[key] = value
    except (TOMLKitError, TypeError) as error:
        raise UserError(f"{CONFIG_FILE} cannot be updated: {error}.", hint="Repair it first.") from None
    staging.write(path, carry_over(original, tomlkit.dumps(document)))
