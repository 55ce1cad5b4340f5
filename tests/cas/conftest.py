import tempfile

import pytest
from cas.needs import need_sandbox

from albilich.cas.runner import Cas


@pytest.fixture(params=["bubblewrap", "landlock"])
def sandbox(request):
    need_sandbox(request.param)
    return request.param


@pytest.fixture
def make_cas():
    made = []

    def make(*args, **options):
        made.append(Cas(*args, **options))
        return made[-1]

    yield make
    for cas in made:
        cas.close()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder in which this test's jobs get theirs."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
