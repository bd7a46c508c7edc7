"""The API client: who it is, whom it trusts, how it paces itself, and how a watch gets over faults."""

import base64
import itertools
import json
import os
import secrets
import time
from datetime import UTC, datetime, timedelta, timezone
from urllib.parse import parse_qs, urlsplit

import pytest

from lab.agent import wait_for
from lab.certificates import Authority
from lab.fault_proxy import FaultProxy
from lab.ports import LOOPBACK, reserve_port
from tests.probe.driver import Probe, plain_kubeconfig
from tests.probe.fake_server import SILENCE, FakeServer, status

EXEC_V1 = "client.authentication.k8s.io/v1"
QUICK_WATCHES = {"SUBLET_WATCH_SECONDS": 1}


@pytest.fixture
def space(cluster):
    """A namespace with the ServiceAccounts `one` and `two`, which have no rights."""
    name = f"client-{secrets.token_hex(4)}"
    cluster.create("/api/v1/namespaces", {"metadata": {"name": name}})
    for account in ("one", "two"):
        cluster.create(f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": account}})
    yield name
    cluster.delete(f"/api/v1/namespaces/{name}/configmaps")
    cluster.delete(f"/api/v1/namespaces/{name}")


@pytest.fixture
def proxy(cluster):
    with FaultProxy(cluster.port) as relay:
        yield relay


@pytest.fixture
def proxied(cluster, proxy, tmp_path):
    return cluster.write_kubeconfig(tmp_path / "proxied", server=f"https://{LOOPBACK}:{proxy.port}")


def kubeconfig(cluster, folder, user=None, **settings):
    """Trusts the cluster's CA, unless a setting says otherwise. A setting of None is left out."""
    settings = {"server": cluster.url, "certificate_authority": cluster.ca_file, **settings}
    entry = {name.replace("_", "-"): value for name, value in settings.items() if value is not None}
    config = json.loads(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"] = entry
    if user is not None:
        config["users"][0]["user"] = user
    (folder / "config").write_text(json.dumps(config, default=str))
    return folder / "config"


def review_self(probe):
    return probe.send("/apis/authentication.k8s.io/v1/selfsubjectreviews", "POST", body="{}")


def who(probe):
    reply = review_self(probe)
    assert reply["status"] == 201, reply
    return json.loads(reply["body"])["status"]["userInfo"]["username"].rpartition(":")[2]


def grant(cluster, space, *verbs):
    base = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{space}"
    metadata = {"name": "-".join(verbs)}
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs}
    cluster.create(f"{base}/roles", {"metadata": metadata, "rules": [rule]})
    subjects = [{"kind": "ServiceAccount", "name": "one", "namespace": space}]
    binding = {"metadata": metadata, "roleRef": {"kind": "Role", **metadata}, "subjects": subjects}
    cluster.create(f"{base}/rolebindings", binding)


# Credentials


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


# Trust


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


# Pacing and faults


def test_a_429_is_repeated_after_retry_after_but_not_when_urgent_or_out_of_time(tmp_path):
    def answer(request):
        again = sum(earlier.path == request.path for earlier in server.requests) > 1
        return (200, {}) if again else (429, status(429, "slow down"), {"Retry-After": request.query["pause"]})

    with FakeServer(answer) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        assert probe.send("/patient?pause=1")["status"] == 200
        assert server.requests[1].time - server.requests[0].time >= 1
        assert probe.send("/urgent?pause=1", urgent=True)["status"] == 429
        reply = probe.send("/hurried?pause=60", timeoutMs=30_000)
        assert (reply["status"], reply["retryAfter"], reply["message"]) == (429, 60, "slow down")


def test_requests_keep_to_the_rate(tmp_path):
    with FakeServer(lambda _: (200, {})) as server, Probe(plain_kubeconfig(tmp_path, server.url), rate=20) as probe:
        started = time.monotonic()
        sent = [probe.start("send", method="GET", path=f"/{index}") for index in range(60)]
        assert {probe.first(one, "reply")["status"] for one in sent} == {200}
    assert server.requests[-1].time - started >= (60 - 40) / 20


def test_the_queue_is_bounded_and_an_urgent_request_passes_it(tmp_path):
    with (
        FakeServer(lambda request: (200, {}) if request.path == "/urgent" else SILENCE) as server,
        Probe(plain_kubeconfig(tmp_path, server.url), rate=1) as probe,
    ):
        queued = [probe.start("send", method="GET", path="/slow", timeoutMs=600_000) for _ in range(256)]
        assert probe.send("/slow")["message"] == "too many requests are waiting for the API server"
        assert probe.send("/urgent", urgent=True)["status"] == 200
        assert not any(probe.seen(one, "reply") for one in queued)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, "x" * (16 << 20)), "the reply is larger than the limit of 16Mi"),
        ((502, "<html>Authorization: Bearer s3cret</html>"), "HTTP status 502"),
        ((500, status(500, "a\nforged line" + "!" * 999)), "a\\x0aforged line" + "!" * 381 + "..."),
        (SILENCE, "no answer within 300ms"),
    ],
    ids=["huge", "gateway", "long", "silent"],
)
def test_a_bad_reply_gives_a_short_safe_message(answer, message, tmp_path):
    with FakeServer(lambda _: answer) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        assert probe.send(timeoutMs=300 if answer is SILENCE else 30_000)["message"] == message


