"""doctor, top, audit and snapshot, on a plain host."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from lab.checkout import built
from lab.host.cgroups import MIB
from lab.waiting import wait_for
from tests.cases.planning import plan_of, sublet
from tests.host.rig import spin
from tests.terminal import terminal

COLOUR = re.compile(r"\x1b\[[\d;]*3[1-6]m")


def by_name(findings):
    return {each["name"]: each for each in findings}


def test_doctor_agrees_with_the_agent_and_the_kernel(rig):
    before = rig.ask("doctor")
    assert before["ready"] and not rig.state_dir.exists()
    assert by_name(before["checks"])["agent"]["detail"] == "none runs on this state folder"

    rig.start()
    _, group = rig.launch("batch", "job")
    diagnosis = rig.ask("doctor")
    checks, features = by_name(diagnosis["checks"]), by_name(diagnosis["features"])
    assert checks["kernel"]["detail"].startswith(f"Linux {os.uname().release}")
    assert checks["cgroups"]["detail"].startswith(rig.status()["cgroupMode"])
    assert checks["driver"]["detail"] == "cgroupfs, on a plain host"
    assert checks["agent"]["detail"].startswith("running under the policy")
    for feature, file in (("idle-priority", "cpu.idle"), ("memory-hold", "memory.high")):
        assert features[feature]["state"] == ("works" if group.path(file).exists() else "replaced")
    unused = {name for name, each in features.items() if each["state"] == "unused"}
    assert unused == {"cpuset-suppression", "numa-pinning", "values-before-start"}
    assert all(each["remedy"] for each in features.values() if each["state"] in ("replaced", "missing"))


@pytest.mark.alone
def test_doctor_names_a_rival(rig):
    rival = rig.scratch.child("rival").start([shutil.copy("/bin/sleep", rig.folder / "koordlet"), "600"])
    wait_for("it to start", lambda: Path(f"/proc/{rival.pid}/comm").read_text() == "koordlet\n")
    check = by_name(rig.ask("doctor")["checks"])["rivals"]
    assert check["state"] == "warning" and f"koordlet (process {rival.pid})" in check["detail"]


def test_doctor_fails_where_an_agent_could_not_start(rig):
    rig.state_dir.write_text("")
    answer = rig.attempt("doctor")
    assert (answer.returncode, answer.stderr) == (1, "sublet: not ready: see permissions\n")
    assert "Fix: run as root, or name another --state-dir" in answer.stdout
    assert "\x1b" not in answer.stdout and max(map(len, answer.stdout.splitlines())) <= 80


def test_doctor_does_not_take_a_hung_agent_for_none(agent):
    with agent.paused():
        answer = agent.attempt("doctor")
    assert (answer.returncode, answer.stderr) == (1, "sublet: not ready: see agent\n")


def test_colour_is_for_terminals_without_no_color(agent):
    agent.launch("batch", "job")
    assert "\x1b" not in agent.attempt("top").stdout
    for verb, text in (("doctor", "system-settings"), ("top", "q quit"), ("top --once", "ended with 0")):
        for no_color, is_coloured in (("", True), ("1", False)):
            with terminal(agent.folder, ["env", f"NO_COLOR={no_color}", *agent.command(verb)], height=60) as shown:
                shown.await_text(text)
                assert bool(COLOUR.search(shown.screen("-e"))) == is_coloured, (verb, no_color)


def test_top_follows_the_agent_in_a_terminal(agent):
    agent.launch("service", "web", cpu="500m", memory="64Mi")
    with terminal(agent.folder, agent.command("top", "--interval", "200ms")) as shown:
        screen = shown.await_text("SERVICES (1)", "run/web", "BATCH (0)", "q quit", "NUMA", "pressure", "THROTTLED")
        assert re.search(r"^reserved +■+·+ +500m +\d+% +■+·+ +64Mi", screen, re.M)
        assert re.search(r"^lent +·+ +0", screen, re.M)

        agent.run("batch", spin(1), name="busy", cpu=f"{100 * os.cpu_count()}m")
        shown.await_text("BATCH (1)", "run/busy", "write", "lent      ■")
        for number in range(12):
            agent.launch("service", f"idle-{number:02}")
        shown.await_text("SERVICES (13)", "run/busy", "LATEST ACTIONS", "q quit")

        shown.press("s", "s", "s", "Tab", "Down", "Down", "Down")
        shown.await_text("sort: name", "show: services", "run/web", without=["BATCH"])
        shown.press("Tab", "Tab", "Tab")
        shown.resize(160, 50)
        shown.await_text("STALL", "CACHE", "run/idle-00", "run/idle-11", "run/web", "run/busy")
        shown.resize(80, 24)  # Or tmux 3.3 would wrap the long lines onto the screen that it gives back.
        shown.await_text("q quit", without=["CACHE"])

        agent.stop()
        shown.await_text("Out of date: no agent is running", "run/busy")
        agent.start()
        shown.await_text("q quit")
        shown.press("q")
        assert shown.await_text("ended with 0").split() == ["before", "ended", "with", "0"]


def test_top_does_without_utf_8_or_terminfo_and_gives_the_screen_back_on_ctrl_c(agent):
    with terminal(agent.folder, ["env", "LC_ALL=C", "TERM=unheard-of", *agent.command("top")]) as shown:
        assert shown.await_text("q quit", "lent      ....").isascii()
        with agent.paused():
            shown.press("s")
            shown.await_text("sort: memory")
            shown.press("C-c")
            assert "SERVICES" not in shown.await_text("ended with")


def test_audit_searches_by_pod_and_time_with_the_agent_dead(rig):
    assert "there is no journal" in rig.attempt("audit").stderr
    rig.start()
    for name in ("job", "job-2"):
        rig.launch("batch", name, memory="64Mi")
    wait_for("the audit trail", lambda: rig.ask("audit", "job-2")["entries"])
    rig.stop()
    rig.query("UPDATE audit SET time_ms = 1772373600500 WHERE target = 'pod/run/job'")  # 2026-03-01T14:00:00.5Z
    rig.query("UPDATE boot SET id = 'another'")

    def targets(*arguments):
        return {entry["target"] for entry in rig.ask("audit", *arguments)["entries"]}

    assert targets("job") == targets("run/job") == targets("-n", "run", "job") == {"pod/run/job"}
    assert targets("host/job") == targets("run") == targets("jo%") == targets("' OR 1 --") == set()
    assert targets("--until", "2026-03-01T14:00:00Z") == targets("--until", "2026-03-02") == {"pod/run/job"}
    assert targets("--until", "2026-03-01T14:59:59+01:00") == targets("--action", "kill") == set()
    assert targets("--since", "1h") == targets("--since", "1d") == targets() - {"pod/run/job"} != set()
    latest = rig.ask("audit", "--limit", "1")
    assert latest == {"entries": rig.ask("audit")["entries"][-1:], "more": True}
    assert re.search(
        rf"2026-03-01T14:00:00\S* +write +run/job +memory\S+ +\S+ +{64 * MIB}", rig.attempt("audit").stdout
    )
    assert '--since: "yesterday" is not a time' in rig.attempt("audit", "--since", "yesterday").stderr
    assert rig.query("SELECT id FROM boot") == [("another",)]


def test_a_snapshot_of_a_host_can_be_planned(rig):
    rig.start_with("--memory-capacity", "400Mi", memory={"holdAt": "80%"})
    rig.hog("service", "my_db", 100)
    rig.hog("batch", "job", 120)
    rig.launch("batch", "roomy", cpu="64", memory="4Gi", flags=["--now"])
    wait_for("their use", lambda: rig.status()["memoryBytes"]["lent"] >= 120 * MIB)
    wait_for("the CPU's use", lambda: rig.status()["machine"]["cpuUsedMilli"] is not None)
    rig.policy.write_text("not: [a policy")
    wait_for("the refusal", lambda: rig.status()["policy"]["error"])

    saved = rig.folder / "host.yaml"
    saved.write_text(rig.attempt("snapshot").stdout)
    policies = [each["spec"] for each in yaml.safe_load(saved.read_text())["items"] if each["kind"] == "QoSPolicy"]
    assert policies == [{"memory": {"holdAt": "80%"}}]
    rig.write_policy(memory={"reclaimAt": "20%", "holdAt": "30%", "evictAt": "40%"})
    command = [built("sublet"), "plan", "-f", saved, "--diff", rig.policy, "-o", "json"]
    diff = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert rig.status()["evictions"] == []
    assert [(each["change"], each["pod"]) for each in diff["evictions"]] == [("added", "run/job")]


def test_a_snapshot_gives_the_agents_own_plan_until_it_is_edited(rig):
    rig.start_with("--memory-capacity", "400Mi", memory={"reclaimAt": "20%", "holdAt": "20%", "longestHold": "10m"})
    rig.hog("batch", "job", 120)
    wait_for("a hold", lambda: "memory.high" in json.dumps(rig.status()["skips"] + rig.status()["writes"]))

    for output in ("yaml", "json"):
        saved = rig.attempt("snapshot", "-o", output).stdout
        assert sublet("plan", "-f", "-", given=saved)[::2] == (0, "")
        plan = plan_of(saved)
        assert plan == yaml.safe_load(saved)["round"]["plan"]
        assert "--memory-capacity is 400Mi" in [each["reason"] for each in plan["writes"]]

    status, printed, errors = sublet("plan", "-f", "-", given=saved.replace('"holdAt": "20%"', '"holdAt": "80%"'))
    assert status == 0 and "--memory-capacity" not in printed
    assert "has been edited, so its objects are planned" in errors


def test_people_see_a_plain_hosts_own_names_and_programs_the_same_as_everywhere(rig):
    rig.start()
    rig.launch("batch", "job", memory="64Mi")
    assert {"qos/guaranteed", "qos/besteffort", "pod/run/job"} <= {each["target"] for each in rig.status()["writes"]}
    wait_for("the audit trail", lambda: "run/job" in rig.attempt("audit").stdout)
    shown = [rig.attempt(*words).stdout for words in (["status"], ["top"], ["explain", "job"], ["audit"])]
    saved = rig.attempt("snapshot").stdout
    shown.append(sublet("plan", "-f", "-", given=saved)[1])
    _, printed, errors = sublet("plan", "-f", "-", given=saved.replace("checksum", "sum"))
    assert "has been edited" in errors
    shown.append(printed)
    rig.stop()
    for text in (*shown, rig.log(), rig.attempt("restore").stdout):
        assert " pool/batch " in text.replace("\n", " ") and not re.search(r"qos/|pod/", text), text
