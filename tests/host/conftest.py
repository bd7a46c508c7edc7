import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from lab.host.cgroups import scratch_cgroup
from tests.host.rig import Rig


@pytest.fixture(autouse=True)
def no_test_hangs(a_hang_is_a_failure):
    pass


@pytest.fixture
def rig(mounts):
    """An agent that has not been started yet. Any death that the test does not cause fails it."""
    with (
        tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp") as folder,
        scratch_cgroup() as scratch,
        closing(Rig(scratch, Path(folder))) as rig,
    ):
        rig.wrapper = mounts.wrapper
        yield rig
        print(rig.log())


@pytest.fixture
def agent(rig):
    """A running agent with the built-in policy."""
    rig.start()
    return rig