def test_dead_idle_connections_cost_one_request_and_never_an_urgent_one(proxy, proxied):
    with Probe(proxied) as probe:
        assert [probe.send(urgent=True)["status"] for _ in range(3)] == [200] * 3
        assert proxy.connections == 3
        proxy.hang()
        probe.send(timeoutMs=300)
        assert probe.send()["status"] == 200
        proxy.hang()
        assert probe.send(urgent=True)["status"] == 200


def test_a_closed_idle_connection_costs_nothing(proxy, proxied):
    with Probe(proxied) as probe:
        assert who(probe) == "admin"
        proxy.cut()
        assert who(probe) == "admin"


# Watches


class Mirror:
    """What a watch's handlers have been told."""

    def __init__(self, probe, path, resource="configmaps", **arguments):
        self.probe, self.path = probe, path
        self.id = probe.start("watch", path=path, resource=resource, **arguments)

    def objects(self):
        objects, versions = {}, {}
        for line in [line for line in self.probe.lines if line["id"] == self.id]:
            if line["what"] == "listed":
                objects = {uid: objects[uid] for uid in line["uids"]}
            elif line["what"] in ("changed", "deleted"):
                uid, version = (line["object"]["metadata"][key] for key in ("uid", "resourceVersion"))
                assert int(version) >= versions.get(uid, 0), "went back in time"
                versions[uid], objects[uid] = int(version), line["object"]
                if line["what"] == "deleted":
                    del objects[uid]
        return objects

    def problem(self):
        return self.probe.state()["watches"][self.id]["problem"]

    def lists(self):
        return self.probe.state()["watches"][self.id]["lists"]

    def await_problem(self, text):
        wait_for(text, lambda: any(text in (line["problem"] or "") for line in self.probe.seen(self.id, "health")))

    def catch_up(self, cluster):
        def versions(objects):
            return {item["metadata"]["uid"]: item["metadata"]["resourceVersion"] for item in objects}

        wanted = versions(cluster.get(self.path)["items"])
        wait_for("the watch to catch up", lambda: versions(self.objects().values()) == wanted and not self.problem())


def maps(space):
    return f"/api/v1/namespaces/{space}/configmaps"


def add(cluster, space, name, value="1"):
    return cluster.create(maps(space), {"metadata": {"name": name}, "data": {"kept": "yes", "other": value}})


def queries(cluster, space, verb):
    ours = [event for event in cluster.audit() if event.get("userAgent") == "sublet" and event["verb"] == verb]
    return [parse_qs(urlsplit(event["requestURI"]).query) for event in ours if maps(space) in event["requestURI"]]


