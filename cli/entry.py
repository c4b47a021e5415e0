"""Where the program starts."""

import os
import sys

from lamina.cli import COMPLETING, INTERRUPTED


def main() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as by `>&-`
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    try:
        _start(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from lamina.core.text.display import printable
        from lamina.core.workspace.error_messages import to_user_error
        from lamina.core.workspace.homes import Homes

        sys.exit(printable(f"lamina: {to_user_error(Homes.from_environment(), error)}"))


def _start(arguments: list[str]) -> None:
    """Complete a word, open the app, or run a hook, the status line or a command, importing only what that needs."""
    if COMPLETING in os.environ:
        from lamina.cli.completion import register_shells
        from lamina.cli.main import run

        register_shells()
        run()
    elif not arguments or (len(arguments) == 2 and arguments[0] == "-C"):
        from lamina.cli.launch import open_app

        open_app(arguments[-1] if arguments else ".")
    elif arguments == ["statusline"] or (arguments[:2] == ["statusline", "--keep"] and len(arguments) == 3):
        from lamina.agent import statusline

        statusline.run(*arguments[2:])
    elif arguments in (["mcp", "--plugin"], ["mcp", "--codex"]) and _is_surely_not_connected(arguments[1]):
        from lamina.agent.idle_server import serve_nothing

        serve_nothing()
    elif (hook := _arguments_of_a_hook(arguments)) is not None:
        _run_hook(hook)
    else:
        from lamina.cli.main import run

        run()


def _is_surely_not_connected(flag: str) -> bool:
    from lamina.core.workspace.connection import CLAUDE_CODE, CODEX
    from lamina.core.workspace.connection_traces import may_be_connected

    if flag == "--codex":
        return not may_be_connected(".", CODEX)
    return not may_be_connected(os.environ.get("CLAUDE_PROJECT_DIR") or ".", CLAUDE_CODE)


def _arguments_of_a_hook(arguments: list[str]) -> list[str] | None:
    """Return the other arguments if the command is `hook`, or else None.

    A hook goes round the parser, which is slow to load and would answer a wrong flag with the code that blocks.
    """
    for at, word in enumerate(arguments):
        if not word.startswith("-") and arguments[at - 1 : at] != ["-C"]:
            is_a_hook = word == "hook" and not {"-h", "--help"} & set(arguments)
            return [*arguments[:at], *arguments[at + 1 :]] if is_a_hook else None
    return None


def _run_hook(arguments: list[str]) -> None:
    try:
        from lamina.agent.hook import run

        run(arguments)
        sys.stderr.flush()
    finally:
        os._exit(0)  # tidying the interpreter up would add a tenth to each call
