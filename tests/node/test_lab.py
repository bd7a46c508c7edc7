"""The node is the one that the other tests take it to be."""

from tests.node.cgroup_files import await_kubelet_update
from tests.node.pods import container, manifest

CREDENTIALS = "/var/run/secrets/kubernetes.io/serviceaccount"
# Run in the pod's network, with what the kubelet gave the pod.
IN_CLUSTER_CLIENT = f"""
import http.client, ssl, sys
process = "/proc/" + sys.argv[1]
variables = dict(each.split("=", 1) for each in open(process + "/environ").read().split(chr(0)) if each)
trust = ssl.create_default_context(cafile=process + "/root{CREDENTIALS}/ca.crt")
server = http.client.HTTPSConnection(
    variables["KUBERNETES_SERVICE_HOST"], int(variables["KUBERNETES_SERVICE_PORT"]), context=trust)
token = open(process + "/root{CREDENTIALS}/token").read()
server.request("GET", "/api", headers=dict(Authorization="Bearer " + token))
print(server.getresponse().status)
"""


def test_a_pod_is_where_its_driver_puts_it_and_reaches_the_api_server(node, pods):
    limited = container(resources={"limits": {"cpu": "500m", "memory": "64Mi"}})
    pods.create(manifest("client", limited, hostNetwork=False, automountServiceAccountToken=True))
    pods.await_output("client", "started")
    cgroup = node.container_cgroup(pods.running("client"), "main")
    assert cgroup.endswith(".scope") == (node.driver == "systemd")
    assert node.guest.read(f"{cgroup}/cpu.max") == "50000 100000\n"

    process = node.guest.read(f"{cgroup}/cgroup.procs").split()[0]
    assert node.guest.run(f"nsenter -t {process} -n python3 -c '{IN_CLUSTER_CLIENT}' {process}").stdout == "200\n"


def test_the_kubelets_update_wipes_a_direct_write_only_under_systemd(node, pods):
    file = f"{node.class_cgroup('BestEffort')}/memory.high"
    node.guest.write(file, "1073741824")
    await_kubelet_update(node)
    left = node.guest.read(file)
    node.guest.write(file, "max")
    assert left == ("max\n" if node.driver == "systemd" else "1073741824\n")
