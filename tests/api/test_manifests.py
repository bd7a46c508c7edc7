"""The plain manifests and the packaged chart: the same objects as the chart's, and their life on a real API server."""

import subprocess

import pytest
import yaml

from lab.checkout import CHART, CHECKOUT, built
from lab.cluster.control_plane import Cluster
from lab.cluster.controller import running_controller
from lab.objects.api import NAMESPACE
from lab.waiting import wait_for
from tests.api.chart.rig import by_name, render
from tests.packages import package
from tests.pinned import assert_golden

MANIFESTS = CHECKOUT / "deploy/manifests"
STALE = "deploy/manifests is not what the chart renders: run scripts/manifests, and commit the result"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/sublet-controller"
SECRET = f"/api/v1/namespaces/{NAMESPACE}/secrets/sublet-controller"


@pytest.fixture(scope="module")
def cluster():
    """Not the shared one, since sublet is installed in it and removed."""
    with Cluster(controller_manager=True) as own:
        yield own


def read(folder):
    objects = by_name(*(path.read_text() for path in folder.rglob("*.yaml")))
    del objects["Namespace", NAMESPACE]
    return objects


def render_plain(cluster, chart, *flags):
    """Less what only Helm reads."""
    objects = render(cluster, *flags, chart=chart)
    for metadata in (each["metadata"] for each in objects.values()):
        metadata.get("labels", {}).pop("app.kubernetes.io/managed-by", None)
        if kept := {key: value for key, value in metadata.pop("annotations", {}).items() if "helm.sh/" not in key}:
            metadata["annotations"] = kept
    return objects


def test_they_are_what_the_chart_renders(cluster):
    assert read(MANIFESTS) == render_plain(cluster, CHART), STALE


@pytest.mark.parametrize("plural", ["batchusages", "nodereports", "qospolicies"])
def test_the_crds_are_as_users_know_them(cluster, plural):
    spec = render_plain(cluster, CHART)["CustomResourceDefinition", f"{plural}.sublet.io"]["spec"]
    assert_golden(f"crd-{plural}.yaml", yaml.safe_dump(spec, width=120))


def test_the_packaged_chart_and_manifests_differ_only_in_the_image(cluster, tmp_path):
    chart, manifests = package(tmp_path, "--only=chart", "--only=manifests", "--tag=registry.test:5000/sublet:1.10")
    wanted = render_plain(cluster, CHART, "--set-string=image.repository=registry.test:5000/sublet,image.tag=1.10")
    assert "0 chart(s) failed" in cluster.helm("lint", "--strict", chart).stdout
    assert render_plain(cluster, chart) == wanted
    assert read(manifests) == wanted, STALE


def test_install_upgrade_and_uninstall_without_helm(cluster, tmp_path):
    def apply(path):
        cluster.kubectl("apply", "--server-side", "--validate=strict", "-f", path)

    def certificate():
        return cluster.get(SECRET)["data"], cluster.get(WEBHOOKS)["webhooks"][0]["clientConfig"]["caBundle"]

    def left(kinds, *flags):
        return cluster.kubectl("get", kinds, "--all-namespaces", "-o", "name", *flags).stdout.split()

    apply(MANIFESTS)
    assert left("jobs") == []
    cluster.kubectl("wait", "--for=condition=Established", "-f", MANIFESTS / "crds.yaml")
    apply(CHECKOUT / "examples/default.yaml")
    wait_for("the controller's pods", lambda: left("pods"))
    with running_controller(cluster) as controller:
        controller.await_calm()
        cluster.delete(SECRET)
        wait_for("the Secret to be made again", lambda: cluster.exists(SECRET))
        owner = cluster.get(SECRET)["metadata"]["ownerReferences"][0]
        assert owner["uid"] == cluster.get(WEBHOOKS)["metadata"]["uid"]
        made = certificate()
    apply(MANIFESTS)
    assert certificate() == made

    # With no kubelet, the Job's command runs here, under the Job's account.
    apply(MANIFESTS / "uninstall")
    pod = cluster.get(f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs/sublet-uninstall")["spec"]["template"]["spec"]
    config = cluster.write_kubeconfig(tmp_path / "config", token=cluster.token(NAMESPACE, pod["serviceAccountName"]))
    subprocess.run([built("sublet"), *pod["containers"][0]["args"], f"--kubeconfig={config}"], check=True)
    assert left("daemonsets") == []
    cluster.kubectl("delete", "--ignore-not-found", "-f", MANIFESTS / "uninstall", "-f", MANIFESTS / "sublet.yaml")

    kinds = ",".join({kind for kind, _ in read(MANIFESTS)})
    assert {name.rpartition("/")[2] for name in left(kinds, "--selector=app.kubernetes.io/name=sublet")} == {
        "batchusages.sublet.io",
        "nodereports.sublet.io",
        "qospolicies.sublet.io",
    }
    assert left("qospolicies") == ["qospolicy.sublet.io/default"]
