import os
import shutil
import signal
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from lab.checkout import built
from lab.host.cgroups import CgroupsUnavailableError, scratch_cgroup
from lab.host.mounts import private_mounts

TESTS = Path(__file__).parent
AGENT_GROUPS = 3
LONGEST_GROUPS = ("agent", "controller", "descheduler", "client")

# nohup and a shell's `&` leave these ignored, in us and in all that we start, and tests send them.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)


def group_of(path):
    """Tests that share a costly fixture, such as a control plane, go to one worker."""
    match path.relative_to(TESTS).with_suffix("").parts:
        case "api", "agent", module:
            return f"agent-{zlib.crc32(module.encode()) % AGENT_GROUPS}"
        case "api", "test_crd" | "test_convert":
            return "crds"
        case ("api", "test_evictor" | "test_lab") | ("api", "client", _):
            return "client"
        case "api", name, *_:
            return name
    return path.stem


def pytest_sessionstart(session):
    """On cgroup v2 the first scratch cgroup rearranges its parent and the last puts it back. Workers would race."""
    if getattr(session.config.option, "numprocesses", None):
        held = ExitStack()
        session.config.add_cleanup(held.close)
        with suppress(CgroupsUnavailableError):  # A test that needs cgroups says so itself.
            held.enter_context(scratch_cgroup())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item.path)))
    if hasattr(config, "workerinput"):  # Or the other workers would end up waiting for one of these.
        items.sort(key=lambda item: not group_of(item.path).startswith(LONGEST_GROUPS))


@pytest.fixture(autouse=True)
def build(request, monkeypatch):
    if request.node.get_closest_marker("optimised") and built(".").name == "sanitize":
        monkeypatch.setenv("SUBLET_BUILD", str(built(".").parent))


@pytest.fixture
def a_hang_is_a_failure():
    """Far beyond what any test needs, under emulation too."""
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hung"))
    signal.alarm(int(os.environ.get("SUBLET_TEST_SECONDS", "600")))
    yield
    signal.alarm(0)


@pytest.fixture
def mounts(request, monkeypatch, tmp_path, a_hang_is_a_failure):
    """An agent's mount namespace. Unless the test runs alone, the agent sees idle CPUs there, and ticks faster."""
    with private_mounts() as own:
        if not request.node.get_closest_marker("alone"):
            own.mount("--bind", shutil.copy("/proc/stat", tmp_path), "/proc/stat")
            monkeypatch.setenv("SUBLET_TICK_MS", "250")
        yield own
