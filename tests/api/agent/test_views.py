"""status, top, explain, audit, doctor and snapshot from a workstation, through the API server."""

import http.client
import json
import socket
import subprocess
from contextlib import closing

import pytest
import yaml

from lab.checkout import built
from lab.host.agent import Agent
from lab.host.cgroups import MIB
from lab.objects.api import REPORTS
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent, mebibytes
from tests.api.agent.workstation import Workstation
from tests.api.controller.caller import TRUSTING
from tests.cases.planning import plan_of
from tests.terminal import terminal

SECRET = "hunter2"


@pytest.fixture
def desk(node):
    node.publish_views()
    return Workstation(node)


def test_a_workstation_sees_what_the_node_does(node, desk):
    node.lend()
    node.service("web", 40)
    node.batch("job", 30)
    status = desk.ask("status", "--node", node.node)
    assert status.keys() == node.status().keys()
    assert {"default/web", "default/job"} <= {pod["pod"] for pod in status["pods"]}
    assert node.node in {each["node"] for each in desk.ask("status")["nodes"]}

    for name in (["job"], ["default/job"], ["-n", "default", "job"], ["job", "--node", node.node]):
        explanation = desk.ask("explain", *name)
        assert explanation["pod"] == "default/job"
        assert str(50 * MIB) in {each["kernel"] for each in explanation["settings"]}
    entries = wait_for("the audit trail", lambda: desk.ask("audit", "job", "--since", "1h")["entries"])
    assert all("/default/job" in entry["target"] for entry in entries)
    assert desk.ask("audit", "job", "--until", "2020-01-01") == {"entries": [], "more": False}

    diagnosis = desk.ask("doctor", "--node", node.node)
    found = {each["name"]: each for each in diagnosis["checks"] + diagnosis["features"]}
    assert (diagnosis["node"], diagnosis["ready"]) == (node.node, True)
    assert found["driver"]["detail"].startswith("cgroupfs, with the kubelet's groups at ")
    assert (found["nri"]["state"], found["values-before-start"]["state"]) == ("warning", "replaced")
    assert found["numa-pinning"]["state"] == "missing"

    assert "no --kubelet-dir" in desk.refusal("numa", "show", "--node", node.node)
    assert 'did you mean "job"?' in desk.refusal("explain", "jub", "--node", node.node)
    assert 'the cluster has no pod or Job "jub"' in desk.refusal("explain", "jub")
    assert "no agent has reported from a node named" in desk.refusal("status", "--node", "nowhere")
    assert "is not a Node's name" in desk.refusal("status", "--node", "../qospolicies")
    assert "name a node with --node" in desk.refusal("doctor")


def test_top_opens_a_node_from_the_fleet_and_outlives_its_agent(node, desk):
    node.lend()
    node.service("web", 20)
    with terminal(node.folder, desk.command("top", "--interval", "200ms")) as shown:
        shown.await_text(node.node, "Active", "lendable", "Enter open")
        shown.press("Enter")
        shown.await_text("default/web", "policy default", "Esc back")
        node.stop()
        shown.await_text("Out of date", "default/web")
        node.start()
        node.service("api", 20)
        shown.await_text("default/api", without=["Out of date"])
        shown.press("Left")
        shown.await_text("Enter open", without=["default/web"])
        shown.press("q")
        shown.await_text("ended with 0")


