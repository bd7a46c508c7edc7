"""The guest is the machine that the other tests take it to be."""

import hashlib
import random
import subprocess
from pathlib import Path

import pytest

from lab.guest.machine import CommandError, CommandTimeoutError, Guest, GuestError
from lab.node.recipe import NETWORK


def test_has_cgroup_v2_and_psi_but_no_swap_or_route_out(guest: Guest) -> None:
    assert {"cpu", "memory"} <= set(guest.read("/sys/fs/cgroup/cgroup.controllers").split())
    assert guest.read("/sys/fs/cgroup/system.slice/memory.pressure").startswith("some avg10=")
    assert guest.read("/proc/swaps").splitlines()[1:] == []
    assert [line.split()[0] for line in guest.run("busybox ip route").stdout.splitlines()] == [NETWORK]


def test_commands_run_on_both_cpus(guest: Guest) -> None:
    assert guest.run("nproc; systemd-run --quiet --pipe nproc").stdout == "2\n2\n"


def test_systemd_runs_and_can_reload(guest: Guest) -> None:
    guest.run("systemctl daemon-reload")
    assert guest.run("systemctl is-active multi-user.target").stdout == "active\n"
    assert guest.run("systemctl is-active redis-server", check=False).stdout == "inactive\n"


def test_one_cpu_quota_always_stands(guest):
    guest.run("systemctl daemon-reload")
    assert guest.read("/sys/fs/cgroup/quota.slice/cpu.max") == "100000 100000\n"


def test_status_and_streams_come_back(guest: Guest) -> None:
    result = guest.run("seq 100000; echo oops >&2; exit 3", check=False)
    assert (result.returncode, result.stderr) == (3, "oops\n")
    assert result.stdout.split() == [str(number) for number in range(1, 100001)]
    with pytest.raises(CommandError, match=r"(?s)exit status 2.*No such file"):
        guest.run("ls /missing")


def test_background_process_outlives_its_command(guest: Guest) -> None:
    guest.run("mkfifo /tmp/go /tmp/done; (cat /tmp/go && seq 100000 && echo alive >/tmp/done) &", timeout=30)
    assert guest.run(": >/tmp/go; cat /tmp/done; rm /tmp/go /tmp/done", timeout=30).stdout == "alive\n"


def test_timeout_kills_the_process_group(guest: Guest) -> None:
    with pytest.raises(CommandTimeoutError):
        guest.run("sleep 4242 & wait", timeout=1)
    # A survivor would make pidwait time out; 1 means that the process had already gone.
    assert guest.run("pidwait --full --exact 'sleep 4242'", check=False, timeout=30).returncode in (0, 1)


def test_user_gets_a_session_with_a_service_manager(guest: Guest) -> None:
    assert guest.run("systemd-run --user --quiet --pipe id -u", user="tester").stdout == "1000\n"


@pytest.mark.parametrize("user", [None, "tester"])
def test_commands_are_not_shielded_from_the_oom_killer(guest: Guest, user: str | None) -> None:
    assert guest.run("cat /proc/self/oom_score_adj", user=user).stdout == "0\n"


def test_files_cross_unchanged(guest: Guest) -> None:
    content = random.Random(0).randbytes(4 << 20)
    guest.write("/tmp/new/file", content, mode=0o600)
    report = guest.run("stat -c %a /tmp/new/file; md5sum </tmp/new/file; rm -r /tmp/new").stdout
    assert report.split() == ["600", hashlib.md5(content).hexdigest(), "-"]
    with pytest.raises(FileNotFoundError):
        guest.read("/tmp/new/file")


def test_installed_binary_runs_with_libraries_that_the_guest_lacks(guest: Guest, tmp_path: Path) -> None:
    def link(output: str, source: str, *flags: str) -> None:
        command = ["g++", "-xc++", "-", "-o", output, "-L.", f"-Wl,-rpath,{tmp_path}", *flags]
        subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)

    link("libinner.so", "int inner() { return 41; }", "-shared", "-fPIC")
    link("libouter.so", "int inner(); int outer() { return inner() + 1; }", "-shared", "-fPIC", "-linner")
    main = 'int outer(); int main() { printf("%d %s", outer(), realpath("/proc/self/exe", nullptr)); }'
    link("probe", main, "-include", "stdio.h", "-include", "stdlib.h", "-louter")

    guest.install(tmp_path / "probe")

    expected = "42 /usr/local/bin/probe"
    assert guest.run("probe").stdout == expected
    assert guest.run("probe", user="tester").stdout == expected
    assert guest.run("systemd-run --quiet --pipe probe").stdout == expected


def test_failed_boot_shows_the_console() -> None:
    with pytest.raises(GuestError, match="Kernel panic"), Guest(memory_mib=512, kernel_args=["rdinit=/missing"]):
        pass
