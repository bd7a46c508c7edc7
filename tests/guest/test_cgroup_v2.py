"""Tests again on cgroup v2, and those that need a machine of their own."""

import pytest

from lab.guest.run import run_module

AGAIN = [
    *(
        f"tests/host/test_{name}.py"
        for name in (
            "cases",
            "cpu",
            "harm",
            "memory",
            "page_cache",
            "policy",
            "queue",
            "restore",
            "run",
            "tuning",
            "victims",
        )
    ),
    *(f"tests/api/agent/test_{name}.py" for name in ("block_io", "burst", "harm", "oom_kills")),
]
ONLY_HERE = [
    f"tests/guest/inside/{name}.py" for name in ("disks", "distress", "node_qos", "rollouts", "system_settings")
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "selection",
    [
        pytest.param(ONLY_HERE, id="what needs a machine of its own"),
        pytest.param(["-m", "cgroup_v2", *AGAIN], id="what differs on cgroup v2"),
        pytest.param(["-m", "not cgroup_v2", *AGAIN], id="the rest"),
    ],
)
def test_suite(guest, selection):
    result = run_module(guest, ["pytest", "-q", "--tb=short", "--durations=40", *selection], "SUBLET_KILLS=3")
    print(result.stdout, result.stderr)
    assert result.returncode == 0