def test_a_watch_lists_in_pages_then_follows_and_keeps_only_the_masked_fields(cluster, space):
    for index in range(120):
        add(cluster, space, f"m{index}")
    with Probe(cluster.kubeconfig) as probe:
        mirror = Mirror(probe, maps(space), mask={"data": {"kept": {}}})
        assert "not been listed" in probe.first(mirror.id, "state")["watches"][mirror.id]["problem"]
        mirror.catch_up(cluster)
        new = add(cluster, space, "new")["metadata"]
        cluster.patch(f"{maps(space)}/m1", {"data": {"other": "x" * 300_000}})
        cluster.delete(f"{maps(space)}/m2")
        mirror.catch_up(cluster)
        assert mirror.objects()[new["uid"]] == {
            "metadata": {"uid": new["uid"], "resourceVersion": new["resourceVersion"]},
            "data": {"kept": "yes"},
        }
        assert mirror.lists() == 1
    assert [sorted(query) for query in queries(cluster, space, "list")] == [["limit"], *[["continue", "limit"]] * 2]


def test_large_objects_are_listed_in_smaller_pages(cluster, space):
    for index in range(5):
        add(cluster, space, f"m{index}", "x" * 900_000)
    with Probe(cluster.kubeconfig) as probe:
        Mirror(probe, maps(space), mask={"kind": {}}).catch_up(cluster)
        assert len(probe.seen("0", "changed")) == 5


def test_a_selector_narrows_a_watch_and_an_ended_watch_is_silent(cluster, space):
    with Probe(cluster.kubeconfig) as probe:
        ended = Mirror(probe, maps(space))
        narrow = Mirror(probe, maps(space), selector="metadata.name=b")
        ended.catch_up(cluster)
        probe.first(probe.start("unwatch", watch=ended.id), "state")
        uids = [add(cluster, space, name)["metadata"]["uid"] for name in "ab"]
        assert list(wait_for("b", narrow.objects)) == uids[1:]
        assert not ended.objects()


def test_a_watch_resumes_without_a_list_after_an_end_a_cut_and_a_silence(cluster, space, proxy, proxied):
    with Probe(proxied, env=QUICK_WATCHES) as probe:
        mirror = Mirror(probe, maps(space))
        wait_for("a second watch", lambda: len(queries(cluster, space, "watch")) >= 2)
        for fault in (proxy.cut, proxy.hang):
            fault()
            add(cluster, space, fault.__name__)
            mirror.catch_up(cluster)
        mirror.await_problem("cannot watch configmaps: ")
        assert mirror.lists() == 1


def test_a_watch_lists_again_when_its_history_is_gone(cluster, space, proxy, proxied):
    add(cluster, space, "old")
    with Probe(proxied, env=QUICK_WATCHES) as probe:
        mirror = Mirror(probe, maps(space))
        mirror.catch_up(cluster)
        proxy.refuse()
        mirror.await_problem("cannot watch configmaps: ")
        cluster.delete(f"{maps(space)}/old")
        add(cluster, space, "new")
        cluster.compact()
        lines_before = len(probe.lines)
        proxy.heal()
        mirror.catch_up(cluster)
        assert mirror.lists() == 2
    since = [line for line in probe.lines[lines_before:] if line["what"] in ("listed", "health")]
    assert next(line for line in since if line.get("problem") is None)["what"] == "listed", "healthy while behind"


def test_a_refused_watch_names_the_verb_and_resource_and_recovers(cluster, space, tmp_path):
    (tmp_path / "token").write_text("expired")
    with Probe(kubeconfig(cluster, tmp_path, {"tokenFile": "token"}), env=QUICK_WATCHES) as probe:
        mirror = Mirror(probe, maps(space))
        mirror.await_problem("cannot list configmaps: the API server rejects our credentials")
        (tmp_path / "token").write_text(cluster.token(space, "one"))
        for verb in ("list", "watch"):
            mirror.await_problem(f"no permission to {verb} configmaps")
            grant(cluster, space, verb)
        add(cluster, space, "new")
        mirror.catch_up(cluster)


