"""Who the API client is."""

import base64
import json
import os
from datetime import UTC, datetime, timedelta, timezone

import pytest

from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.client.helpers import kubeconfig, review_self, who
from tests.probe.driver import Probe

EXEC_V1 = "client.authentication.k8s.io/v1"


def test_in_a_pod_a_rejected_token_is_read_again_and_the_request_repeated(cluster, space, tmp_path):
    (tmp_path / "ca.crt").write_bytes(cluster.ca_file.read_bytes())
    (tmp_path / "token").write_text("expired-secret")
    env = {"KUBERNETES_SERVICE_HOST": LOOPBACK, "KUBERNETES_SERVICE_PORT": cluster.port}
    with Probe(env=env, serviceAccount=tmp_path) as probe:
        assert review_self(probe)["status"] == 401
        (tmp_path / "token").write_text(cluster.token(space, "two") + "\n")
        assert who(probe) == "two"
        assert probe.state()["counts"] == {"POST 401": 2, "POST 201": 1}
    assert "expired-secret" not in probe.log()


def test_a_token_file_that_vanishes_is_reported_once_and_not_fatal(cluster, space, tmp_path):
    (tmp_path / "token").write_text("expired")
    with Probe(kubeconfig(cluster, tmp_path, {"tokenFile": "token"})) as probe:
        probe.state()
        (tmp_path / "token").unlink()
        assert [review_self(probe)["status"] for _ in range(2)] == [401, 401]
        (tmp_path / "token").write_text(cluster.token(space, "one"))
        assert who(probe) == "one"
    assert probe.log().count("keeping the credentials last read") == 1


def test_an_ipv6_service_host_is_bracketed(tmp_path):
    for name in ("token", "ca.crt"):
        (tmp_path / name).write_text("unused")
    with Probe(
        env={"KUBERNETES_SERVICE_HOST": "::1", "KUBERNETES_SERVICE_PORT": 6443}, serviceAccount=tmp_path
    ) as probe:
        assert probe.state()["server"] == "https://[::1]:6443"


def test_a_client_certificate_works_as_data_and_as_relative_paths(cluster, tmp_path):
    certificate, key = cluster.client_certificate("carol")
    with Probe(cluster.write_kubeconfig(tmp_path / "data", certificate=(certificate, key))) as probe:
        assert who(probe) == "carol"
    user = {
        "client-certificate": os.path.relpath(certificate, tmp_path),
        "client-key": os.path.relpath(key, tmp_path),
    }
    with Probe(kubeconfig(cluster, tmp_path, user)) as probe:
        assert who(probe) == "carol"


def test_listed_kubeconfigs_merge_and_the_first_to_give_a_name_wins(cluster, space, tmp_path):
    contexts = [{"name": "mine", "context": {"cluster": "lab", "user": "me"}}]
    users = [{"name": "me", "user": {"token": cluster.token(space, "one")}}]
    users.append({"name": "lab", "user": {"token": cluster.token(space, "two")}})
    (tmp_path / "first").write_text(json.dumps({"current-context": "mine", "contexts": contexts, "users": users}))
    (tmp_path / "empty").touch()
    env = {"KUBECONFIG": f"{tmp_path}/missing::{tmp_path}/empty:{tmp_path}/first:{cluster.kubeconfig}"}
    with Probe(env=env) as default, Probe(env=env, context="lab") as chosen:
        assert (who(default), who(chosen)) == ("one", "two")


def test_the_kubeconfig_in_the_home_folder_is_the_last_resort(cluster, tmp_path):
    nothing = Probe(env={"HOME": tmp_path})
    assert nothing.finish() == 1
    assert "no cluster is configured; give --kubeconfig" in nothing.log()
    (tmp_path / ".kube").mkdir()
    cluster.write_kubeconfig(tmp_path / ".kube/config")
    with Probe(env={"HOME": tmp_path}) as probe:
        assert who(probe) == "admin"


