import shutil

import psutil
import pytest
from hypothesis import settings

from skainet_parity.base.contract import TARGETS
from skainet_parity.base.resources import cache_folder
from skainet_parity.fixtures.suite import load
from skainet_parity.kotlin.toolchain import toolchain
from skainet_parity.kotlin.toolchain.compiler import Compiler
from skainet_parity.kotlin.toolchain.processes import Processes

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay in one worker, as do all that use Gradle: they share its daemon and builds."""
    for item in items:
        group = "gradle" if hasattr(item.module, "gradlew") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shipped_suite():
    return load()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKAINET_PARITY_CACHE", str(tmp_path / "my cäche"))
    yield
    shutil.rmtree(tmp_path / "my cäche", ignore_errors=True)  # It may hold a gigabyte.


class _SharedCompiler:
    """Outlives the toolchain that asked for it."""

    def __init__(self, server):
        self.compile, self._server = server.compile, server

    has_ended = property(lambda self: self._server.has_ended)

    def finish(self):
        pass

    def close(self):
        pass


@pytest.fixture(scope="session", autouse=True)
def shared_compilers():
    """Commands that run in this process share their compile servers, which take seconds to warm up."""
    servers, processes, usual_cache = {}, Processes(), cache_folder()

    def shared(setup, archived, own_processes):
        if cache_folder() != usual_cache:
            return Compiler(setup, archived, own_processes)
        key = (setup.java.path, *setup.jars)
        if key not in servers or servers[key].has_ended:
            servers[key] = Compiler(setup, archived and {toolchain.COMPILERS[each] for each in TARGETS}, processes)
        return _SharedCompiler(servers[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(toolchain, "Compiler", shared)
        yield
    for server in servers.values():
        server.finish()
        server.close()


@pytest.fixture
def leftover_processes():
    """A function that lists this process's descendants, but for the shared compile servers."""

    def leftovers():
        return [
            each for each in psutil.Process().children(recursive=True) if "parity.CompileServer" not in each.cmdline()
        ]

    return leftovers