def test_a_watch_waits_for_its_crd(cluster, space):
    crds, group = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", f"{space}.example.com"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {"group": group, "scope": "Cluster", "names": {"kind": "Toy", "plural": "toys"}, "versions": [version]}
    with Probe(cluster.kubeconfig, env=QUICK_WATCHES) as probe:
        mirror = Mirror(probe, f"/apis/{group}/v1/toys", "toys")
        mirror.await_problem("cannot list toys: the API server has no such resource; is its CRD installed?")
        assert mirror.lists() == 0
        cluster.create(crds, {"metadata": {"name": f"toys.{group}"}, "spec": spec})
        try:
            wait_for("a list", mirror.lists)
        finally:
            cluster.delete(f"{crds}/toys.{group}")


def item(uid, version):
    return {"metadata": {"uid": uid, "resourceVersion": str(version)}}


def page(version, *items, more=""):
    return 200, {"metadata": {"resourceVersion": str(version), "continue": more}, "items": items}


TOO_LARGE = status(504, "Too large resource version", details={"causes": [{"reason": "ResourceVersionTooLarge"}]})
FIRST_LIST = page(5, item("old", 5))
# The replies in turn, after which a list gives the object `new` alone.
REASONS_TO_LIST = {
    "410 as a status": [FIRST_LIST, (410, status(410))],
    "410 as an event": [FIRST_LIST, (200, [{"type": "ERROR", "object": status(410)}])],
    "too large as a status": [FIRST_LIST, (504, TOO_LARGE)],
    "too large as an event": [FIRST_LIST, (200, [{"type": "ERROR", "object": TOO_LARGE}])],
    "a broken event": [FIRST_LIST, (200, ['{"type":"DELETED","obj', {"type": "ADDED", "object": item("x", 6)}])],
    "an expired continue token": [page(5, item("old", 5), more="next"), (410, status(410))],
    "a page that is no list": [(200, {"kind": "Status"})],
    "a page that is no JSON": [(200, "<html>")],
}


@pytest.mark.parametrize("reason", REASONS_TO_LIST)
def test_a_watch_lists_the_present_state_after(reason, tmp_path):
    faults = REASONS_TO_LIST[reason]
    replies = itertools.chain(faults, [page(9, item("new", 9))], itertools.repeat(SILENCE))
    with FakeServer(lambda _: next(replies)) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        mirror = Mirror(probe, "/things", "things")
        wait_for("the next watch", lambda: len(server.requests) == len(faults) + 2)
        assert (mirror.problem(), list(mirror.objects())) == (None, ["new"])
        assert mirror.lists() == (2 if faults[0] is FIRST_LIST else 1)
    assert server.requests[-2].query == {"limit": "50"}
    assert server.requests[-1].query["resourceVersion"] == "9"
    assert not any(line["object"]["metadata"]["uid"] == "x" for line in probe.seen(mirror.id, "changed"))


def test_a_watch_resumes_from_a_bookmark_and_backs_off_when_ended_at_once(tmp_path):
    bookmark = (200, [{"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "77"}}}])
    with (
        FakeServer(lambda request: bookmark if "watch" in request.query else FIRST_LIST) as server,
        Probe(plain_kubeconfig(tmp_path, server.url)) as probe,
    ):
        Mirror(probe, "/things", "things")
        wait_for("three watches", lambda: len(server.requests) >= 4)
    watches = server.requests[1:4]
    assert [request.query["resourceVersion"] for request in watches] == ["5", "77", "77"]
    assert all(120 <= int(request.query["timeoutSeconds"]) < 240 for request in watches)
    assert watches[2].time - watches[0].time >= 0.75


# Permissions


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
