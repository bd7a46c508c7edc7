"""The webhook as a server: its certificates, its refusals, and its absence."""

import base64
import json
import signal
import ssl

import pytest

from lab.cluster.agent import install_chart
from lab.cluster.certificates import Authority
from lab.cluster.controller import NAME
from lab.objects.api import NAMESPACE
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.controller.caller import dropped, post, review
from tests.api.controller.rig import ASKS, NO_PODS, manifest, onboard_all

SECRET = f"/api/v1/namespaces/{NAMESPACE}/secrets/{NAME}"
HOST = f"{NAME}.{NAMESPACE}.svc"


def served(controller):
    return ssl.get_server_certificate((LOOPBACK, controller.webhook_port))


def test_a_malformed_or_oversized_request_gets_a_clear_refusal(fleet):
    controller = fleet.start()
    onboard_all(fleet)
    for body, why in (
        ("", "JSON"),
        ('{"apiVersion": "admission', "JSON"),
        (b"\xff\xfe", "JSON"),
        ('{"request":{"object":{"spec":' + "[" * 100_000 + "]" * 100_000 + "}}}", "deep"),
        ({"kind": "Pod"}, "not an AdmissionReview"),
        (review({}, uid=None), "request.uid is missing"),
    ):
        status, text = post(controller, body)
        assert status == 400 and why in text, text
    for body, why in (
        (review(5), "not a Pod"),
        (review({"spec": {"containers": {}}}), "not a Pod"),
        (review({**manifest(), "metadata": {"labels": []}}), "not a Pod"),
        (review(manifest(), namespace="../x"), "not a namespace"),
    ):
        response = json.loads(post(controller, body)[1])["response"]
        assert (response["allowed"], response["status"]["code"]) == (False, 400) and why in response["status"][
            "message"
        ]
    for odd in (5, "x", [], {"resources": 5}, {"name": "a", "resources": {"requests": [1], "limits": {"cpu": "x"}}}):
        response = json.loads(post(controller, review({"spec": {"containers": [odd]}}))[1])["response"]
        assert "cannot be read" in response["warnings"][0]
    assert post(controller, " " * (3 << 20))[0] == 413
    assert post(controller, review({"spec": {"containers": [{}] * 1001}})) == (
        503,
        "the pod has more than the limit of 1000 containers\n",
    )
    assert post(controller, None, method="GET")[0] == 405
    assert post(controller, review(manifest()), "/other")[0] == 404
    assert "patch" not in json.loads(post(controller, review(manifest(), namespace="kube-system"))[1])["response"]
    assert controller.metrics()['sublet_controller_admissions_total{outcome="malformed"}'] == 12
    for kind in ("malformed", "failed", "unreadable"):
        wait_for(f"the log to say {kind}", lambda kind=kind: f"request(s) ({kind}): " in controller.log())
    assert dropped(controller) == {"unreadable": 1}
    fleet.admitted("default")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_pods_are_created_while_it_is_dead_or_hung(fleet, ending):
    controller = fleet.start()
    onboard_all(fleet)
    controller.kill() if ending == signal.SIGKILL else controller.process.send_signal(ending)
    status, pod = fleet.try_pod("default")
    controller.kill()
    assert (status, pod["spec"]["containers"][0]["resources"]) == (201, ASKS)


def test_replicas_rotate_their_certificate_and_always_serve_one_that_is_trusted(fleet, cluster):
    cluster.patch(SECRET, {"data": None})
    replicas = [fleet.start("--certificate-lifetime=30s") for _ in range(2)]
    onboard_all(fleet)
    first = served(replicas[0])

    def have_rotated():
        certificates = [served(each) for each in replicas]
        for kind in ("mutating", "validating"):
            path = f"/apis/admissionregistration.k8s.io/v1/{kind}webhookconfigurations/{NAME}"
            bundle = base64.b64decode(cluster.get(path)["webhooks"][0]["clientConfig"]["caBundle"]).decode()
            assert all(each in bundle for each in certificates)
        return first not in certificates

    wait_for("a new certificate", have_rotated)
    replicas[0].stop()
    fleet.admitted("default")
    before = cluster.get(SECRET)["data"]
    replicas[1].stop()
    install_chart(cluster, *NO_PODS)
    assert cluster.get(SECRET)["data"] == before
    cluster.patch(SECRET, {"data": None})


def test_a_deleted_secret_is_made_again_and_what_is_served_stays_trusted(fleet, cluster):
    controller = fleet.start()
    onboard_all(fleet)
    first = served(controller)
    cluster.delete(SECRET)
    wait_for("a new Secret", lambda: cluster.exists(SECRET))
    data = cluster.get(SECRET)["data"]
    assert base64.b64decode(data["previous.crt"]).decode() == first and data["tls.crt"] != data["previous.crt"]
    controller.stop()
    fleet.start()
    fleet.admitted("default")

    install_chart(cluster, *NO_PODS)
    assert cluster.get(SECRET)["data"] == data
    token, other = cluster.token(NAMESPACE, NAME), {"metadata": {"name": "another"}}
    assert cluster.request("POST", SECRET.rpartition("/")[0], other, token=token)[0] == 403


def test_it_serves_a_given_certificate_and_reads_it_again(fleet, cluster, tmp_path):
    authority = Authority(tmp_path)
    files = authority.server([], [HOST])
    given = [
        "--set=controller.certificate.secretName=mine",
        f"--set-file=controller.certificate.caBundle={authority.certificate}",
    ]
    try:
        install_chart(cluster, *NO_PODS, *given, "--force-conflicts")
        controller = fleet.start(f"--tls-cert-file={files[0]}", f"--tls-private-key-file={files[1]}")
        onboard_all(fleet)
        first = served(controller)
        files[0].write_text("half written")
        wait_for("the problem", lambda: str(files[0]) in controller.page("/readyz")[1])
        assert served(controller) == first
        for new, old in zip(authority.server([], [HOST]), files, strict=True):
            new.rename(old)
        wait_for("the new one", lambda: served(controller) == files[0].read_text())
        controller.stop()
    finally:
        install_chart(cluster, *NO_PODS)
