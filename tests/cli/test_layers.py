"""An include that goes the wrong way does not compile."""

import json
import shlex
import subprocess

import pytest

from lab.agent import built


@pytest.mark.parametrize(
    ("source", "header", "allowed"),
    [
        ("src/qos/cpu_cap.cpp", "model/plan.h", True),
        ("src/qos/cpu_cap.cpp", "kernel/knobs.h", False),
        ("src/kernel/knobs.cpp", "formats/tree.h", False),
        ("src/base/text.cpp", "model/pod.h", False),
    ],
)
def test_a_layer_sees_only_those_beneath_it(source, header, allowed):
    commands = json.loads(built("compile_commands.json").read_text())
    (command,) = [entry["command"] for entry in commands if entry["file"].endswith(source)]
    folders = [word for word in shlex.split(command) if word.startswith("-I")]
    preprocess = ["g++", "-std=c++23", *folders, "-E", "-x", "c++", "-"]
    result = subprocess.run(preprocess, input=f'#include "{header}"\n', capture_output=True, text=True)
    assert (result.returncode == 0) == allowed, result.stderr
