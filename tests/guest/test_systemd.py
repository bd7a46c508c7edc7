"""The standalone agent as a systemd unit, among other units."""

import pytest

from lab.checkout import CHECKOUT
from lab.waiting import wait_for
from tests.guest.machine import CGROUPS, Machine

UNIT = (CHECKOUT / "deploy" / "sublet.service").read_text()
BATCH_SLICE = "sublet.slice/sublet-batch.slice"
SLEEP = "sh -c 'echo started; exec sleep 600'"
GROW = "sublet-grow --rate 200 --steady --to"


@pytest.fixture(scope="module")
def installed(guest):
    guest.write("/etc/systemd/system/sublet.service", UNIT)
    guest.write("/etc/systemd/system/test-job.service", "[Service]\nExecStart=sleep 600\n")
    guest.write(
        "/etc/systemd/system/test-tuned.service", "[Service]\nExecStart=sleep 600\nCPUWeight=250\nMemoryMax=1G\n"
    )
    guest.run("systemctl daemon-reload")
    return Machine(guest)


@pytest.fixture
def machine(installed):
    yield installed
    print(installed.run("journalctl -I -o cat -u sublet", check=False).stdout)
    installed.run("systemctl stop sublet 'test-*' 'sublet-*.scope'; rm -f /tmp/*.out; sublet restore")
    wait_for("the last trace to go", lambda: not installed.traces())


def test_a_unit_that_sublet_did_not_start_keeps_its_cpu(machine):
    service = machine.start_unit("web", "sublet-spin --threads 4")
    machine.start_unit("rival", "sublet-spin --threads 8")
    machine.await_output("rival", "spinning")
    unprotected = machine.share_of_cpu(service, "system.slice/test-rival.service")
    machine.run("systemctl stop test-rival")

    machine.start_agent()
    batch = machine.launch("make", "--class batch", "sublet-spin --threads 8", "spinning")
    assert batch.startswith(f"{BATCH_SLICE}/sublet-make-") and batch.endswith(".scope")
    assert machine.read("sublet.slice", "cpu.idle") == "1"
    protected = machine.share_of_cpu(service, batch)
    print(f"the service's share: {unprotected:.1%} beside a plain unit, {protected:.1%} beside batch")
    assert unprotected < 0.7 and protected > 0.9


def test_a_unit_that_sublet_did_not_start_gets_memory_back(machine):
    kills = machine.oom_kills()
    machine.start_agent(memory={"evictAt": "40%"})
    machine.launch("hog", "--class batch", f"{GROW} 600", "holding")
    machine.start_unit("web", f"{GROW} 700")
    machine.await_output("hog", "exit 1")
    machine.await_output("web", "holding")
    assert "ending run/hog: memory is needed back: the machine uses" in machine.output("hog")
    assert machine.oom_kills() == kills


def test_a_kill_by_the_kernel_is_told_though_systemd_removes_the_scope(machine):
    machine.start_agent()
    when_told = f"echo started; until [ -e /tmp/go.out ]; do sleep 0.2; done; exec {GROW} 100"
    machine.launch("greedy", "--class batch --memory 32Mi", f"sh -c '{when_told}'", "started")
    machine.run("touch /tmp/go.out")
    machine.await_output("greedy", "exit 137")
    machine.await_output("greedy", "run/greedy: the kernel killed 1 of its processes")
    assert " run/greedy " in machine.run("sublet audit --action oom-kill").stdout


def test_only_a_kill_by_the_kernel_that_is_for_others_counts_as_an_eviction(machine):
    machine.start_agent()
    when_told = f"sh -c 'echo started; until [ -e /tmp/go.out ]; do sleep 0.2; done; exec {GROW} 100'"
    machine.launch("greedy", "--class batch --memory 32Mi --retries 0", when_told, "started")
    machine.run("touch /tmp/go.out")
    machine.await_output("greedy", "exit 137")

    machine.launch("modest", "--class batch --memory 256Mi --retries 0", f"{GROW} 100", "holding")
    # The agent wakes only once the scope has gone, with its counts.
    machine.run("systemctl kill --kill-whom main --signal STOP sublet")
    machine.run("pid=$(pgrep -f '^sublet run --name modest'); echo $pid >/tmp/pid.out; kill -STOP $pid")
    machine.run(f"echo 16M >{CGROUPS}/{BATCH_SLICE}/memory.max")
    wait_for("the scope to go", lambda: "modest" not in machine.run(f"ls {CGROUPS}/{BATCH_SLICE}").stdout)
    machine.run("systemctl kill --kill-whom main --signal CONT sublet; kill -CONT $(cat /tmp/pid.out)")
    machine.await_output("modest", "exit ")
    assert "exit 123" in machine.output("modest")