class Plugin:
    """An exec plugin that prints the file `answer`, and adds a line to `runs` each time."""

    def __init__(self, cluster, folder, script='cat "$1"', **settings):
        self._answer, self._runs = folder / "answer", folder / "runs"
        self._runs.touch()
        (folder / "plugin").write_text(f'#!/bin/sh\nprintf "%s\\n" "$KUBERNETES_EXEC_INFO" >>"$RUNS"\n{script}\n')
        (folder / "plugin").chmod(0o700)
        env = [{"name": "RUNS", "value": self._runs}]
        plugin = {"apiVersion": EXEC_V1, "command": "./plugin", "args": [self._answer], "env": env, **settings}
        self.kubeconfig = kubeconfig(cluster, folder, {"exec": plugin})

    def give(self, **fields):
        self._answer.write_text(json.dumps({"apiVersion": EXEC_V1, "kind": "ExecCredential", "status": fields}))

    def runs(self):
        return [json.loads(line) for line in self._runs.read_text().splitlines()]


def test_an_exec_plugin_is_told_of_the_cluster_and_runs_once_while_its_answer_lasts(cluster, tmp_path):
    plugin = Plugin(cluster, tmp_path, provideClusterInfo=True)
    certificate, key = cluster.client_certificate("erin")
    in_an_hour = (datetime.now(timezone(timedelta(hours=-8))) + timedelta(hours=1)).isoformat()
    plugin.give(
        clientCertificateData=certificate.read_text(), clientKeyData=key.read_text(), expirationTimestamp=in_an_hour
    )
    with Probe(plugin.kubeconfig) as probe:
        assert [who(probe) for _ in range(3)] == ["erin"] * 3
    (info,) = plugin.runs()
    assert (info["apiVersion"], info["spec"]["interactive"]) == (EXEC_V1, False)
    assert info["spec"]["cluster"]["server"] == cluster.url
    authority = base64.b64decode(info["spec"]["cluster"]["certificate-authority-data"], validate=True)
    assert authority == cluster.ca_file.read_bytes().strip()


@pytest.mark.parametrize("cause", ["expiry", "rejection"])
def test_an_exec_plugin_runs_again_after(cause, cluster, space, tmp_path):
    plugin = Plugin(cluster, tmp_path)
    if cause == "expiry":
        plugin.give(token=cluster.token(space, "one"), expirationTimestamp=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    else:
        plugin.give(token="revoked")
    with Probe(plugin.kubeconfig, rate=1000) as probe:
        assert review_self(probe)["status"] == (201 if cause == "expiry" else 401)
        plugin.give(token=cluster.token(space, "two"))
        wait_for("the new token", lambda: f"{space}:two" in review_self(probe)["body"])
    assert len(plugin.runs()) >= 2


@pytest.mark.parametrize(
    ("script", "settings", "said"),
    [
        ("echo s3cret; exit 3", {}, "exited with status 3"),
        ("echo s3cret", {}, f"printed no ExecCredential of {EXEC_V1}"),
        ("yes s3cret", {}, "printed more than 1Mi"),
        ("", {"command": "./absent", "installHint": "Install it."}, "No such file or directory; Install it."),
    ],
)
def test_a_failing_exec_plugin_is_named_and_its_output_is_not_repeated(script, settings, said, cluster, tmp_path):
    with Probe(Plugin(cluster, tmp_path, script, **settings).kubeconfig) as probe:
        message = probe.send()["message"]
    assert message.startswith("exec plugin ")
    assert said in message
    assert "s3cret" not in message + probe.log()


def test_a_hanging_exec_plugin_blocks_neither_the_loop_nor_the_exit(cluster, tmp_path):
    plugin = Plugin(cluster, tmp_path, f"echo $$ >{tmp_path}/pid; exec sleep 600")
    with Probe(plugin.kubeconfig) as probe:
        assert probe.send(timeoutMs=100)["message"] == "waited 100ms for credentials"
        pid = wait_for("the plugin", lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    assert not os.path.exists(f"/proc/{int(pid)}")
