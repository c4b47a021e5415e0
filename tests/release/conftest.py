import pytest

from tests.release.kept import RELEASES, places


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture
def untouched(release, home, monkeypatch, now):
    """A copy of the release's workspace that Lamina has not run in, with its data folder, a day after it was left."""
    for name, value in places(home).items():
        monkeypatch.setenv(name, value)
    now.moment = release.moment
    copy = release.copy_to(home)
    now.passes(days=1)
    return copy


@pytest.fixture
def kiln(untouched):
    untouched.run("history")  # which settles the write that was killed
    return untouched