def test_workloads_and_values_survive_restarts_and_reloads(machine):
    machine.start_agent("--memory-capacity 1Gi")
    job = machine.launch("job", "--class batch --cpu 255m --memory 64Mi", SLEEP, "started")
    web = machine.launch("web", "--class service", SLEEP, "started")
    files = {
        (BATCH_SLICE, "cpu.idle"): "1",
        ("sublet.slice", "cpu.idle"): "0",
        ("sublet.slice", "memory.max"): str(1 << 30),
        ("sublet.slice", "memory.swap.max"): "0",
        (job, "cpu.max"): "26000 100000",  # systemd keeps a quota in whole percent
        (job, "memory.max"): str(64 << 20),
    }
    processes = [machine.read(group, "cgroup.procs") for group in (job, web)]
    recent = machine.status()["recent"]

    for command in ("restart sublet", "kill --signal KILL sublet", "stop sublet", "daemon-reload", "start sublet"):
        machine.run(f"systemctl {command}")
        assert {key: machine.read(*key) for key in files} == files, command
    machine.await_agent()
    status = machine.status()
    assert [pod["pod"] for pod in status["pods"]] == ["run/job", "run/web"]
    assert status["recent"] == recent, "nothing was written again"

    machine.run("systemctl stop sublet && sublet restore && systemctl daemon-reload")
    assert [machine.read(*key) for key in files] == ["0", "0", "max", "max", "max 100000", "max"]
    assert [machine.read(group, "cgroup.procs") for group in (job, web)] == processes


def test_named_units_are_managed_through_restarts_and_restored(machine):
    def settings():
        properties = "-p CPUWeight -p CPUQuotaPerSecUSec -p MemoryMax"
        files = [machine.read(tuned, file) for file in ("cpu.idle", "cpu.weight", "cpu.max", "memory.max")]
        return machine.run(f"systemctl show {properties} test-job test-tuned").stdout, files

    job, tuned = "system.slice/test-job.service", "system.slice/test-tuned.service"
    machine.run("systemctl start test-tuned")
    before = settings()
    machine.start_agent(
        hostWorkloads=[
            {"name": "job", "class": "batch", "unit": "test-job.service"},
            {"name": "tuned", "class": "batch", "unit": "test-tuned.service", "cpu": "500m", "memory": "100Mi"},
            {"name": "itself", "class": "batch", "unit": "sublet.service"},
        ]
    )
    skips = {skip["target"]: skip["reason"] for skip in machine.status()["skips"]}
    assert skips["pod/host/job"] == "test-job.service is not running"
    assert "contains the agent" in skips["pod/host/itself"]

    for command in ("start test-job", "daemon-reload", "restart test-job test-tuned"):
        machine.run(f"systemctl {command}")
        machine.await_value(job, "cpu.idle", "1")
        machine.await_value(tuned, "cpu.idle", "1")
        machine.await_value(tuned, "memory.max", str(100 << 20))
        assert machine.read(job, "io.max") is not None, "its disks can be limited"

    machine.run("systemctl kill --signal KILL sublet; systemctl stop sublet; sublet restore")
    assert settings() == before
    assert machine.read(job, "cpu.idle") in (None, "0")
    assert machine.traces() == []


def test_a_pool_limit_below_what_services_use_is_not_given_to_systemd(machine):
    machine.start_agent("--memory-capacity 1Gi")
    web = machine.launch("web", "--class service", f"{GROW} 100", "holding")
    machine.run("systemctl stop sublet")
    machine.start_agent("--memory-capacity 64Mi")
    assert any("below what the group already uses" in skip["reason"] for skip in machine.status()["skips"])
    assert machine.read("sublet.slice", "memory.max") == str(1 << 30)
    assert machine.read(web, "cgroup.procs")


def test_a_hold_that_systemd_wipes_is_put_back(machine):
    machine.start_agent("--memory-capacity 256Mi", memory={"longestHold": "10m"})
    job = machine.launch("hog", "--class batch", f"{GROW} 218", "holding")
    ceiling = wait_for("the hold", lambda: machine.read(job, "memory.high").strip("max"))
    machine.run(f"systemctl set-property --runtime {job.rpartition('/')[2]} TasksMax=99 MemoryLow=1M")
    wait_for("the repair", lambda: machine.status()["repairs"])
    machine.await_value(job, "memory.high", ceiling)
    machine.run("systemctl kill --signal KILL --kill-whom main sublet; systemctl stop sublet")
    machine.await_value(job, "memory.high", "max")


