import shutil

import pytest
from bench import require

from albilich.formal.lean import Lean


@pytest.fixture(scope="session")
def program():
    found = shutil.which("lean")
    require("lean", found)
    return found


@pytest.fixture(scope="session")
def checker_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("checkers")


@pytest.fixture(autouse=True)
def one_cache(no_accounts, checker_cache, monkeypatch):
    """So that the checkers are built once for the whole suite."""
    monkeypatch.setenv("ALBILICH_CACHE_DIR", str(checker_cache))


@pytest.fixture(scope="session")
def lean(program):
    shared = Lean()
    require("lean", shared.why_off() is None)
    yield shared
    shared.close()
