"""The upgrade and the removal of the Helm release."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.checkout import CHART, built
from lab.cluster.agent import DAEMON_SET, install_chart
from lab.objects.api import NAMESPACE, POLICIES, qos_policy
from lab.waiting import wait_for
from tests.api.chart.rig import LEND, forget_lending, granted, patch_node

JOB = f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs/sublet-uninstall"


@pytest.fixture
def policy(cluster):
    """The path of a policy, which has to outlive what the test does."""
    cluster.create(POLICIES, qos_policy("kept"))
    yield f"{POLICIES}/kept"
    install_chart(cluster)
    cluster.delete(f"{POLICIES}/kept")


def start_uninstall(cluster, pool):
    """Returns helm's future, once it has made a new Job."""
    earlier = cluster.request("GET", JOB)[1]["metadata"].get("uid")
    helm = pool.submit(cluster.helm, "uninstall", "sublet", "--namespace", NAMESPACE, "--timeout=1m", check=False)
    wait_for("the Job", lambda: cluster.request("GET", JOB)[1]["metadata"].get("uid") not in (None, earlier))
    return helm


def run_job(cluster, token):
    """Runs the Job's own command with the Job's own rights, on nodes that have nothing to restore."""
    forget_lending(cluster)
    kubeconfig = cluster.write_kubeconfig(cluster.folder / "job.kubeconfig", token=token)
    arguments = cluster.get(JOB)["spec"]["template"]["spec"]["containers"][0]["args"]
    command = [built("sublet"), *arguments, f"--kubeconfig={kubeconfig}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        wait_for("the deletion", lambda: job.poll() or "deletionTimestamp" in cluster.get(DAEMON_SET)["metadata"])
        cluster.patch(DAEMON_SET, {"metadata": {"finalizers": None}})  # as the garbage collector would
        output = job.communicate()[0]
    assert job.returncode == 0, output


def end_job(cluster, succeeded):
    """Stands in for the kubelet and the Job controller."""
    moment = cluster.get(JOB)["metadata"]["creationTimestamp"]
    ends = ("SuccessCriteriaMet", "Complete") if succeeded else ("FailureTarget", "Failed")
    outcome = {"succeeded": 1, "completionTime": moment} if succeeded else {"failed": 1}
    conditions = [{"type": end, "status": "True"} for end in ends]
    cluster.patch(f"{JOB}/status", {"status": {"startTime": moment, "conditions": conditions, **outcome}})


def installed(cluster):
    kinds = "daemonsets,jobs,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings,crds"
    kinds += ",validatingadmissionpolicies,validatingadmissionpolicybindings,deployments,services,leases"
    kinds += ",mutatingwebhookconfigurations,validatingwebhookconfigurations,poddisruptionbudgets,priorityclasses"
    kinds += ",resourcequotas,networkpolicies"
    listed = cluster.kubectl("get", kinds, "--namespace", NAMESPACE, "--output=name").stdout.split()
    return {name.partition("/")[2] for name in listed if "sublet" in name}


def test_an_upgrade_changes_the_crds_and_leaves_the_pods_alone(cluster, policy, tmp_path):
    later = shutil.copytree(CHART, tmp_path / "chart")
    spec = later / "generated/qospolicy-spec.yaml"
    spec.write_text(spec.read_text().replace("unchanged", "new"))
    change = {"spec": {"cpu": {"batchPriority": "new"}}}
    assert cluster.request("PATCH", f"{policy}?dryRun=All", change)[0] == 422
    generation = cluster.get(DAEMON_SET)["metadata"]["generation"]

    install_chart(cluster, chart=later)
    wait_for("the new schema", lambda: cluster.request("PATCH", f"{policy}?dryRun=All", change)[0] == 200)
    assert cluster.get(DAEMON_SET)["metadata"]["generation"] == generation


def test_the_hook_holds_its_rights_only_while_it_runs_and_the_crds_stay(cluster, policy):
    assert "sublet-uninstall" not in installed(cluster)
    with ThreadPoolExecutor(1) as pool:
        helm = start_uninstall(cluster, pool)
        anywhere = {
            "list nodes",
            "patch nodes/status",
            *(f"{verb} pods" for verb in ("list", "patch", "delete")),
            "create sublet.io qospolicies sublet-uninstall",
            "patch sublet.io qospolicies sublet-uninstall",
            "delete sublet.io qospolicies sublet-uninstall",
            "list sublet.io nodereports",
            "deletecollection sublet.io nodereports",
            "delete rbac.authorization.k8s.io clusterroles sublet-agent",
            "delete rbac.authorization.k8s.io clusterrolebindings sublet-agent",
        }
        here = anywhere | {"get apps daemonsets sublet-agent", "delete apps daemonsets sublet-agent"}
        here.add("delete serviceaccounts sublet-agent")
        wait_for("the hook's rights", lambda: granted(cluster, "sublet-uninstall", NAMESPACE) >= here)
        assert granted(cluster, "sublet-uninstall", NAMESPACE) == here
        assert granted(cluster, "sublet-uninstall", "default") == anywhere

        token = cluster.token(NAMESPACE, "sublet-uninstall")
        assert patch_node(cluster, token, "other", LEND)[0] == 200
        relabel = ("PATCH", "/api/v1/nodes/other/status?dryRun=All", {"metadata": {"labels": {"a": "b"}}})
        wait_for("admission to confine the hook", lambda: cluster.request(*relabel, token=token)[0] == 403)

        run_job(cluster, token)
        end_job(cluster, succeeded=True)
        assert helm.result().returncode == 0, helm.result().stderr
    assert installed(cluster) == {f"{each}.sublet.io" for each in ("qospolicies", "nodereports", "batchusages")}

    install_chart(cluster)
    assert cluster.exists(DAEMON_SET) and cluster.exists(policy)


def test_a_failed_hook_keeps_its_job_and_the_agents_and_can_be_run_again(cluster, policy):
    with ThreadPoolExecutor(1) as pool:
        helm = start_uninstall(cluster, pool)
        end_job(cluster, succeeded=False)
        assert helm.result().returncode != 0
        assert cluster.exists(JOB) and cluster.exists(DAEMON_SET)
        assert not cluster.exists("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/sublet-uninstall")

        helm = start_uninstall(cluster, pool)
        end_job(cluster, succeeded=True)
        assert helm.result().returncode == 0, helm.result().stderr
    assert not cluster.exists(JOB) and not cluster.exists(DAEMON_SET)
