"""The .deb under systemd, from installing it to purging it."""

import json

import pytest

from lab.waiting import wait_for
from tests.guest.machine import POLICY, Machine
from tests.packages import package

# The package names the libraries of the release that built it, and the guest is a later one that has been given them.
INSTALL = "dpkg --force-depends --install /tmp/sublet.deb"
BACKUP = "system.slice/test-backup.service"


@pytest.fixture
def machine(guest, tmp_path):
    (deb,) = package(tmp_path, "--only=deb")
    guest.write("/tmp/sublet.deb", deb.read_bytes())
    # What other tests have installed by hand would hide the package's files.
    guest.run(f"rm -f /etc/systemd/system/sublet.service /etc/default/sublet {POLICY}")
    guest.run("mv /usr/local/bin/sublet /usr/local/bin/set-aside")
    yield Machine(guest)
    print(guest.run("journalctl -o cat -u sublet", check=False).stdout)
    guest.run("mv /usr/local/bin/set-aside /usr/local/bin/sublet")
    guest.run("systemctl stop 'test-*' 'sublet-*.scope'; rm -f /tmp/*.out /tmp/sublet.deb")
    guest.run("! test -e /etc/default/sublet || dpkg --purge sublet")


def test_the_unit_protects_a_service_through_an_upgrade_and_removal_restores(machine):
    def settings():
        files = [machine.read(BACKUP, file) for file in ("cpu.idle", "cpu.weight", "memory.max")]
        return files, machine.run("systemctl show -p CPUWeight -p MemoryMax test-backup").stdout

    def writes():
        return [entry for entry in machine.status()["recent"] if entry["target"] == "pod/host/backup"]

    def agent():
        return machine.run("systemctl show --value -p MainPID sublet").stdout

    machine.run(f"{INSTALL} && systemctl is-enabled sublet")
    machine.await_agent()
    diagnosis = json.loads(machine.run("sublet doctor -o json").stdout)
    found = {each["name"]: each for each in diagnosis["checks"] + diagnosis["features"]}
    assert {each["state"] for each in found.values()} == {"ok", "works", "unused"}, found
    assert [found[name]["detail"] for name in ("cgroups", "driver")] == ["v2", "systemd, on a plain host"]

    machine.start_unit("backup", "sublet-spin --threads 8", "CPUWeight=250")
    before = settings()
    web = machine.start_unit("web", "sublet-spin --threads 4")
    units = [
        {"name": "web", "class": "service", "unit": "test-web.service"},
        {"name": "backup", "class": "batch", "unit": "test-backup.service", "memory": "100Mi"},
    ]
    machine.write_policy(hostWorkloads=units, cpu={"cap": {"enabled": False}})
    machine.await_value(BACKUP, "cpu.idle", "1")
    machine.await_value(BACKUP, "memory.max", str(100 << 20))
    assert machine.share_of_cpu(web, BACKUP) > 0.9

    machine.run("systemctl kill --signal STOP test-web test-backup")  # dpkg is slow enough without rivals
    first, managed, written = agent(), settings(), writes()
    machine.run(INSTALL)
    machine.await_agent()
    assert agent() != first
    assert len(written) == 3
    assert (settings(), writes()) == (managed, written), "nothing was undone or written again"

    machine.run("dpkg --remove sublet")
    assert agent() == "0\n"
    assert settings() == before
    wait_for("the last trace to go", lambda: not machine.traces())
    machine.run(f"test -e {POLICY} && test -e /var/lib/sublet/journal.db")

    machine.run("dpkg --purge sublet")
    assert machine.run("find /etc /var/lib /usr/bin /usr/lib/systemd /usr/share/doc -name '*sublet*'").stdout == ""
