"""An include that goes the wrong way does not compile."""

import json
import shlex
import subprocess

import pytest

from lab.checkout import built


@pytest.mark.parametrize(
    ("layer", "header", "allowed"),
    [
        ("qos", "model/plan.h", True),
        ("qos", "kernel/knobs.h", False),
        ("kernel", "formats/tree.h", False),
        ("rollout", "formats/tree.h", False),
        ("base", "model/pod.h", False),
    ],
)
def test_a_layer_sees_only_those_beneath_it(layer, header, allowed):
    commands = json.loads(built("compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if f"/{layer}.dir/" in entry["command"])
    folders = [word for word in shlex.split(command) if word.startswith("-I")]
    preprocess = ["g++", "-std=c++23", *folders, "-E", "-x", "c++", "-"]
    result = subprocess.run(preprocess, input=f'#include "{header}"\n', capture_output=True, text=True)
    assert (result.returncode == 0) == allowed, result.stderr
