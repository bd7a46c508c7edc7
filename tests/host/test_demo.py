"""scripts/demo gives its table and chart, and leaves nothing behind however it ends. No test here judges a timing."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab.checkout import CHECKOUT, built
from lab.host.cgroups import Cgroup, scratch_cgroup
from lab.waiting import PATIENCE_SECONDS, wait_for

pytestmark = pytest.mark.alone  # In its surge the kernel may kill, which other tests count.

DEMO = CHECKOUT / "scripts" / "demo"
SCENARIOS = ["alone", *(f"{job}, {way}" for job in ("arithmetic", "scan") for way in ("Kubernetes weights", "sublet"))]


@dataclass(frozen=True)
class Stage:
    """A cgroup and a temporary folder that only the demo uses, so that whatever is in them is the demo's."""

    cgroup: Cgroup
    temporary: Path
    chart: Path

    def start_demo(self, seconds: float) -> "subprocess.Popen[str]":
        environment = ["env", f"SUBLET_BUILD={built('.')}", f"TMPDIR={self.temporary}"]
        flags = [
            "--disk",
            str(self.temporary),
            "--file-mib",
            "64",
            "--seconds",
            str(seconds),
            "--rate",
            "200",
            "--chart",
            str(self.chart),
        ]
        return self.cgroup.start([*environment, DEMO, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def programs(self) -> set[str]:
        names = set()
        for pid in self.cgroup.pids():
            try:
                names.add(Path(f"/proc/{pid}/comm").read_text().strip())
            except OSError:
                continue
        return names

    def leftovers(self) -> list[str | Path]:
        cgroups = [path for folder in self.cgroup.distinct_folders() for path in folder.iterdir() if path.is_dir()]
        return [*self.programs(), *cgroups, *self.temporary.iterdir()]


@pytest.fixture
def stage(tmp_path: Path) -> Iterator[Stage]:
    # Not under tmp_path, which is too long for the sockets that go beneath it.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as temporary, scratch_cgroup() as scratch:
        cgroup = scratch.child("demo")
        if cgroup.is_v2:
            os.setxattr(cgroup.folders["unified"], "user.delegate", b"1")  # How systemd marks a delegated cgroup.
        yield Stage(cgroup, Path(temporary), tmp_path / "demo.svg")


def test_a_short_run_gives_the_table_and_the_chart(stage: Stage) -> None:
    demo = stage.start_demo(seconds=0.3)
    output, errors = demo.communicate(timeout=2 * PATIENCE_SECONDS)

    # Whether the agent is quicker than the surge is a benchmark's business. The verdict must match the report.
    assert "Kernel OOM kills: " in output, output + errors
    went_well = "The agent ended the batch job: " in output and "Kernel OOM kills: 0." in output
    assert demo.returncode == (0 if went_well else 1), output + errors
    lines = [line for line in output.splitlines() if line.startswith("|")]
    headings, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    table = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
    assert list(table) == SCENARIOS
    for scenario, row in table.items():
        assert 0 < float(row["p50 ms"]) <= float(row["p99 ms"]), scenario
        assert (int(row["Batch units/s"]) > 0) == (scenario != "alone"), scenario

    labels = set(ElementTree.parse(stage.chart).getroot().itertext())
    assert labels >= {*SCENARIOS, *(f"{row['p99 ms']} ms" for row in table.values())}
    assert stage.leftovers() == []


@pytest.mark.parametrize(
    ("ending", "running"),
    [
        pytest.param(signal.SIGINT, {"sublet", "redis-server", "sublet-spin"}, id="Ctrl-C beside batch"),
        pytest.param(signal.SIGINT, {"sublet", "redis-server", "sublet-grow"}, id="Ctrl-C in the surge"),
        pytest.param(signal.SIGHUP, {"redis-server"}, id="terminal closed"),
    ],
)
def test_an_interrupted_run_leaves_nothing(stage: Stage, ending: signal.Signals, running: set[str]) -> None:
    demo = stage.start_demo(seconds=1 if "sublet-spin" in running else 0.3)  # Long enough to be seen.
    wait_for(f"{running} to run", lambda: running <= stage.programs())
    assert stage.leftovers()

    os.killpg(demo.pid, ending)  # As a terminal does.
    _, errors = demo.communicate(timeout=PATIENCE_SECONDS)

    assert demo.returncode == 128 + ending
    assert "Traceback" not in errors
    assert stage.leftovers() == []
    assert not stage.chart.exists()
