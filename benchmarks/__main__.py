import compileall
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

BENCHMARKS = (
    "first_paint",
    "scrolling",
    "responsiveness",
    "large_workspace",
    "large_repository",
    "sessions",
    "work_pane",
    "doctor_scale",
    "graph_scale",
    "study_cycle",
    "search_ranking",
    "search_projects",
    "search_speed",
    "hooks",
    "instincts",
)


def main():
    chosen = sys.argv[1:] or BENCHMARKS
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"No benchmark is called {min(unknown)}. There are: {', '.join(BENCHMARKS)}.")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    # As `pip install` does. Otherwise Lamina could be compiled at each start, while the libraries are not.
    for package in ("lamina", "core", "tui", "cli", "agent"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            for variable in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME"):
                os.environ[variable] = str(scratch / variable.lower())
            module = import_module(f"benchmarks.{name}")
            print(f"\n{module.__doc__.splitlines()[0]}", flush=True)
            module.run(scratch)


main()
