"""An include that goes the wrong way does not compile."""

import json
import shlex
import subprocess

import pytest

from lab.checkout import built


@pytest.mark.parametrize(
    ("layer", "header", "allowed"),
    [
        ("strategies", "model/plan.h", True),
        ("strategies", "kernel/cgroup/knobs.h", False),
        ("descheduler_plan", "descheduler/plan/plan.h", True),
        ("descheduler_plan", "descheduler/cluster_cache.h", False),
        ("descheduler_plan", "kube/client.h", False),
        ("agent", "host/launcher.h", False),
        ("host", "cluster/cluster_pod.h", False),
        ("kernel", "syntax/tree.h", False),
        ("syntax", "model/pod.h", False),
    ],
)
def test_a_layer_sees_only_those_beneath_it(layer, header, allowed):
    commands = json.loads(built("compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if f"/{layer}.dir/" in entry["command"])
    folders = [word for word in shlex.split(command) if word.startswith("-I")]
    preprocess = ["g++", "-std=c++23", *folders, "-E", "-x", "c++", "-"]
    result = subprocess.run(preprocess, input=f'#include "{header}"\n', capture_output=True, text=True)
    assert (result.returncode == 0) == allowed, result.stderr
