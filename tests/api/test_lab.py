"""The fixtures of the API level do what the other tests rely on."""

import dataclasses
import hashlib
import http.server
import io
import json
import shutil
import socket
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from lab.checkout import CHECKOUT
from lab.cluster import binaries
from lab.cluster.api_client import ApiError
from lab.cluster.binaries import InstallError, find
from lab.cluster.control_plane import Cluster
from lab.cluster.fault_proxy import FaultProxy
from lab.objects.api import PODS
from lab.waiting import PATIENCE_SECONDS, wait_for

ACCOUNTS = "/api/v1/namespaces/default/serviceaccounts"


@pytest.fixture
def placed_pod(cluster):
    """A pod with a ServiceAccount of its own, which the scheduler has placed on the node `lab`."""
    cluster.add_node("lab", labels={"lab": "yes"})
    cluster.create(ACCOUNTS, {"metadata": {"name": "lab"}})
    container = {"name": "main", "image": "none", "resources": {"requests": {"cpu": "1"}}}
    spec = {"serviceAccountName": "lab", "nodeSelector": {"lab": "yes"}, "containers": [container]}
    cluster.create(PODS, {"metadata": {"name": "lab"}, "spec": spec})
    wait_for("the pod to be placed", lambda: cluster.get(f"{PODS}/lab")["spec"].get("nodeName"))
    yield "lab"
    for path in (PODS, ACCOUNTS, "/api/v1/nodes"):
        cluster.delete(f"{path}/lab", grace=0)


def test_a_bound_token_names_its_node_and_has_no_rights_and_is_audited(cluster, placed_pod):
    token = cluster.token("default", "lab", pod=placed_pod)
    _, review = cluster.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, token=token)
    assert review["status"]["userInfo"]["extra"]["authentication.kubernetes.io/node-name"] == ["lab"]
    assert cluster.request("GET", PODS, token=token)[0] == 403

    def verbs():
        return [each["verb"] for each in cluster.audit() if each["user"].get("username", "").endswith("default:lab")]

    wait_for("both requests in the audit log", lambda: sorted(verbs()) == ["create", "list"])


def test_kubectl_and_helm_reach_this_cluster(cluster, tmp_path):
    certificate = cluster.client_certificate("ada", ["ops"])
    kubeconfig = cluster.write_kubeconfig(tmp_path / "config", certificate=certificate)
    user = json.loads(cluster.kubectl("--kubeconfig", kubeconfig, "auth", "whoami", "-o", "json").stdout)
    assert user["status"]["userInfo"]["username"] == "ada"
    assert "ops" in user["status"]["userInfo"]["groups"]
    assert cluster.helm("list", "--namespace", "kube-public", "-o", "json").stdout.strip() == "[]"


def test_a_failure_raises(cluster):
    with pytest.raises(ApiError, match="404"):
        cluster.get(f"{PODS}/absent")


def test_a_stopped_server_refuses_and_comes_back_with_its_objects(cluster):
    uid = cluster.get("/api/v1/namespaces/default")["metadata"]["uid"]
    cluster.stop()
    try:
        with pytest.raises(ConnectionRefusedError):
            cluster.get(PODS)
    finally:
        with ThreadPoolExecutor(1) as short_lived:
            short_lived.submit(cluster.start).result()
    assert cluster.get("/api/v1/namespaces/default")["metadata"]["uid"] == uid


def test_compaction_ends_old_watches_and_paged_lists(cluster):
    page = cluster.get("/api/v1/namespaces?limit=1")["metadata"]
    watch = f"/api/v1/namespaces?watch=1&timeoutSeconds=1&resourceVersion={page['resourceVersion']}"
    assert cluster.request("GET", watch) == (200, "")
    cluster.compact()
    assert cluster.get(watch)["object"]["code"] == 410
    assert cluster.request("GET", f"/api/v1/namespaces?limit=1&continue={page['continue']}")[0] == 410


def test_the_controller_manager_gives_pods_a_token():
    with Cluster(controller_manager=True) as cluster:
        pod = cluster.create(PODS, {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}})
    assert pod["spec"]["volumes"][0]["name"].startswith("kube-api-access")


