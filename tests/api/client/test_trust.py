"""Whom the API client trusts."""

import pytest

from lab.cluster.certificates import Authority
from lab.ports import LOOPBACK
from tests.api.client.helpers import kubeconfig, who
from tests.probe.driver import Probe
from tests.probe.fake_server import FakeServer


def test_a_server_that_the_ca_does_not_vouch_for_is_refused_until_the_ca_file_rotates(cluster, tmp_path):
    authority = Authority(tmp_path).certificate
    with Probe(kubeconfig(cluster, tmp_path, certificate_authority=authority)) as probe:
        reply = probe.send()
        assert (reply["status"], "certificate" in reply["message"]) == (0, True), reply
        authority.write_bytes(authority.read_bytes() + cluster.ca_file.read_bytes())
        assert probe.send()["status"] == 200


@pytest.mark.parametrize(
    ("settings", "trusted"),
    [
        ({"certificate_authority": None}, False),
        ({"certificate_authority": None, "insecure_skip_tls_verify": True}, True),
        ({"tls_server_name": "kubernetes.default.svc"}, True),
        ({"tls_server_name": "other.invalid"}, False),
    ],
)
def test_the_server_is_verified_unless_told_and_then_with_a_warning(settings, trusted, cluster, tmp_path):
    with Probe(kubeconfig(cluster, tmp_path, **settings)) as probe:
        reply = probe.send()
    assert reply["status"] == 200 if trusted else "certificate" in reply["message"], reply
    assert ("insecure-skip-tls-verify is set" in probe.log()) == ("insecure_skip_tls_verify" in settings)


def test_a_proxy_tunnels_to_the_server_and_sees_no_token(cluster, tmp_path):
    with FakeServer(None) as gateway:
        config = kubeconfig(cluster, tmp_path, proxy_url=gateway.url, tls_server_name="kubernetes.default.svc")
        with Probe(config, env={"NO_PROXY": "*"}) as probe:
            assert who(probe) == "admin"
    assert [(request.method, request.path) for request in gateway.requests] == [
        ("CONNECT", f"{LOOPBACK}:{cluster.port}")
    ]
    assert "Authorization" not in gateway.requests[0].headers


def test_a_redirect_is_not_followed_and_plain_http_gets_no_token(cluster, tmp_path):
    with (
        FakeServer(lambda _: (307, "", {"Location": "/elsewhere"})) as server,
        Probe(kubeconfig(cluster, tmp_path, server=f"{server.url}/clusters/a/")) as probe,
    ):
        assert probe.send("/version")["message"] == "HTTP status 307"
    (request,) = server.requests
    assert (request.path, "Authorization" in request.headers) == ("/clusters/a/version", False)
