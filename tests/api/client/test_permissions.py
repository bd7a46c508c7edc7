"""How the API client finds out what it may not do."""

from lab.ports import LOOPBACK, reserve_port
from lab.waiting import wait_for
from tests.probe.driver import Probe, plain_kubeconfig


def test_a_missing_permission_is_named_until_it_is_granted(cluster, space, tmp_path):
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    needed = [
        {"verb": "create", "resource": "pods", "subresource": "eviction"},
        {"verb": "watch", "group": "sublet.io", "resource": "qospolicies"},
        {"verb": "create", "group": "authorization.k8s.io", "resource": "selfsubjectaccessreviews"},
    ]
    missing = ["no permission to create pods/eviction", "no permission to watch qospolicies.sublet.io"]
    with Probe(cluster.write_kubeconfig(tmp_path / "config", token=cluster.token(space, "one"))) as probe:
        at_first = probe.first(probe.start("need", permissions=needed), "state")
        assert at_first["permissionProblems"] == ["permissions have not been checked: no answer yet"]
        wait_for("the answers", lambda: probe.state()["permissionProblems"] == missing)
        for _ in range(5):
            probe.start("check_again")
        subjects = [{"kind": "ServiceAccount", "name": "one", "namespace": space}]
        role = {"kind": "ClusterRole", "name": "cluster-admin"}
        cluster.create(
            f"{rbac}/clusterrolebindings", {"metadata": {"name": space}, "roleRef": role, "subjects": subjects}
        )
        try:
            wait_for("the grant to be seen", lambda: probe.state()["permissionProblems"] == [])
        finally:
            cluster.delete(f"{rbac}/clusterrolebindings/{space}")
        assert probe.state()["counts"]["POST 201"] < 5 * len(needed)


def test_permissions_are_unknown_while_the_server_is_away(tmp_path):
    with (
        reserve_port() as closed,
        Probe(plain_kubeconfig(tmp_path, f"http://{LOOPBACK}:{closed.getsockname()[1]}")) as probe,
    ):
        probe.start("need", permissions=[{"verb": "list", "resource": "pods"}])
        wait_for("the failure", lambda: "Failed to connect" in probe.state()["permissionProblems"][0])
