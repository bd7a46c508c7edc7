"""What the offline commands print, byte for byte."""

import subprocess
import sys

import pytest

from lab.checkout import CHECKOUT
from tests.cases.planning import output_of
from tests.cli.test_command_line import help_of, leaves
from tests.pinned import assert_golden

NODE = "-f examples/node.yaml -f examples/default.yaml"
TUNED = f"{NODE} -f examples/batch-pod.yaml -f examples/cpu-burst.yaml -f examples/memory-protection.yaml"
KOORDINATOR = "-f tests/cases/koordinator/memory-evict-takes-largest-of-lowest-priority/input.yaml"
KATALYST = "-f tests/cases/katalyst/cpu-over-threshold-evicts-largest/input.yaml"
DESCHEDULER = "--policy-config-file examples/descheduler/policy.yaml -f examples/descheduler/cluster.yaml"
NUMA = "--machine-info examples/numa/machine.yaml --kubelet-config examples/numa/kubelet.yaml"
COMMANDS = {
    "plan-default": f"plan {NODE}",
    "plan-tuned": f"plan {TUNED}",
    "plan-tuned-cgroup-v1": f"plan {TUNED} --cgroup-version 1",
    "plan-koordinator": f"plan {KOORDINATOR}",
    "plan-katalyst": f"plan {KATALYST}",
    "convert-koordinator": "convert -f examples/migrating/slo-controller-config.yaml",
    "convert-katalyst": f"convert {KATALYST}",
    "deschedule": f"deschedule {DESCHEDULER}",
    "numa-plan": f"numa plan {NUMA} -f examples/numa/pods.yaml",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_json(name, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    assert_golden(f"{name}.json", output_of(*COMMANDS[name].split(), "-o", "json"))


def test_help(monkeypatch):
    # Without a home, --state-dir has root's default for every user.
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    commands = sorted({leaf[:length] for leaf in leaves() for length in range(len(leaf) + 1)})
    assert_golden(
        "help.txt", "".join(f"$ {' '.join(['sublet', *each])} --help\n{help_of(*each)}\n" for each in commands)
    )


@pytest.mark.parametrize(
    ("form", "file"),
    [
        ("crd", "deploy/chart/generated/qospolicy-spec.yaml"),
        *((page, f"docs/reference/{page}.md") for page in ("policy", "commands", "metrics")),
    ],
)
def test_a_generated_file_is_up_to_date(form, file):
    assert output_of("schema", form) == (CHECKOUT / file).read_text(), "run scripts/manifests, and commit the result"


def test_the_charts_page_is_up_to_date():
    page = subprocess.check_output([sys.executable, "-B", CHECKOUT / "packaging/make_chart_page.py"], text=True)
    assert page == (CHECKOUT / "docs/reference/chart.md").read_text(), "run scripts/manifests, and commit the result"
