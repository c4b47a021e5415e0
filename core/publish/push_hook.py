"""The public repository's pre-push hook. It fails closed, and a hook that was there before still runs."""

import os
import shlex
import sys
from itertools import count
from pathlib import Path

from lamina.core.changes import disk
from lamina.core.publish.repository import PublicRepository

_SIGNATURE = b"# lamina: pre-push check, version 1."
_EARLIER = "pre-push.before-lamina"
# -P keeps the repository's own files out of Python's import path.
_SCRIPT = """\
#!/bin/sh
{signature} Written by `lamina publish`.
refs=$(cat)
python={python}
if [ -x "$python" ]; then
    printf '%s\\n' "$refs" | "$python" -P -m lamina publish --check-push="$1" --project={project} . || exit 1
elif command -v lamina >/dev/null 2>&1; then
    printf '%s\\n' "$refs" | lamina publish --check-push="$1" --project={project} . || exit 1
else
    echo "lamina was not found, so this push cannot be checked. Install it, or push with --no-verify." >&2
    exit 1
fi
for earlier in "$(dirname "$0")/{earlier}" {elsewhere}; do
    if [ -x "$earlier" ]; then
        printf '%s\\n' "$refs" | "$earlier" "$@" || exit 1
    fi
done
"""


def hook_is_current(repository: PublicRepository, project: Path) -> bool:
    if not repository.exists or not os.access(_hook_path(repository), os.X_OK):
        return False
    return _hook_path(repository).read_bytes() == _render_hook_script(repository, project) and not _custom_hooks_folder(
        repository
    )


def install_hook(repository: PublicRepository, project: Path) -> None:
    """Install the pre-push check, keeping any hook that was there so that it still runs."""
    if hook_is_current(repository, project):
        return
    hook = _hook_path(repository)
    if elsewhere := _custom_hooks_folder(repository):  # git would not look in .git/hooks
        repository.git.run("config", "--local", "lamina.earlierHooksPath", elsewhere)
        repository.git.run("config", "--local", "core.hooksPath", ".git/hooks")
    if hook.is_symlink() or (hook.exists() and _SIGNATURE not in hook.read_bytes()):
        kept = hook.with_name(_EARLIER)
        if os.path.lexists(kept):
            numbered = (f"{kept}.{number}" for number in count(1))
            kept.rename(next(path for path in numbered if not os.path.lexists(path)))
        hook.rename(kept)
    disk.put(hook, _render_hook_script(repository, project), 0o755)
    hook.chmod(0o755)


def _hook_path(repository: PublicRepository) -> Path:
    return repository.folder / ".git" / "hooks" / "pre-push"


def _custom_hooks_folder(repository: PublicRepository) -> str:
    """Return the folder that the user's git settings name for hooks, or "" if it is the usual one."""
    listed = repository.git.answer("config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath") or ""
    fields = listed.split("\0")
    theirs = [value for scope, value in zip(fields[::2], fields[1::2], strict=False) if scope != "command"]
    is_usual = not theirs or os.path.realpath(repository.folder / theirs[-1]) == str(_hook_path(repository).parent)
    return "" if is_usual else theirs[-1]


def _render_hook_script(repository: PublicRepository, project: Path) -> bytes:
    elsewhere = repository.git.answer("config", "--local", "lamina.earlierHooksPath")
    script = _SCRIPT.format(
        signature=_SIGNATURE.decode(),
        python=shlex.quote(sys.executable),
        project=shlex.quote(str(project)),
        earlier=_EARLIER,
        elsewhere=shlex.quote(f"{elsewhere}/pre-push") if elsewhere else "",
    )
    return os.fsencode(script)
