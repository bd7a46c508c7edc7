"""The client's archive, on a system that has busybox and no libraries."""

import json
import shutil
import subprocess

import pytest

from lab.checkout import CHECKOUT
from tests.api.client.helpers import kubeconfig
from tests.packages import BUILD, package

pytestmark = pytest.mark.slow

# The loader splits a library path at spaces, colons or semicolons, depending on where it is given.
FOLDER = "my tools; v:1"
ENVIRONMENT = {"PATH": "/bin", "KUBECONFIG": "/config", "LD_LIBRARY_PATH": "/the/users/own"}
# Only a server that has accepted the client says that a pod is missing.
ASK = ("kubectl-sublet", "explain", "-n", "default", "absent")
ANSWER = 'the cluster has no pod or Job "default/absent"'


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    archive, _ = package(tmp_path_factory.mktemp("packages"), "--only=client")
    root = tmp_path_factory.mktemp("installed")
    for name in ("bin", "dev", FOLDER):
        (root / name).mkdir()
    (root / "dev/null").touch()
    shutil.copy(shutil.which("busybox"), root / "bin")
    for name in ("sh", "readlink", "env"):
        (root / "bin" / name).symlink_to("busybox")
    subprocess.run([root / "bin/busybox", "tar", "-xzf", archive, "-C", root / FOLDER], check=True)
    for name in ("kubectl-sublet", "kubectl_complete-sublet"):
        (root / "bin" / name).symlink_to(f"../{FOLDER}/kubectl-sublet/{name}")
    return root


@pytest.fixture
def root(installed, tmp_path):
    subprocess.run(["cp", "--archive", "--link", installed, tmp_path / "root"], check=True)
    return tmp_path / "root"


def run_inside(root, *command, given="", **variables):
    confined = [shutil.which("unshare"), f"--root={root}", *command]
    return subprocess.run(confined, env=ENVIRONMENT | variables, input=given, capture_output=True, text=True)


def test_it_plans_as_the_program_does(root):
    snapshot = "---\n".join((CHECKOUT / "examples" / name).read_text() for name in ("node.yaml", "default.yaml"))
    (root / "a node.yaml").write_text(snapshot)
    inside = run_inside(root, "kubectl-sublet", "plan", "-f", "a node.yaml", "-o", "json")
    assert inside.stderr == "" and json.loads(inside.stdout)["writes"]
    outside = [BUILD / "sublet", "plan", "-f", "-", "-o", "json"]
    assert inside.stdout == subprocess.check_output(outside, input=snapshot, text=True)


def test_it_is_a_plugin_that_completes_and_starts_no_agent(root):
    assert "Usage: kubectl sublet" in run_inside(root, "kubectl-sublet").stdout
    assert run_inside(root, "kubectl_complete-sublet", "agent", "--standal").stdout.startswith("--standalone\t")
    refused = run_inside(root, "kubectl-sublet", "agent", "--standalone")
    assert (refused.returncode, "only a client" in refused.stderr) == (2, True)


def test_it_trusts_the_kubeconfigs_authority(root, cluster):
    cluster.write_kubeconfig(root / "config")
    assert ANSWER in run_inside(root, *ASK).stderr


@pytest.mark.parametrize(
    ("bundle", "variables"),
    [
        ("etc/ssl/certs/ca-certificates.crt", {}),
        ("etc/pki/tls/certs/ca-bundle.crt", {}),
        ("etc/ssl/ca-bundle.pem", {}),
        ("own/bundle.pem", {"SSL_CERT_FILE": "/own/bundle.pem"}),
    ],
)
def test_without_one_it_trusts_the_hosts_authorities(root, cluster, bundle, variables):
    kubeconfig(cluster, root, certificate_authority=None)
    assert "certificate" in run_inside(root, *ASK).stderr
    (root / bundle).parent.mkdir(parents=True)
    shutil.copy(cluster.ca_file, root / bundle)
    assert ANSWER in run_inside(root, *ASK, **variables).stderr


def test_an_exec_plugin_gets_the_users_environment(root, cluster):
    version = "client.authentication.k8s.io/v1"
    answer = {
        "apiVersion": version,
        "kind": "ExecCredential",
        "status": {"token": cluster.admin_credentials()["token"]},
    }
    script = f"env >/seen; echo '{json.dumps(answer)}'"
    plugin = {"apiVersion": version, "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}
    shutil.copy(cluster.ca_file, root / "ca.crt")
    kubeconfig(cluster, root, {"exec": plugin}, certificate_authority="/ca.crt")
    assert ANSWER in run_inside(root, *ASK).stderr
    seen = dict(line.split("=", 1) for line in (root / "seen").read_text().splitlines())
    assert {name: seen[name] for name in seen.keys() - {"KUBERNETES_EXEC_INFO", "PWD", "SHLVL", "_"}} == ENVIRONMENT


def test_it_has_the_licence_of_every_library(root):
    top = root / FOLDER / "kubectl-sublet"
    assert (top / "LICENSE").read_text() == (CHECKOUT / "LICENSE").read_text()
    licensed = [notice.parent.name for notice in top.glob("licences/usr/share/doc/*/copyright")]
    owned = subprocess.check_output(["dpkg-query", "--listfiles", *licensed], text=True).splitlines()
    libraries = {library.name for library in top.glob("lib/lib*")}
    assert "libc.so.6" in libraries and libraries <= {path.rpartition("/")[2] for path in owned}
    assert "nlohmann-json3-dev" in licensed and (top / "licences/usr/share/common-licenses/LGPL-2.1").exists()
