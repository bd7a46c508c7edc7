import os
import signal
import tempfile
from pathlib import Path

import pytest

from lab.cgroups import scratch_cgroup
from tests.host.rig import Rig


@pytest.fixture(autouse=True)
def a_hang_is_a_failure():
    """Far beyond what any test needs, under emulation too."""
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hung"))
    signal.alarm(int(os.environ.get("SUBLET_TEST_SECONDS", "600")))
    yield
    signal.alarm(0)


@pytest.fixture
def rig():
    """An agent that has not been started yet. Any that is still running at the end must stop cleanly."""
    with tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp") as folder, scratch_cgroup() as scratch:
        rig = Rig(scratch, Path(folder))
        yield rig
        if not hasattr(rig, "process"):
            return
        status = rig.stop() if rig.process.poll() is None else 0
        print(rig.log())
        assert status == 0
        assert "Sanitizer" not in rig.log() and "runtime error" not in rig.log()


@pytest.fixture
def agent(rig):
    """A running agent with the built-in policy."""
    rig.start()
    return rig
