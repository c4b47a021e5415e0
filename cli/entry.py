"""Where the program starts."""

import sys


def main() -> None:
    # Opening the app is by far the commonest use, and needs no parser: importing one would delay the first paint.
    arguments = sys.argv[1:]
    if not arguments or (len(arguments) == 2 and arguments[0] == "-C"):
        from lamina.cli.launch import open_app

        open_app(arguments[-1] if arguments else ".")
    else:
        from lamina.cli.main import run

        run()
