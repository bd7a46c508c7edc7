"""The Helm chart on a real API server: what it installs, what it lets sublet do, and its upgrade and removal."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from lab.agent import built
from lab.cluster import Cluster
from lab.cluster_agent import CHART, DAEMON_SET, NAMESPACE, POLICIES, REPORTS
from lab.waiting import wait_for
from tests.api.chart import add_pod, assert_refused, evict, granted, patch_node, render

JOB = f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs/sublet-uninstall"
LENT = {
    "kubernetes.io/batch-cpu": "1500",
    "kubernetes.io/batch-memory": "2Gi",
    "resource.katalyst.kubewharf.io/reclaimed_millicpu": "1500",
    "resource.katalyst.kubewharf.io/reclaimed_memory": "2Gi",
}
LEND = {"metadata": {"annotations": {"sublet.io/lending": "{}"}}, "status": {"capacity": LENT, "allocatable": LENT}}
PRESSURE = {"type": "BatchPressure", "status": "True", "message": "memory-usage"}


def install(cluster, *flags, chart=CHART):
    return cluster.helm("upgrade", "--install", "sublet", chart, "--namespace", NAMESPACE, "--create-namespace", *flags)


@pytest.fixture(scope="module")
def cluster():
    """Not the shared one, since these tests upgrade and remove the release. Each leaves it installed."""
    with Cluster() as own:
        install(own)
        for name in ("mine", "other"):
            own.add_node(name)
            own.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": {"owner": "platform"}}})
        yield own


def exists(cluster, path):
    return cluster.request("GET", path)[0] == 200


def apply_report(cluster, token, name, status):
    node = cluster.get(f"/api/v1/nodes/{name}")
    owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"]}
    metadata = {"name": name, "ownerReferences": [owner]}
    report = {"apiVersion": "sublet.io/v1alpha1", "kind": "NodeReport", "metadata": metadata, "status": status}
    path = f"{REPORTS}/{name}?fieldManager=sublet&force=true&fieldValidation=Strict"
    return cluster.request("PATCH", path, report, content_type="application/apply-patch+yaml", token=token)


class TestValues:
    def test_the_chart_passes_lint(self, cluster):
        assert "0 chart(s) failed" in cluster.helm("lint", "--strict", CHART).stdout

    def test_the_agent_has_only_the_privileges_that_the_docs_list(self, cluster):
        pod = cluster.get(DAEMON_SET)["spec"]["template"]["spec"]
        agent, watchdog = pod["containers"]
        confined = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True}
        kept = ["KILL", "SYS_RESOURCE", "IPC_LOCK"]
        assert agent["securityContext"] == {**confined, "capabilities": {"drop": ["ALL"], "add": kept}}
        assert watchdog["securityContext"] == {**confined, "capabilities": {"drop": ["ALL"]}}
        assert pod["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
        assert [key for key in pod if key.startswith("host")] == ["hostPID"]
        assert {
            each["hostPath"]["path"]: each["hostPath"]["type"] for each in pod["volumes"] if "hostPath" in each
        } == {
            "/sys/fs/cgroup": "Directory",
            "/var/lib/sublet": "DirectoryOrCreate",
            "/run/dbus": "DirectoryOrCreate",
            "/var/run/nri": "DirectoryOrCreate",
            "/proc/sys/vm": "Directory",
            "/sys/kernel/mm": "Directory",
        }
        assert pod["automountServiceAccountToken"] is False
        assert "api-access" not in [mount["name"] for mount in watchdog["volumeMounts"]]

    def test_one_agent_at_a_time_runs_unthrottled_and_outside_the_batch_group(self, cluster):
        spec = cluster.get(DAEMON_SET)["spec"]
        assert spec["updateStrategy"]["rollingUpdate"]["maxSurge"] == 0
        template = {"metadata": {"name": "trial"}, "spec": spec["template"]["spec"]}
        pod = cluster.create(f"/api/v1/namespaces/{NAMESPACE}/pods?dryRun=All", template)
        assert pod["status"]["qosClass"] == "Burstable"
        assert pod["spec"]["priorityClassName"] == "system-node-critical"
        assert [list(each["resources"]["limits"]) for each in pod["spec"]["containers"]] == [["memory"]] * 2

    def test_the_uninstall_job_meets_the_restricted_pod_security_standard(self, cluster):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.create("/api/v1/namespaces", {"metadata": {"name": "restricted", "labels": labels}})
        pod = {
            "metadata": {"name": "trial"},
            "spec": render(cluster)["Job", "sublet-uninstall"]["spec"]["template"]["spec"],
        }
        status, reply = cluster.request("POST", "/api/v1/namespaces/restricted/pods?dryRun=All", pod)
        assert status == 201, reply

    def test_values_reach_the_pods(self, cluster, tmp_path):
        digest = "sha256:" + "ab" * 32
        toleration = {"key": "dedicated", "operator": "Exists"}
        values = {
            "image": {"repository": "registry.example.com/sublet", "digest": digest, "pullPolicy": "Never"},
            "imagePullSecrets": [{"name": "pull"}],
            "dryRun": True,
            "nodeSelector": {"pool": "mixed", "kubernetes.io/os": "windows"},
            "tolerations": [toleration],
            "stateDir": "/data/sublet",
            "cgroupRoot": "/custom",
            "hostNetwork": True,
            "env": [{"name": "KUBERNETES_SERVICE_HOST", "value": "api.example.com"}],
            "metrics": {"port": 19000},
            "remoteViews": False,
            "podLabels": {"team": "platform", "app.kubernetes.io/name": "another"},
            "uninstall": {"timeout": "9m", "nodeSelector": {"pool": "mixed"}, "tolerations": [toleration]},
        }
        (tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
        objects = render(cluster, "--values", tmp_path / "values.yaml")
        workloads = [objects["DaemonSet", "sublet-agent"], objects["Job", "sublet-uninstall"]]
        renamed = yaml.safe_dump_all({**each, "metadata": {"name": "trial"}} for each in workloads)
        cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=renamed)

        agent, job = (each["spec"]["template"] for each in workloads)
        for pod in (agent["spec"], job["spec"]):
            assert {each["image"] for each in pod["containers"]} == {f"registry.example.com/sublet@{digest}"}
            assert {each["imagePullPolicy"] for each in pod["containers"]} == {"Never"}
            assert pod["imagePullSecrets"] == [{"name": "pull"}]
            assert pod["nodeSelector"] == {"pool": "mixed", "kubernetes.io/os": "linux"}
            assert pod["tolerations"] == [toleration]
            assert pod["hostNetwork"] is True
            assert values["env"][0] in pod["containers"][0]["env"]
        assert {"--dry-run", "--cgroup-root=/custom", "--listen=:19000"} < set(agent["spec"]["containers"][0]["args"])
        assert "--own-pod" not in str(agent)
        assert {"path": "/data/sublet", "type": "DirectoryOrCreate"} in [
            v.get("hostPath") for v in agent["spec"]["volumes"]
        ]
        assert agent["metadata"]["labels"] == {**workloads[0]["spec"]["selector"]["matchLabels"], "team": "platform"}
        assert job["spec"]["containers"][0]["args"] == [
            "uninstall",
            f"--daemon-set={NAMESPACE}/sublet-agent",
            "--timeout=9m",
        ]

    @pytest.mark.parametrize(
        "setting",
        ["dryrun=true", "dryRun=yes", "stateDir=/", "stateDir=state", "resources.requests=null", "uninstall.timeout=4"],
    )
    def test_a_bad_value_is_refused_by_name(self, cluster, setting):
        done = cluster.helm("template", "sublet", CHART, "--set", setting, check=False)
        assert done.returncode != 0
        assert setting.partition("=")[0].rpartition(".")[2] in done.stderr


class TestAgentRights:
    @pytest.fixture(scope="class")
    def token(self, cluster):
        """That of the agent on the node `mine`, once the server has loaded both admission policies."""
        token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "agent", "mine", "sublet-agent"))

        def denies(node, patch):
            reply = cluster.request("PATCH", f"/api/v1/nodes/{node}/status?dryRun=All", patch, token=token)[1]
            return "ValidatingAdmissionPolicy" in reply.get("message", "")

        wait_for("admission", lambda: denies("other", LEND) and denies("mine", {"status": {"phase": "Running"}}))
        return token

    @pytest.mark.parametrize("namespace", [NAMESPACE, "default"])
    def test_rbac_grants_these_and_no_more(self, cluster, namespace):
        assert granted(cluster, "sublet-agent", namespace) == {
            "list nodes",
            "watch nodes",
            "patch nodes/status",
            "list pods",
            "watch pods",
            "create pods/eviction",
            "create events.k8s.io events",
            "list sublet.io qospolicies",
            "watch sublet.io qospolicies",
            "create sublet.io nodereports",
            "patch sublet.io nodereports",
        }

    def test_it_lends_lowers_and_withdraws_on_its_own_node(self, cluster, token):
        before = cluster.get("/api/v1/nodes/mine")
        for amounts, note in ((LENT, "{}"), (dict.fromkeys(LENT, "0"), "[]"), (dict.fromkeys(LENT), None)):
            patch = {
                "metadata": {"annotations": {"sublet.io/lending": note}},
                "status": {"capacity": amounts, "allocatable": amounts},
            }
            status, node = patch_node(cluster, token, "mine", patch)
            assert status == 200, node
            assert {name: node["status"]["allocatable"].get(name) for name in LENT} == amounts
            assert node["metadata"]["annotations"].get("sublet.io/lending") == note
        assert node["status"] == before["status"]

    def test_it_lends_on_a_node_with_no_annotations_or_capacity(self, cluster, token):
        cluster.create("/api/v1/nodes", {"metadata": {"name": "bare"}})
        its_token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "bare", "bare", "sublet-agent"))
        status, reply = patch_node(cluster, its_token, "bare", LEND)
        assert status == 200, reply

    @pytest.mark.parametrize(
        ("patch", "why"),
        [
            ({"status": {"capacity": {"cpu": "64"}}}, "in a Node's capacity"),
            ({"status": {"capacity": {"example.com/gpu": "1"}}}, "in a Node's capacity"),
            ({"status": {"capacity": {**LENT, "memory": None}}}, "in a Node's capacity"),
            ({"status": {"allocatable": {**LENT, "pods": "0"}}}, "in a Node's allocatable"),
            ({"status": {"allocatable": {"cpu": None}}}, "in a Node's allocatable"),
            ({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, "no condition"),
            ({"status": {"conditions": [PRESSURE]}}, "no condition"),
            ({"status": {"conditions": None}}, "no condition"),
            ({"status": {"addresses": [{"type": "Hostname", "address": "a"}]}}, "nothing in a Node's status but"),
            ({"status": {"nodeInfo": {"kubeletVersion": "v0"}}}, "nothing in a Node's status but"),
            ({"metadata": {"annotations": {"added": "yes"}}}, "no annotation"),
            ({"metadata": {"annotations": {"owner": "sublet"}}}, "no annotation"),
            ({"metadata": {"annotations": None}}, "no annotation"),
            ({"metadata": {"labels": {"pool": "trusted"}}}, "labels, owners or finalizers"),
            ({"metadata": {"labels": None}}, "labels, owners or finalizers"),
            ({"metadata": {"finalizers": ["example.com/keep"]}}, "labels, owners or finalizers"),
            (
                {"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "gone", "uid": "1"}]}},
                "labels, owners or finalizers",
            ),
        ],
    )
    def test_it_changes_nothing_else_on_its_own_node(self, cluster, token, patch, why):
        assert_refused(patch_node(cluster, token, "mine", patch), why)

    def test_it_sets_and_removes_its_own_condition_and_no_other(self, cluster, token):
        def merge(*conditions, token=token):
            patch = {"status": {"conditions": conditions}}
            kind = "application/strategic-merge-patch+json"
            return cluster.request("PATCH", "/api/v1/nodes/mine/status", patch, content_type=kind, token=token)

        before = merge({"type": "DiskPressure", "status": "False"}, token=None)[1]["status"]["conditions"]
        for message in ("memory-usage", "cpu-usage"):
            status, node = merge({**PRESSURE, "message": message})
            assert status == 200, node
            assert {each["type"]: each.get("message") for each in node["status"]["conditions"]}[
                "BatchPressure"
            ] == message
        assert_refused(merge(PRESSURE, {"type": "Ready", "status": "False"}), "no condition")
        assert_refused(merge({"type": "MemoryPressure", "status": "True"}), "no condition")
        assert_refused(merge({"type": "DiskPressure", "$patch": "delete"}), "no condition")
        assert merge({"type": "BatchPressure", "$patch": "delete"})[1]["status"]["conditions"] == before

    def test_it_cannot_cordon_its_node(self, cluster, token):
        cordon = {"spec": {"unschedulable": True}}
        assert_refused(cluster.request("PATCH", "/api/v1/nodes/mine", cordon, token=token), "cannot patch")
        patch_node(cluster, token, "mine", cordon)
        assert cluster.get("/api/v1/nodes/mine")["spec"] == {}

    def test_it_cannot_lend_on_another_node(self, cluster, token):
        assert_refused(patch_node(cluster, token, "other", LEND), "only its own Node")

    def test_it_writes_its_own_report_and_no_other(self, cluster, token):
        assert apply_report(cluster, token, "mine", {"state": "Active"})[0] == 201
        assert apply_report(cluster, token, "mine", {"state": "Idle"})[0] == 200
        assert_refused(apply_report(cluster, token, "other", {"state": "Active"}), "only its own Node")
        assert apply_report(cluster, None, "other", {"state": "Active"})[0] == 201
        assert_refused(apply_report(cluster, token, "other", {"state": "Idle"}), "only its own Node")

    def test_a_token_that_names_no_node_writes_nothing(self, cluster, token):
        unbound = cluster.token(NAMESPACE, "sublet-agent")
        add_pod(cluster, "spared", "mine")
        assert_refused(patch_node(cluster, unbound, "mine", LEND), "names no node")
        assert_refused(apply_report(cluster, unbound, "mine", {"state": "Draining"}), "names no node")
        assert_refused(evict(cluster, unbound, "spared"), "names no node")

    @pytest.mark.parametrize("node", ["mine", "other"])
    def test_with_no_controller_evictions_are_not_confined_to_its_node(self, cluster, token, node):
        add_pod(cluster, f"victim-on-{node}", node)
        assert evict(cluster, token, f"victim-on-{node}")[0] == 201

    def test_other_users_are_not_confined(self, cluster, token):
        assert patch_node(cluster, None, "other", {"status": {"capacity": {"cpu": "8"}}})[0] == 200


def test_reading_other_products_grants_only_their_configuration(cluster):
    cluster.create("/api/v1/namespaces", {"metadata": {"name": "koord"}})
    usual = granted(cluster, "sublet-agent", "koord")
    install(cluster, "--set", "read.koordinator=true,read.koordinatorNamespace=koord,read.katalyst=true")
    try:
        arguments = cluster.get(DAEMON_SET)["spec"]["template"]["spec"]["containers"][0]["args"]
        assert {"--read=koordinator", "--koordinator-namespace=koord", "--read=katalyst"} < set(arguments)
        kinds = (
            "slo.koordinator.sh nodeslos",
            "config.katalyst.kubewharf.io adminqosconfigurations",
            "node.katalyst.kubewharf.io customnoderesources",
        )
        anywhere = usual | {f"{verb} {kind}" for verb in ("list", "watch") for kind in kinds}
        there = anywhere | {f"{verb} configmaps slo-controller-config" for verb in ("list", "watch")}
        wait_for("the new rights", lambda: granted(cluster, "sublet-agent", "koord") == there)
        assert granted(cluster, "sublet-agent", "default") == anywhere
    finally:
        install(cluster, "--reset-values")


class TestLifecycle:
    @pytest.fixture
    def policy(self, cluster):
        """The path of a policy, which has to outlive what the test does."""
        cluster.create(
            POLICIES, {"apiVersion": "sublet.io/v1alpha1", "kind": "QoSPolicy", "metadata": {"name": "kept"}}
        )
        yield f"{POLICIES}/kept"
        install(cluster)
        cluster.delete(f"{POLICIES}/kept")

    def start_uninstall(self, cluster, pool):
        """Returns helm's future, once it has made a new Job."""
        earlier = cluster.request("GET", JOB)[1]["metadata"].get("uid")
        helm = pool.submit(cluster.helm, "uninstall", "sublet", "--namespace", NAMESPACE, "--timeout=1m", check=False)
        wait_for("the Job", lambda: cluster.request("GET", JOB)[1]["metadata"].get("uid") not in (None, earlier))
        return helm

    def run_job(self, cluster, token):
        """Runs the Job's own command with the Job's own rights, on nodes that have nothing to restore."""
        cluster.request("DELETE", REPORTS)
        for node in cluster.get("/api/v1/nodes")["items"]:
            cluster.patch(
                f"/api/v1/nodes/{node['metadata']['name']}", {"metadata": {"annotations": {"sublet.io/lending": None}}}
            )
        kubeconfig = cluster.write_kubeconfig(cluster.folder / "job.kubeconfig", token=token)
        arguments = cluster.get(JOB)["spec"]["template"]["spec"]["containers"][0]["args"]
        command = [built("sublet"), *arguments, f"--kubeconfig={kubeconfig}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
            wait_for("the deletion", lambda: job.poll() or "deletionTimestamp" in cluster.get(DAEMON_SET)["metadata"])
            cluster.patch(DAEMON_SET, {"metadata": {"finalizers": None}})  # as the garbage collector would
            output = job.communicate()[0]
        assert job.returncode == 0, output

    def end_job(self, cluster, succeeded):
        """Stands in for the kubelet and the Job controller."""
        moment = cluster.get(JOB)["metadata"]["creationTimestamp"]
        ends = ("SuccessCriteriaMet", "Complete") if succeeded else ("FailureTarget", "Failed")
        outcome = {"succeeded": 1, "completionTime": moment} if succeeded else {"failed": 1}
        conditions = [{"type": end, "status": "True"} for end in ends]
        cluster.patch(f"{JOB}/status", {"status": {"startTime": moment, "conditions": conditions, **outcome}})

    def installed(self, cluster):
        kinds = "daemonsets,jobs,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,crds"
        kinds += ",validatingadmissionpolicies,validatingadmissionpolicybindings,deployments,services,leases"
        kinds += ",mutatingwebhookconfigurations,validatingwebhookconfigurations,poddisruptionbudgets,priorityclasses"
        listed = cluster.kubectl("get", kinds, "--namespace", NAMESPACE, "--output=name").stdout.split()
        return {name.partition("/")[2] for name in listed if "sublet" in name}

    def test_an_upgrade_changes_the_crds_and_leaves_the_pods_alone(self, cluster, policy, tmp_path):
        later = shutil.copytree(CHART, tmp_path / "chart")
        spec = later / "generated/qospolicy-spec.yaml"
        spec.write_text(spec.read_text().replace("unchanged", "new"))
        change = {"spec": {"cpu": {"batchPriority": "new"}}}
        assert cluster.request("PATCH", f"{policy}?dryRun=All", change)[0] == 422
        generation = cluster.get(DAEMON_SET)["metadata"]["generation"]

        install(cluster, chart=later)
        wait_for("the new schema", lambda: cluster.request("PATCH", f"{policy}?dryRun=All", change)[0] == 200)
        assert cluster.get(DAEMON_SET)["metadata"]["generation"] == generation

    def test_the_hook_holds_its_rights_only_while_it_runs_and_the_crds_stay(self, cluster, policy):
        assert "sublet-uninstall" not in self.installed(cluster)
        with ThreadPoolExecutor(1) as pool:
            helm = self.start_uninstall(cluster, pool)
            anywhere = {
                "list nodes",
                "patch nodes/status",
                "list pods",
                "create sublet.io qospolicies sublet-uninstall",
                "patch sublet.io qospolicies sublet-uninstall",
                "delete sublet.io qospolicies sublet-uninstall",
                "list sublet.io nodereports",
                "deletecollection sublet.io nodereports",
            }
            here = anywhere | {"get apps daemonsets sublet-agent", "delete apps daemonsets sublet-agent"}
            wait_for("the hook's rights", lambda: granted(cluster, "sublet-uninstall", NAMESPACE) >= here)
            assert granted(cluster, "sublet-uninstall", NAMESPACE) == here
            assert granted(cluster, "sublet-uninstall", "default") == anywhere

            token = cluster.token(NAMESPACE, "sublet-uninstall")
            assert patch_node(cluster, token, "other", LEND)[0] == 200
            relabel = ("PATCH", "/api/v1/nodes/other/status?dryRun=All", {"metadata": {"labels": {"a": "b"}}})
            wait_for("admission to confine the hook", lambda: cluster.request(*relabel, token=token)[0] == 403)

            self.run_job(cluster, token)
            self.end_job(cluster, succeeded=True)
            assert helm.result().returncode == 0, helm.result().stderr
        assert self.installed(cluster) == {"qospolicies.sublet.io", "nodereports.sublet.io"}

        install(cluster)
        assert exists(cluster, DAEMON_SET) and exists(cluster, policy)

    def test_a_failed_hook_keeps_its_job_and_the_agents_and_can_be_run_again(self, cluster, policy):
        with ThreadPoolExecutor(1) as pool:
            helm = self.start_uninstall(cluster, pool)
            self.end_job(cluster, succeeded=False)
            assert helm.result().returncode != 0
            assert exists(cluster, JOB) and exists(cluster, DAEMON_SET)
            assert not exists(cluster, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/sublet-uninstall")

            helm = self.start_uninstall(cluster, pool)
            self.end_job(cluster, succeeded=True)
            assert helm.result().returncode == 0, helm.result().stderr
        assert not exists(cluster, JOB) and not exists(cluster, DAEMON_SET)
