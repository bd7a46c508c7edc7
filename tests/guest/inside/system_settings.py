"""Settings of the whole kernel. Only for the guest."""

from pathlib import Path

from lab.waiting import wait_for
from tests.host.conftest import rig  # noqa: F401

MIN_FREE, SCALE = (Path("/proc/sys/vm", name) for name in ("min_free_kbytes", "watermark_scale_factor"))


def values():
    return [int(each.read_text()) for each in (MIN_FREE, SCALE)]


def test_sysctls_are_set_repaired_audited_and_restored(rig):  # noqa: F811
    before = values()
    one_percent = int(Path("/proc/meminfo").read_text().split()[1]) // 100
    rig.start_with(system={"minFree": "1%", "watermarkScaleFactor": 150, "memcgReaper": "enabled"})
    wait_for("the values", lambda: values() == [one_percent, 150])
    assert "this one does not" in "".join(each["reason"] for each in rig.status()["skips"])

    SCALE.write_text(str(before[1]))
    wait_for("the repair", lambda: rig.status()["repairs"] == 1 and values() == [one_percent, 150])
    wait_for("the audit trail", lambda: len(rig.query("SELECT * FROM audit WHERE file LIKE 'vm.%'")) == 3)

    rig.restart()
    rig.write_policy(system={"minFree": "1%", "watermarkScaleFactor": 401})
    wait_for("one out of range to be put back", lambda: values() == [one_percent, before[1]])
    assert rig.log().count("401 is outside 10 to 400") == 1
    rig.kill()
    assert rig.restore().returncode == 0 and values() == before
