"""What the standalone agent remembers of past use."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from lab.checkout import SAMPLES
from lab.host.cgroups import MIB
from lab.waiting import wait_for
from tests.host.rig import grow

POOL = ("--memory-capacity", "1000Mi")
SAMPLE = (SAMPLES / "history-1.sql").read_text()


def lendable_mib(rig):
    return rig.status()["memoryBytes"]["lendable"] // MIB


def plant(rig, script):
    rig.state_dir.mkdir(mode=0o700, exist_ok=True)
    (rig.state_dir / "history.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(rig.state_dir / "history.db")) as history:
        history.executescript(script)


def test_a_new_service_counts_at_its_request_and_a_restart_does_not_make_it_new_again(rig):
    rig.start_with(*POOL, lending={"warmUp": "24h"})
    rig.launch("service", "web", grow(100), memory="600Mi")
    assert 190 <= lendable_mib(rig) <= 200
    rig.write_policy(lending={"warmUp": "0s"})
    wait_for("its use to count", lambda: lendable_mib(rig) > 650)
    rig.stop()
    rig.start_with(*POOL, lending={"warmUp": "24h"})
    assert 650 < lendable_mib(rig) <= 700


def test_the_peaks_in_a_history_of_format_1_are_taken_up(rig):
    rig.start_with(*POOL, lending={"warmUp": "24h"})
    rig.launch("service", "web", grow(100), memory="600Mi")
    rig.stop()
    [(uid,)] = rig.query("SELECT uid FROM launches")
    plant(rig, f"{SAMPLE} UPDATE services SET uid = '{uid}'; UPDATE forecasts SET saved_at = unixepoch() * 1000;")
    rig.start()
    # The margin, the use of 100, 60% of the way to the peak of 500, and the swing of 20.
    assert 1000 - 200 - 100 - 240 - 20 - 20 <= lendable_mib(rig) <= 440


def test_the_history_can_be_replayed_while_the_agent_runs(rig):
    rig.start_with(*POOL)
    rig.launch("service", "web", grow(300))
    rig.launch("batch", "job", grow(100))
    rig.stop()
    (rig.state_dir / "history.db").unlink()
    rig.start()

    def replayed():
        run = subprocess.run(rig.command("replay", "--batch", "recorded", "-o", "json"), capture_output=True)
        return run.returncode == 0 and json.loads(run.stdout)

    result = wait_for("the first sample", replayed)
    assert result["trace"]["memoryBytes"]["capacity"] == 1000 * MIB
    assert 300 <= result["trace"]["memoryBytes"]["peakUse"] // MIB <= 340
    with closing(sqlite3.connect(rig.state_dir / "history.db")) as history:
        assert 100 <= history.execute("SELECT batch_use FROM samples WHERE resource = 1").fetchone()[0] // MIB <= 120


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (None, "history.db: file is not a database"),
        ("PRAGMA user_version = 2", "history.db: its format is version 2"),
        (f"{SAMPLE} UPDATE peaks SET use = 'much'", "history.db: its forecast is damaged"),
    ],
    ids=["not-sqlite", "newer", "bad-figures"],
)
def test_a_history_that_cannot_be_used_is_reported_and_stops_nothing(rig, script, complaint):
    plant(rig, script or "")
    if script is None:
        (rig.state_dir / "history.db").write_text("not a database, but long enough to be mistaken for one\n" * 100)
    rig.start_with(*POOL)
    wait_for("the complaint", lambda: complaint in rig.log())
    assert lendable_mib(rig) > 750