def test_a_stalled_systemd_delays_no_cap(machine):
    def await_quota(what, holds):
        wait_for(what, lambda: (quota := machine.read(job, "cpu.max").split()[0]) != "max" and holds(int(quota)))

    job = machine.start_unit("busy", "sublet-spin --threads 8", "CPUWeight=100")
    named = {"name": "busy", "class": "batch", "unit": "test-busy.service"}
    spec = {"cpu": {"batchPriority": "unchanged"}}
    # No call times out, so whatever waits behind one waits for ever.
    machine.start_agent("\nSYSTEMD_BUS_TIMEOUT=1h", **spec, hostWorkloads=[named | {"cpu": "16"}])
    await_quota("the limit", lambda quota: quota == 1_600_000)
    when_told = "until [ -e /tmp/go.out ]; do sleep 1; done; exec sublet-spin --threads 2"
    web = machine.launch("web", "--class service", f"sh -c 'echo started; {when_told}'", "started")

    machine.run("systemctl kill --signal STOP dbus.service")
    try:
        machine.run("sublet run --class batch -- true >/tmp/waiting.out 2>&1 &")
        machine.write_policy(**spec, hostWorkloads=[named | {"cpu": "15"}])
        wait_for("the new limit to be wanted", lambda: "1500000" in str(machine.status()["writes"]))
        machine.run("touch /tmp/go.out")
        await_quota("a cap", lambda quota: quota < 1_500_000)
        machine.run(f"echo 1 >{CGROUPS}/{web}/cgroup.kill")
        await_quota("the cap to be lifted", lambda quota: quota == 1_500_000)
        assert machine.run("systemctl show -P CPUQuotaPerSecUSec test-busy").stdout == "16s\n"
    finally:
        machine.run("systemctl kill --signal CONT dbus.service")
    wait_for("the property", lambda: machine.run("systemctl show -P CPUQuotaPerSecUSec test-busy").stdout == "15s\n")
    machine.write_policy(**spec, hostWorkloads=[named])
    machine.await_value(job, "cpu.max", "max 100000")
    wait_for(
        "the property to go", lambda: "infinity" in machine.run("systemctl show -P CPUQuotaPerSecUSec test-busy").stdout
    )


@pytest.mark.slow
def test_values_go_to_their_files_once_a_call_to_systemd_has_timed_out(machine):
    job = machine.start_unit("idle", "sleep 600", "CPUWeight=100")
    named = {"name": "idle", "class": "batch", "unit": "test-idle.service"}
    machine.start_agent(hostWorkloads=[named])
    machine.await_value(job, "cpu.idle", "1")
    machine.run("systemctl kill --signal STOP dbus.service")
    try:
        machine.write_policy(hostWorkloads=[named | {"cpu": "1", "memory": "100Mi"}])
        machine.await_value(job, "cpu.max", "100000 100000")
        machine.await_value(job, "memory.max", str(100 << 20))
        assert "replaced by writing the file" in str(machine.status()["skips"])
    finally:
        machine.run("systemctl kill --signal CONT dbus.service")


@pytest.mark.slow
def test_a_hung_agent_is_replaced(machine):
    def main_pid():
        return machine.run("systemctl show -P MainPID sublet").stdout.strip()

    machine.start_agent("--memory-capacity 256Mi", memory={"longestHold": "10m"})
    job = machine.launch("hog", "--class batch", f"{GROW} 218", "holding")
    wait_for("the hold", lambda: machine.read(job, "memory.high").strip("max"))
    hung = main_pid()
    machine.run("systemctl kill --signal STOP --kill-whom main sublet")
    wait_for("another agent", lambda: main_pid() not in (hung, "0"))
    machine.await_agent()
    assert "the agent hung" in machine.run("sublet audit --action restore").stdout


def test_an_ordinary_user_works_through_their_own_systemd(machine):
    machine.run("systemd-run --user --quiet --unit agent sublet agent --standalone", user="tester")
    job = machine.launch("mine", "--class batch --memory 64Mi", SLEEP, "started", user="tester")
    assert "/user@1000.service/sublet_" in job
    assert (machine.read(job, "memory.max"), machine.read(f"{job}/../..", "cpu.idle")) == (str(64 << 20), "1")
    machine.run(
        "systemctl --user stop 'sublet-*.scope' && systemctl --user stop agent && sublet restore", user="tester"
    )


def test_an_ordinary_user_works_in_a_delegated_subtree_and_hands_it_back(machine):
    script = """
        sublet agent --standalone --memory-capacity 256Mi & agent=$!
        sublet run --class batch -- sh -c 'group=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
            echo $group idle $(cat $group/../cpu.idle) limit $(cat $group/../../memory.max)'
        kill $agent; wait $agent; echo stopped with $?; sleep 600
    """
    machine.guest.write("/tmp/delegated.sh", script)
    unit = machine.start_unit("own", "sh /tmp/delegated.sh", "User=tester", "Delegate=yes")
    machine.await_output("own", "stopped with 0")
    assert f"{CGROUPS}/{unit}/sublet_" in machine.output("own")
    assert f"idle 1 limit {256 << 20}" in machine.output("own")
    assert machine.read(unit, "cgroup.subtree_control") == ""
    assert machine.traces() == []


@pytest.mark.parametrize(
    ("delegate", "lack"), [("no", "cannot make groups beneath cgroup"), ("memory", "lacks the cpu controller")]
)
def test_an_ordinary_user_is_told_what_is_lacking(machine, delegate, lack):
    properties = f"-p User=tester -p Delegate={delegate} --slice test-bare"
    result = machine.run(f"systemd-run --quiet --collect --pipe {properties} sublet agent --standalone", check=False)
    assert result.returncode == 1 and lack in result.stderr
