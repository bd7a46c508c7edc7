"""Types the manual's commands, which include the examples in `--help`, at a real cluster and a real plain host."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from lab.checkout import CHECKOUT, built
from lab.cluster.agent import ClusterAgent
from lab.cluster.control_plane import Cluster
from lab.cluster.simulated_nodes import job
from lab.cluster.stand_in_kubelet import StandInKubelet
from lab.host.agent import running_agent
from lab.host.cgroups import scratch_cgroup
from lab.objects.api import CRDS, POLICIES, open_crd
from lab.waiting import wait_for
from tests.api.agent.foreign import ADMIN_QOS
from tests.api.agent.rig import container
from tests.manual import blocks, commands_in, shown_outputs
from tests.packages import package

pytestmark = pytest.mark.slow

# What is not typed here, with the test that does the same, or else why none can.
ELSEWHERE = {
    r"scripts/(build|test)\b|cmake --preset|build/dev/|SUBLET_BUILD=": "they are how these tests are built and run",
    r"python3 -B -m |build/bench/": "benchmarks, which take minutes and an idle machine",
    r"SUBLET_SEED=": "tests/api/agent/test_kills.py",
    r".*(--push|oci://)": "tests/release/test_push.py",
    r"kubectl krew ": "neither Debian nor conda-forge has krew, so tests/cli/test_install.py checks its manifest",
    r"export_as|START=|running=|.*--trace=\{": "it needs a week of cAdvisor's and kube-state-metrics' series",
    r"scripts/demo": "tests/host/test_demo.py",
    r"scripts/package|sudo cmake --install|sudo xargs": "tests/cli/test_install.py",
    r"sudo apt install": "tests/host/test_deb.py",
    r"sudo systemctl": "tests/guest/test_package.py",
    r"sudo sublet (agent|restore)": "tests/host/test_restore.py",
    r"sudo sublet replay": "tests/host/test_history.py",
    r"sudo sublet numa show": "tests/api/agent/test_numa.py",
    r"sudo sublet explain": "tests/api/agent/test_burst.py",
    r"sublet controller|sublet rollout (?!status)|kubectl wait qospolicy": "tests/api/controller/test_rollouts.py",
    r"sublet uninstall": "tests/api/test_uninstall.py",
    r".*(build/packages/manifests|-f uninstall|-f crds.yaml|=Complete)": "tests/api/test_manifests.py",
    r"helm uninstall": "tests/node/test_smoke.py",
    r".* rollout status daemonset|.* logs (job/|\$AGENT)": "they need a kubelet, with a port that the lab's lacks",
}
FIRST = r"kubectl (create|label) namespace|helm install"
LAST = r"kubectl delete crd"
PLUGIN_INSTALLED = "ln -sf ~/.local/lib/kubectl-sublet/"

MANUAL = [(page, command) for page, block in blocks("sh") for command in commands_in(block)]

# `sudo` leads to the test's own agent, so that nothing here touches /var/lib/sublet.
SUDO = """#!/bin/sh
test "$1" = sublet || exit 99
verb=$2
shift 2
exec sublet "$verb" --state-dir {} "$@"
"""
PLACEHOLDERS = {
    "node.yaml": "node.yaml",
    "use.csv": "replay/made-up-use.csv",
    "pod.yaml": "batch-pod.yaml",
    "new-policy.yaml": "cpu-burst.yaml",
    **{name: f"numa/{name}" for name in ("machine.yaml", "kubelet.yaml", "pods.yaml")},
}


def is_elsewhere(command):
    return any(re.match(pattern, command) for pattern in ELSEWHERE)


class Reader:
    """Somebody in a checkout, with the files that the manual takes them to have."""

    def __init__(self, folder, cluster, host):
        self.folder = folder
        (programs := folder / "bin").mkdir()
        package(folder / "build/packages", "--only=chart", "--only=client")
        for link in (programs / "sublet", programs / "kubectl-sublet", folder / "build/sublet"):
            link.symlink_to(built("sublet"))
        for name, script in (("sudo", SUDO.format(shlex.quote(str(host.state_dir)))), ("make", "#!/bin/sh\n")):
            (programs / name).write_text(script)
            (programs / name).chmod(0o755)
        for name in ("examples", "deploy"):
            (folder / name).symlink_to(CHECKOUT / name)
        for name, source in PLACEHOLDERS.items():
            shutil.copy(CHECKOUT / "examples" / source, folder / name)
        kubeconfig = cluster.write_kubeconfig(folder / "kubeconfig")
        self.environment = {"PATH": f"{programs}:{os.environ['PATH']}", "KUBECONFIG": kubeconfig, "HOME": folder}

    def type(self, page, command):
        policy = "descheduler/policy.yaml" if "deschedule" in command else "default.yaml"
        shutil.copy(CHECKOUT / "examples" / policy, self.folder / "policy.yaml")
        shell = ["bash", "-e", "-o", "pipefail", "-c", command]
        # A pipe would wait for a command that is left in the background.
        with tempfile.TemporaryFile("w+") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            status = subprocess.run(shell, cwd=self.folder, env=self.environment, **streams).returncode
            output.seek(0)
            printed = output.read()
        assert status == 0, f"{page}: {command}\n{printed}"
        return printed

    def await_columns(self, page, command, shown):
        """The figures differ from run to run."""
        headings = [line.split() for line in shown.splitlines() if re.fullmatch(r"[A-Z -]+", line)]
        assert headings, shown

        def has_them():
            printed = [line.split() for line in self.type(page, command).splitlines()]
            return all(heading in printed for heading in headings)

        wait_for(f"{command} to print the columns that {page} shows", has_them)


def furnish(cluster):
    """With all that the manual names."""
    for name in ("shop", "ci", "koordinator-system"):
        cluster.create("/api/v1/namespaces", {"metadata": {"name": name}})
    for name in ("worker-1", "worker-7"):
        cluster.add_node(name)
    cluster.create("/apis/batch/v1/namespaces/ci/jobs", job("build"))
    cluster.kubectl("apply", "-f", CHECKOUT / "examples/migrating/slo-controller-config.yaml")
    policy = {"policy.yaml": (CHECKOUT / "examples/descheduler/policy.yaml").read_text()}
    cluster.create("/api/v1/namespaces/kube-system/configmaps", {"metadata": {"name": "descheduler"}, "data": policy})
    ADMIN_QOS.install(cluster)
    ADMIN_QOS.apply(cluster, "default", spec={"config": {"reclaimedResourceConfig": {"enableReclaim": True}}})
    for kind in ("PodMonitor", "PrometheusRule"):
        cluster.create(CRDS, open_crd("monitoring.coreos.com", "v1", kind, f"{kind.lower()}s", namespaced=True))


def start_agent(cluster, scratch, folder):
    agent = ClusterAgent(cluster, "worker-1", scratch, folder)
    spec = {"nodeName": "worker-1", "containers": [container()]}
    pod = cluster.create("/api/v1/namespaces/shop/pods", {"metadata": {"name": "web-5d9c"}, "spec": spec})
    StandInKubelet(cluster, scratch).start(pod)
    agent.start()
    agent.await_ready()
    agent.publish_views()
    return agent


def test_what_is_left_to_other_tests_is_still_in_the_manual():
    for pattern, instead in ELSEWHERE.items():
        assert any(re.match(pattern, command) for _, command in MANUAL), pattern
        assert not instead.startswith("tests/") or (CHECKOUT / instead).exists(), instead


def test_every_other_command_works():
    typed = list(dict.fromkeys(each for each in MANUAL if not is_elsewhere(each[1])))
    assert any(command.startswith(PLUGIN_INSTALLED) for _, command in typed)
    first, last = ([each for each in typed if re.match(pattern, each[1])] for pattern in (FIRST, LAST))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp")))
        cluster = stack.enter_context(Cluster())
        reader = Reader(folder, cluster, stack.enter_context(running_agent()))
        for page, command in first:
            reader.type(page, command)
        wait_for("the CRDs", lambda: cluster.exists(POLICIES))
        furnish(cluster)
        (folder / "agent").mkdir()
        agent = start_agent(cluster, stack.enter_context(scratch_cgroup()), folder / "agent")
        stack.callback(agent.close)
        for page, command in [each for each in typed if each not in first + last] + last:
            reader.type(page, command)
            for shown in (text for after, text in shown_outputs() if after == (page, command)):
                reader.await_columns(page, command, shown)
            if command.startswith(PLUGIN_INSTALLED):
                assert "Nodes: 2" in reader.type(page, "PATH=~/.local/bin:$PATH kubectl sublet status")