def test_only_readers_of_the_report_are_answered(node, desk):
    def ask(connection, path, key):
        with closing(connection):
            connection.request("GET", path, headers={"X-Sublet-Key": key} if key else {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def get(path, key):
        return ask(http.client.HTTPSConnection(LOOPBACK, node.views_port, timeout=60, context=TRUSTING), path, key)

    views = node.report()["views"]
    key = views["tls"]["key"]
    for wrong in (None, key[:-1], key[:-1] + "g", key + "0", views["key"]):
        assert get("/views/status", wrong) == (403, "give the key in this node's NodeReport\n")
    assert json.loads(get("/views/status", key)[1])["node"] == node.node
    assert "error" in json.loads(get("/views/run?request=status", key)[1])
    assert get("/metrics", key)[0] == 404

    # Nothing is served in the clear, even with the key.
    assert (views["port"], views["tls"]["port"]) == (node.port, node.views_port)
    refusal = json.loads(ask(http.client.HTTPConnection(LOOPBACK, node.port, 60), "/views/status", key)[1])
    assert list(refusal) == ["error"] and "only over TLS; upgrade sublet" in refusal["error"]
    with pytest.raises((ConnectionError, http.client.BadStatusLine)):
        ask(http.client.HTTPConnection(LOOPBACK, node.views_port, 60), "/views/status", key)

    # The chart's role for viewers is enough, and nothing less is.
    desk.become_nobody()
    assert "no permission to get nodereports.sublet.io" in desk.refusal("status", "--node", node.node)
    desk.bind("clusterrolebinding", "--clusterrole")
    wait_for("the role", lambda: "no permission to get pods/proxy" in desk.refusal("status", "--node", node.node))
    desk.bind("rolebinding", "--role")
    wait_for("the role", lambda: desk.run("status", "--node", node.node).returncode == 0)
    for words in (["status"], ["rollout", "status"], ["snapshot", "--node", node.node]):
        desk.ask(*words)

    node.serves_views = False
    node.restart()
    wait_for("the key to go", lambda: "views" not in node.report())
    with pytest.raises(ConnectionRefusedError):
        get("/views/status", key)
    assert "serves no views; set the chart's remoteViews" in desk.refusal("status", "--node", node.node)

    node.stop()
    node.cluster.patch(f"{REPORTS}/{node.node}", {"status": {"views": {**views, "key": key, "tls": None}}})
    assert "too old to serve its views over TLS; upgrade it" in desk.refusal("status", "--node", node.node)


def test_doctor_names_a_bus_that_hangs_and_does_not_hold_up_the_exit(rig):
    with socket.socket(socket.AF_UNIX) as bus:
        bus.bind(str(rig.folder / "no-bus"))
        bus.listen()
        rig.boot(driver="systemd")
        rig.publish_views()
        answer = Workstation(rig).run("doctor", "--node", rig.node)
        assert (answer.returncode, answer.stderr) == (1, "sublet: not ready: see systemd\n")
        rig.stop()


def test_a_standalone_agent_keeps_off_a_nodes_state(node):
    wait_for("the stored view", (node.state_dir / "cluster.db").exists)
    node.stop()
    refused = node.scratch.child("second").start(Agent.agent_command(node), stderr=subprocess.PIPE)
    assert refused.wait(60) == 1 and "is a Kubernetes agent's" in refused.stderr.read()


def test_a_snapshot_plans_as_the_agent_does_and_holds_no_secret(node, desk):
    node.lend()
    node.batch("job", 30)
    secretive = container(resources=lent(100, "20Mi"), env=[{"name": "PASSWORD", "value": SECRET}], args=[SECRET])
    node.kubelet.start(node.create("secretive", secretive, annotations={"note": SECRET}))
    node.cluster.kubectl("annotate", "node", node.node, f"note={SECRET}")
    node.cluster.kubectl("annotate", "qospolicy", "default", f"note={SECRET}")

    def writes(plan):
        return {
            (each["target"], each["file"], each["value"]) for each in plan["writes"] if "/default/" in each["target"]
        }

    wait_for("its values", lambda: any("container/default/secretive" in each[0] for each in writes(node.status())))
    saved = desk.run("snapshot", "--node", node.node)
    assert (saved.returncode, saved.stderr) == (0, "")
    assert SECRET not in saved.stdout and "PASSWORD" not in saved.stdout
    snapshot = yaml.safe_load(saved.stdout)
    assert snapshot["snapshot"]["version"] == 2
    assert {each["kind"] for each in snapshot["items"]} == {"Node", "Pod", "QoSPolicy", "NodeMetrics", "PodMetrics"}

    own = plan_of(saved.stdout)
    assert own == snapshot["round"]["plan"] and writes(own) == writes(node.status())

    # Given a cgroup version, it plans the objects.
    version = "2" if node.scratch.is_v2 else "1"
    command = [built("sublet"), "plan", "-f", "-", "-o", "json", "--cgroup-version", version]
    plan = json.loads(subprocess.run(command, input=saved.stdout.encode(), capture_output=True, check=True).stdout)
    # Only the node knows how many processes it allows.
    assert writes(plan) == {write for write in writes(node.status()) if write[1] != "pids.max"} != set()
    for_people = subprocess.run(command[:4] + command[6:], input=saved.stdout, text=True, capture_output=True).stdout
    assert "qos/besteffort" in for_people


def test_a_node_without_an_agent_can_be_saved(node, desk):
    node.cluster.add_node("bare")
    try:
        saved = desk.run("snapshot", "--node", "bare")
    finally:
        node.cluster.delete("/api/v1/nodes/bare")
    assert "use is unknown, so nothing will be lendable: neither an agent nor metrics.k8s.io" in saved.stderr
    assert [each["kind"] for each in yaml.safe_load(saved.stdout)["items"]] == ["Node"]
    assert 'the cluster has no node "bare"' in desk.refusal("snapshot", "--node", "bare")


def test_explain_names_only_the_policies_that_select_the_pod(node):
    node.lend()
    node.apply("ours", podSelector={"matchLabels": {"team": "ours"}}, cpu={"batchPriority": "weight"})
    node.apply("theirs", namespaces=["elsewhere"], exempt=True)
    node.batch("labelled", 10, labels={"team": "ours"})
    node.batch("plain", 10)
    wait_for("the policies", lambda: node.status()["policy"]["name"] == "default,ours,theirs")

    def explained(name):
        explanation = node.ask("explain", f"default/{name}")
        return explanation["policy"], {(each["target"], each["source"]) for each in explanation["settings"]}

    policies, sources = explained("labelled")
    assert policies == "default,ours"
    assert {("pod/default/labelled", "policy default,ours"), ("qos/besteffort", "policy default")} <= sources
    policies, sources = explained("plain")
    assert (policies, {source for _, source in sources}) == ("default", {"policy default"})


def test_kubectl_and_status_show_what_is_requested_and_what_is_free(node, desk):
    node.lend()
    node.launch("job", lent(300, "20Mi"))

    def columns():
        names, row = node.cluster.kubectl("get", "nodereports", node.node).stdout.splitlines()
        return dict(zip(names.split(), row.split(), strict=True))

    wait_for("the pod", lambda: columns()["BATCH-PODS"] == "1")
    status = node.report()
    assert [status["summary"][each]["requested"] for each in ("cpu", "memory")] == ["300m", "20Mi"]
    free = status["memoryBytes"]["advertised"] / MIB - 20
    assert mebibytes(status["summary"]["memory"]["free"]) == free > 0
    assert (columns()["CPU-REQUESTED"], columns()["MEM-REQUESTED"]) == ("300m", "20Mi")
    assert columns()["MEM-FREE"].endswith("Mi")

    table = desk.run("status", "--node", node.node).stdout.split("\n\n")[1].splitlines()
    memory = dict(zip(table[0].split(), table[2].split()[1:], strict=True))
    assert memory["REQUESTED"] == "20Mi" and mebibytes(memory["FREE"]) == mebibytes(memory["ADVERTISED"]) - 20
    assert "qos/besteffort" in node.attempt("status").stdout
