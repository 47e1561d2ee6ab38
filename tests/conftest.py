import pytest
from hypothesis import settings

from skainet_parity.fixtures.suite import load

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shipped_suite():
    return load()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