def test_the_servers_die_with_a_killed_parent(tmp_path_factory, monkeypatch):
    script = "from lab.cluster.control_plane import Cluster\nwith Cluster() as c: print(c.port, flush=True); input()"
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("t")))  # Short, for the sockets beneath it.
    monkeypatch.chdir(CHECKOUT)
    with subprocess.Popen([sys.executable, "-Bc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        port = int(parent.stdout.readline())
        parent.kill()

    def refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    wait_for("the API server to die", refused)


class Wire:
    """A proxy with both of its sides in hand."""

    def __init__(self, listener, proxy):
        self.listener, self.proxy, self.sockets = listener, proxy, []

    def dial(self):
        self.sockets.append(socket.create_connection(("127.0.0.1", self.proxy.port), PATIENCE_SECONDS))
        return self.sockets[-1]

    def working_pair(self):
        client, server = self.dial(), self.listener.accept()[0]
        self.sockets.append(server)
        for source, sink in ((client, server), (server, client)):
            source.sendall(b"x")
            assert sink.recv(1) == b"x"
        return client, server

    def is_silent(self, end):
        self.working_pair()  # by now the proxy has dealt with all that came before
        end.setblocking(False)
        try:
            end.recv(1)
        except BlockingIOError:
            return True
        return False


@pytest.fixture
def wire():
    with socket.create_server(("127.0.0.1", 0)) as listener, FaultProxy(listener.getsockname()[1]) as proxy:
        listener.settimeout(PATIENCE_SECONDS)
        wire = Wire(listener, proxy)
        yield wire
    for each in wire.sockets:
        each.close()


def test_a_hung_connection_passes_neither_data_nor_a_hang_up(wire):
    client, server = wire.working_pair()
    wire.proxy.hang()
    server.sendall(b"lost")
    server.close()
    assert wire.is_silent(client)
    assert wire.proxy.connections == 2


def test_a_connection_made_while_all_hang_stays_silent(wire):
    wire.proxy.hang_all()
    client = wire.dial()
    wait_for("the proxy to accept", lambda: wire.proxy.connections == 1)
    wire.proxy.heal()
    assert wire.is_silent(client)


def test_cutting_and_refusing(wire):
    client, server = wire.working_pair()
    wire.proxy.cut()
    assert client.recv(1) == server.recv(1) == b""
    client, _ = wire.working_pair()
    wire.proxy.refuse()
    assert client.recv(1) == b""
    with pytest.raises(ConnectionRefusedError):
        wire.dial()
    wire.proxy.heal()
    wire.working_pair()


def write_script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def releases(tmp_path, monkeypatch):
    """A machine with an empty cache and no programs. Returns the folder from which releases are served."""
    served = tmp_path / "releases"
    served.mkdir()
    (tmp_path / "path").mkdir()
    for tool in ("setpriv", "mkdir"):
        (tmp_path / "path" / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(tmp_path / "assets"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        for name, program in binaries.PROGRAMS.items():
            urls = {
                field: f"http://127.0.0.1:{server.server_port}/{getattr(program, field).rpartition('/')[2]}"
                for field in ("release", "checksums")
            }
            monkeypatch.setitem(binaries.PROGRAMS, name, dataclasses.replace(program, **urls))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield served
        server.shutdown()


def test_path_comes_first_unless_its_program_is_too_old(releases, tmp_path):
    in_assets = write_script(tmp_path / "assets/kubectl", "echo Client Version: v1.34.0")
    on_path = write_script(tmp_path / "path/kubectl", "echo Client Version: v1.33.1")
    assert find("kubectl") == on_path
    write_script(on_path, "echo Client Version: v1.32.4")
    assert find("kubectl") == in_assets


def test_a_broken_install_is_done_again_and_once_for_many_callers(releases, tmp_path):
    write_script(tmp_path / "path/conda", 'mkdir -p "$4/bin"; echo half >"$4/bin/etcd"; echo no space >&2; exit 1')
    with pytest.raises(InstallError, match="no space"):
        find("etcd")
    write_script(tmp_path / "path/conda", f'mkdir -p "$4/bin"; echo whole >>"$4/bin/etcd"; echo >>{tmp_path}/calls')
    with ThreadPoolExecutor(4) as callers:
        assert [path.read_text() for path in callers.map(find, ["etcd"] * 4)] == ["whole\n"] * 4
    assert (tmp_path / "calls").read_text() == "\n"


def test_a_release_is_kept_only_with_the_right_checksum(releases):
    (releases / "kubelet.sha256").write_text(hashlib.sha256(b"whole").hexdigest())
    with pytest.raises(InstallError, match="404"):
        find("kubelet")
    (releases / "kubelet").write_bytes(b"who")
    with pytest.raises(InstallError, match="checksum"):
        find("kubelet")
    (releases / "kubelet").write_bytes(b"whole")
    assert find("kubelet").read_bytes() == b"whole"


def test_a_release_is_taken_out_of_its_archive(releases):
    archive = releases / binaries.PROGRAMS["etcd"].release.rpartition("/")[2]
    with tarfile.open(archive, "w:gz") as tar:
        for name in ("etcdctl", "etcd"):
            content = f"#!/bin/sh\necho {name}\n".encode()
            member = tarfile.TarInfo(f"etcd-linux/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    (releases / "SHA256SUMS").write_text(f"{'0' * 64}  other.zip\n{checksum}  {archive.name}\n")
    assert subprocess.check_output([find("etcd")]) == b"etcd\n"
