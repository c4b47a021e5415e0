from datetime import datetime

import pytest


@pytest.fixture(autouse=True)
def real_time(now):
    """Hooks and the server are processes of their own, on the real clock."""
    now.moment = datetime.now().astimezone()


@pytest.fixture
def kiln(project):
    project.git("init", "--quiet")
    project.write(
        "STATUS.md", "# Status\n\n## State\n- The kiln fires to cone 6\n\n## Next\n- Calibrate the thermocouple\n"
    )
    project.run("connect", "--yes")
    return project
